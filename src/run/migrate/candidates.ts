import { removes } from '../../decide/index.js';
import { riskOf } from '../../guards/index.js';
import { EMPTY } from '../../model/fieldset/set.js';
import { isServerDefault } from '../../model/object/server-defaults.js';
import { unprotectedByForecast } from '../../repair/index.js';
import { compareObjects, type ReportBuilder } from '../../report/index.js';
import type { Candidate } from './prepare.js';
import { rankOfRisks } from '../execute/wave-order.js';
import type { Job } from '../load/subject.js';
import { survey, type Scanned } from '../load/survey.js';
import type { UnmatchedFlags } from '../load/unmatched-flags.js';
import type { Session } from '../session.js';
import type { Progress } from '../ui.js';

/**
 * Surveys the scope and returns, in order, the objects whose content may give a migration something to do.
 * All others are added to `builder`.
 */
export async function findCandidates(
  session: Session,
  job: Job,
  builder: ReportBuilder,
  progress: Progress,
): Promise<{ candidates: Candidate[]; unmatched: UnmatchedFlags }> {
  const candidates: Candidate[] = [];
  const unmatched = await survey(session, job, builder, progress, (scanned) => {
    const wanted = mayHaveWork(scanned);
    if (wanted)
      candidates.push({ type: scanned.type, report: scanned.report, expectedRisk: expectedRisk(scanned) });
    return wanted;
  });
  return { candidates: candidates.sort((a, b) => compareObjects(a.report, b.report)), unmatched };
}

function mayHaveWork({ subject, plan }: Scanned): boolean {
  const { policy, next, deployer } = subject;
  if (plan.status === 'skipped') return policy.fix === true && deployer.refusal !== undefined;
  if (plan.status === 'fixable' || next || policy.orphans || policy.fix || plan.suspects.length > 0)
    return true;
  const releasesKept = unprotectedByForecast(policy).length > 0;
  return plan.decisions.some(
    ({ owner, role }) =>
      role === 'held' ||
      (releasesKept && role === 'kept') ||
      deployer.takesOver?.({ ...owner, fields: EMPTY }),
  );
}

/** The rank of the riskiest deletion that the metadata shows, or 0 if none is in sight. */
function expectedRisk({ subject: { live }, plan }: Scanned): number {
  const deletions = plan.decisions.filter(
    (each) =>
      each.kind === 'value' && removes(each) && !each.bookkeeping && !isServerDefault(live, each.path),
  );
  return rankOfRisks(deletions.map(({ path }) => riskOf(live, path)));
}
