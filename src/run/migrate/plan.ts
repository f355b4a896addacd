import { namesManager } from '../../compare/index.js';
import { judgeDifference, needsConsent, onlyUnblocks, planObject, withIntent } from '../../decide/index.js';
import { messageOf } from '../../errors.js';
import { covers, setOf } from '../../model/fieldset/set.js';
import { shellCommand } from '../../model/text/shell.js';
import { checkApply, isFailing, planRepair, type ApplyCheck, type Repair } from '../../repair/index.js';
import { isOutOfDate } from '../attempts.js';
import type { LoadedSubject } from '../load/subject.js';
import type { Inspected } from '../pipeline.js';
import { failed, resultOf, withoutFields, withVerdict, type ObjectResult } from '../result.js';

/** What a run has found for one object. */
export interface Planned {
  result: ObjectResult;
  repair?: Repair;
  /** The repair clears the way for the deployer's apply. */
  unblocks?: boolean;
}

/** What the run does about one object. `known` is its result so far, for where it cannot be planned. */
export async function planFor(inspection: Inspected, known: ObjectResult): Promise<Planned> {
  const { subject } = inspection;
  const { intent } = subject;
  const isUnblocking =
    onlyUnblocks(intent) ||
    (intent.clearsBlockers && (onlyAppliesBeside(subject) || subject.oldEntries !== undefined));
  const planned = await (isUnblocking ? planUnblocking(inspection) : planWhole(inspection, known));
  return intent.comparesValues ? withChangedValues(planned, inspection) : planned;
}

/** Writes only a cure that needs no flag beyond this run's. Any other is shown as the remedy. */
async function planUnblocking(inspection: Inspected): Promise<Planned> {
  const subject = withIntent(inspection.subject, { select: 'blockers' });
  const apply = await checkApply(subject, inspection);
  const cure = apply?.cure;
  const isCured = cure?.flags.length === 0 && !needsConsent(subject);
  const repair = isCured ? cure.checked : undefined;
  const result = repair
    ? { ...resultOf(subject, repair.plan, repair.warnings), apply: withoutRemedy(apply) }
    : withVerdict(resultOf(subject, planObject(subject)), apply);
  if (!subject.intent.clearsBlockers) return { result, repair, unblocks: isCured };

  const hint = flagsToAdd(apply) ?? result.hint ?? subject.deployer.appliesBeside?.hint;
  return { result: { ...result, apply: withoutRemedy(apply), hint }, repair, unblocks: isCured };
}

/** Makes the deployer the sole owner and removes the leftovers. A run that clears blockers does so in the same write. */
async function planWhole(inspection: Inspected, known: ObjectResult): Promise<Planned> {
  const { subject } = inspection;
  const { deployer, intent } = subject;
  const warnings: string[] = [];
  // There is other work to do, even if the server will not say whether the manifest applies.
  const apply = await checkApply(subject, inspection).catch((error: unknown) => {
    if (isOutOfDate(error)) throw error;
    warnings.push(`Whether its manifest applies could not be checked: ${messageOf(error)}`);
    return undefined;
  });
  const advice = flagsToAdd(apply) ?? apply?.advice;
  const withoutRepair = (): Planned => {
    const result = withoutFields(resultOf(subject, planObject(subject), warnings));
    return { result: { ...result, status: 'review', apply: withoutRemedy(apply), hint: advice } };
  };

  // A server-side apply that fails whatever is handed over would prune nothing, so nothing can be promised.
  const isHopeless = apply?.verdict === 'refused' && !apply.blockers && !deployer.clientSide;
  if (intent.clearsBlockers && (deployer.refusal ?? isHopeless)) return withoutRepair();

  let repair: Repair;
  try {
    repair = await planRepair(subject, inspection, intent.clearsBlockers ? apply?.blockers : undefined);
  } catch (error) {
    // An apply that is blocked has no forecast, and its remedy is the next step.
    if (isOutOfDate(error) || !isFailing(apply)) throw error;
    if (!intent.clearsBlockers) return { result: withVerdict(failed({ ...known, subject }, error), apply) };
    return advice === undefined
      ? { result: { ...failed(known, error), subject, apply: withoutRemedy(apply) } }
      : withoutRepair();
  }

  const planned = resultOf(subject, repair.plan, [...warnings, ...repair.warnings]);
  if (!intent.clearsBlockers || !isFailing(apply)) return { repair, result: withVerdict(planned, apply) };
  const result = { ...planned, apply: withoutRemedy(apply) };
  if (apply?.blockers && repair.plan.stillBlocking?.length === 0) return { repair, result, unblocks: true };
  const status = result.status === 'fixable' ? 'fixable' : 'review';
  return { repair, result: { ...result, status, stillBlocked: true, hint: advice ?? result.hint } };
}

/**
 * A run only ever removes. So it lists the values that someone has changed, and that the next deploy has to put right.
 * One that is in that deploy's way is listed as a blocker instead.
 */
async function withChangedValues(planned: Planned, inspection: Inspected): Promise<Planned> {
  const [{ result }, { subject }] = [planned, inspection];
  if (!subject.next || result.status === 'skipped' || result.status === 'failed') return planned;
  const blockers = setOf(result.apply?.inTheWay.map(({ path }) => path) ?? []);
  const leftToDeploy = (await inspection.changedValues())
    .map((difference) => judgeDifference(subject, difference))
    .filter(({ attention, by, path }) => attention && by !== 'deployer' && !covers(blockers, path));
  if (leftToDeploy.length === 0) return planned;
  const status = result.status === 'clean' ? 'review' : result.status;
  return { ...planned, result: { ...result, status, leftToDeploy } };
}

/** A deploy command displaces an object's deployer only if `--from` names that deployer. */
function onlyAppliesBeside({ deployer, current, policy }: LoadedSubject): boolean {
  const isDisplaced = current !== undefined && policy.from.some((glob) => namesManager(glob, current));
  return deployer.appliesBeside !== undefined && !isDisplaced;
}

/** A run that clears the way itself names no other command, only the flags that it lacks. */
const withoutRemedy = (apply: ApplyCheck | undefined) => apply && { ...apply, cure: undefined };

function flagsToAdd(apply: ApplyCheck | undefined): string | undefined {
  const { flags = [], notes = [] } = apply?.cure ?? {};
  return flags.length > 0 ? [`To clear the way, add ${shellCommand(flags)}.`, ...notes].join(' ') : undefined;
}
