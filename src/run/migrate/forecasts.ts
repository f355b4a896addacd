import { isServerDefault } from '../../compare/index.js';
import { removes, takesOrphans, type Intent } from '../../decide/index.js';
import { realChanges } from '../../forecast/index.js';
import { riskOf } from '../../guards/index.js';
import { EMPTY } from '../../model/fieldset/set.js';
import { compareRefs } from '../../model/object/names.js';
import { unprotectedByForecast } from '../../repair/index.js';
import { execute } from '../execute/execute.js';
import type { Prepared } from '../execute/migration.js';
import { rankOfRisks } from '../execute/wave-order.js';
import type { Candidate, Listed } from '../load/listed.js';
import type { Instructions, Job } from '../load/subject.js';
import { survey, type Scanned } from '../load/survey.js';
import { eachCandidate } from '../pipeline.js';
import type { Session } from '../session.js';
import type { Run } from './conclude.js';
import { orOnlyUnblock, prepare } from './prepare.js';
import type { Selection } from './selection.js';

/** An object whose content may give a migration something to do. */
interface Hopeful extends Required<Candidate> {
  /** The rank of the riskiest deletion that its metadata shows, or 0 if none is in sight. */
  expectedRisk: number;
}

interface Forecasting extends Pick<Run, 'results' | 'ui'> {
  selection: Selection;
  /** Each write is sent as a dry run too. */
  rehearses: boolean;
}

/**
 * Plans and forecasts each object in scope that may have work, in the order in which the run should take them. All
 * others are added to `results`.
 */
export async function* forecastAll(
  session: Session,
  job: Job,
  { results, ui, selection, rehearses }: Forecasting,
): AsyncGenerator<Prepared> {
  const { progress } = ui;
  const candidates: Hopeful[] = [];
  const { unmatched } = await survey(session, job, results, progress, (scanned) => {
    if (!mayHaveWork(scanned)) return false;
    candidates.push({
      type: scanned.type,
      result: scanned.result,
      expectedRisk: expectedRisk(scanned),
    });
    return true;
  });
  // A flag may name an orphan, which only a forecast finds.
  if (!readsEveryObject(job.intent)) unmatched.refuseTypos();

  // A canary takes those with a deletion first, from the lowest risk up.
  const rankOf = ({ expectedRisk }: Hopeful) =>
    (selection.prefersDeletions && expectedRisk) || Number.MAX_SAFE_INTEGER;
  candidates.sort((a, b) => rankOf(a) - rankOf(b) || compareRefs(a.result, b.result));

  const instructions: Instructions = { ...job, onAssessed: (subject, plan) => unmatched.see(subject, plan) };
  async function examine(
    { expectedRisk, ...candidate }: Hopeful,
    listed: Listed,
  ): Promise<[Prepared, boolean]> {
    const mayWait = selection.prefersDeletions && expectedRisk > 0;
    // A canary need not wait for the forecasts of a whole cluster.
    if (selection.isFull || ui.interrupted.aborted) return [candidate, mayWait];
    const whole = await prepare(session, candidate, instructions, listed);
    const prepared = await orOnlyUnblock(session, whole, instructions, selection.defer);
    return [rehearses ? await execute(session, prepared, undefined) : prepared, mayWait];
  }

  // Those that seemed to have a deletion and have none come after all that do.
  const passedOver: Prepared[] = [];
  // A canary looks at too few objects for lists to pay.
  const options = {
    progress,
    verb: 'Forecasting',
    lists: selection.hasLimit ? 'none' : 'by-namespace',
  } as const;
  for await (const [prepared, mayWait] of eachCandidate(session, candidates, examine, options)) {
    if (!mayWait) yield* passedOver.splice(0);
    if (mayWait && prepared.migration && realChanges(prepared.migration.forecast).length === 0)
      passedOver.push(prepared);
    else yield prepared;
  }
  yield* passedOver;
  unmatched.refuseTypos();
  results.warn(...unmatched.warnings(), ...(await session.apps()).releases.warnings);
}

const readsEveryObject = (intent: Intent) => takesOrphans(intent) || intent.comparesValues;

function mayHaveWork({ subject, plan }: Scanned): boolean {
  const { policy, intent, next, deployer } = subject;
  if (plan.status === 'skipped')
    return intent.clearsBlockers && deployer.refusal !== undefined && !deployer.handsOff;
  if (plan.status === 'fixable' || next || readsEveryObject(intent) || plan.suspects.length > 0) return true;
  const releasesKept = unprotectedByForecast(policy).length > 0;
  return plan.decisions.some(
    ({ owner, role }) =>
      role === 'held' ||
      (releasesKept && role === 'kept') ||
      deployer.takesOver?.({ ...owner, fields: EMPTY }),
  );
}

function expectedRisk({ subject: { live }, plan }: Scanned): number {
  const deletions = plan.decisions.filter(
    (each) =>
      each.kind === 'value' && removes(each) && !each.bookkeeping && !isServerDefault(live, each.path),
  );
  return rankOfRisks(deletions.map(({ path }) => riskOf(live, path)));
}
