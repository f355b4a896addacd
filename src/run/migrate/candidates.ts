import type { Policy } from '../../policy/index.js';
import { compareObjects, type ReportBuilder } from '../../report/index.js';
import { unprotectedByForecast } from '../assess/assess.js';
import type { Candidate } from '../assess/prepare.js';
import type { Job } from '../load/subject.js';
import { survey, type Scanned } from '../load/survey.js';
import type { Session } from '../session.js';
import type { Progress } from '../ui.js';

/**
 * Surveys the scope and returns, in order, the objects whose content may give a migration something to do,
 * and those that are `alsoWanted`. All others are added to `builder`.
 */
export async function findCandidates(
  session: Session,
  job: Job,
  builder: ReportBuilder,
  progress: Progress,
  alsoWanted: (scanned: Scanned) => boolean = () => false,
): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  await survey(session, job, builder, progress, (scanned) => {
    const wanted = mayHaveWork(scanned, job.policy) || alsoWanted(scanned);
    if (wanted) candidates.push({ type: scanned.type, report: scanned.report });
    return wanted;
  });
  return candidates.sort((a, b) => compareObjects(a.report, b.report));
}

function mayHaveWork({ plan }: Scanned, policy: Policy): boolean {
  if (plan.status === 'skipped') return false;
  if (plan.status === 'fixable' || policy.orphans || plan.suspects.length > 0) return true;
  return (
    unprotectedByForecast(policy).length > 0 && plan.decisions.some(({ owner }) => owner.role === 'kept')
  );
}
