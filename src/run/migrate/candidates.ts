import type { Policy } from '../../policy/index.js';
import { compareObjects, type ReportBuilder } from '../../report/index.js';
import { unprotectsForecastRule } from '../assess/assess.js';
import type { Candidate } from '../assess/prepare.js';
import { survey, type Job, type Sighting } from '../load/survey.js';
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
  alsoWanted: (sighting: Sighting) => boolean = () => false,
): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  await survey(session, job, builder, progress, (sighting) => {
    const wanted = mayHaveWork(sighting, job.policy) || alsoWanted(sighting);
    if (wanted) candidates.push({ type: sighting.type, report: sighting.report });
    return wanted;
  });
  return candidates.sort((a, b) => compareObjects(a.report, b.report));
}

function mayHaveWork({ plan }: Sighting, policy: Policy): boolean {
  if (plan.status === 'skipped') return false;
  if (plan.status === 'fixable' || policy.orphans || plan.suspects.length > 0) return true;
  return unprotectsForecastRule(policy) && plan.decisions.some(({ owner }) => owner.role === 'kept');
}
