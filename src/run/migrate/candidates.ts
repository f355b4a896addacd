import { EMPTY } from '../../model/fieldset/set.js';
import { compareObjects, type ReportBuilder } from '../../report/index.js';
import { unprotectedByForecast } from '../assess/assess.js';
import type { Candidate } from '../assess/prepare.js';
import type { Job } from '../load/subject.js';
import { survey, type Scanned } from '../load/survey.js';
import type { UnmatchedFlags } from '../load/unmatched-flags.js';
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
): Promise<{ candidates: Candidate[]; unmatched: UnmatchedFlags }> {
  const candidates: Candidate[] = [];
  const unmatched = await survey(session, job, builder, progress, (scanned) => {
    const wanted = mayHaveWork(scanned) || alsoWanted(scanned);
    if (wanted) candidates.push({ type: scanned.type, report: scanned.report });
    return wanted;
  });
  return { candidates: candidates.sort((a, b) => compareObjects(a.report, b.report)), unmatched };
}

function mayHaveWork({ subject: { policy, next, delivery }, plan }: Scanned): boolean {
  if (plan.status === 'skipped') return policy.unblock === true && !delivery.skip && !delivery.handsOff;
  if (plan.status === 'fixable' || next || policy.orphans || plan.suspects.length > 0) return true;
  const releasesKept = unprotectedByForecast(policy).length > 0;
  return plan.decisions.some(
    ({ owner }) =>
      owner.role === 'held' ||
      (releasesKept && owner.role === 'kept') ||
      delivery.takesOver?.({ ...owner, fields: EMPTY }),
  );
}
