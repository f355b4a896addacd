import { blockerFields, Wanted } from '../compare/index.js';
import { removes, withoutDefaults, type Findings, type SubjectWithPolicy } from '../decide/index.js';
import {
  changesBeyond,
  mapsAppliedEmpty,
  mergeOver,
  realChanges,
  type Change,
  type DryRuns,
} from '../forecast/index.js';
import { formatPath, isItem, type Path } from '../model/fieldset/path.js';
import { resolve, resolves } from '../model/fieldset/resolve.js';
import {
  difference,
  EMPTY,
  hasWithin,
  isEmpty,
  setOf,
  subsetAt,
  union,
  type FieldSet,
} from '../model/fieldset/set.js';
import { isEmptyCollection, jsonEqual } from '../model/json/value.js';
import type { KubeObject } from '../model/object/object.js';
import { ownedFields, parseEntries } from '../model/ownership/entry.js';
import { GuardLoop, type CheckedPlan } from './guard-loop.js';

/** Plans to delete the leftovers at once. The guards must be content both with that and with the apply that follows. */
export async function checkRemoval(
  runs: DryRuns,
  subject: SubjectWithPolicy,
  given: Findings,
): Promise<CheckedPlan> {
  const { live, deployer, next, pending } = subject;
  const wanted = new Wanted(subject);
  const owned = ownedFields(parseEntries(live.metadata.managedFields));
  const applied =
    !deployer.clientSide && (next || pending) ? await new GuardLoop(runs, subject, given).run() : undefined;
  const findings = applied?.findings ?? given;
  const emptyMaps = next
    ? EMPTY
    : await mapsAppliedEmpty(runs, difference(wanted.applied, pending ?? EMPTY), owned);

  // What is in the way of an apply goes with that apply.
  let leftToApply = given.blockers ? blockerFields(live, given.blockers) : EMPTY;
  let removed: CheckedPlan;
  for (;;) {
    removed = await new GuardLoop(runs, subject, findings, { leftToApply, emptyMaps }).run();
    const resets = next ? await defaultsAboutToChange(runs, next, removed, owned) : [];
    const more = difference(union(setOf(resets), heldUntilApply(removed, applied)), leftToApply);
    if (isEmpty(more)) break;
    leftToApply = union(leftToApply, more);
  }
  const { changes } = removed.forecast;
  refuseDeclaredLosses(wanted, changes, owned);

  // An apply drops a declared `{}` only when it prunes the last key in it, and the removal leaves it none to prune.
  const changed = setOf(changes.map(({ path }) => path));
  const isEmptiedNow = ({ path }: Change) =>
    hasWithin(changed, path) &&
    !hasWithin(leftToApply, path) &&
    wanted.valuesAt(path).some((value) => jsonEqual(value, {}));
  const later = changesBeyond(realChanges(applied?.forecast), changes).filter(
    (change) => !isEmptiedNow(change),
  );
  const isClientSide = deployer.clientSide !== undefined && !removed.plan.skip;
  return {
    ...removed,
    plan: isClientSide ? withoutDefaults(removed.plan, subject, changes) : removed.plan,
    forecast: { ...removed.forecast, now: true, ...(later.length > 0 && { later }) },
  };
}

/** What cannot go by itself, but can with the next apply, as a probe's handler does that Git replaces. */
function heldUntilApply(removed: CheckedPlan, applied: CheckedPlan | undefined): FieldSet {
  const removedBy = ({ plan }: CheckedPlan) => setOf(plan.decisions.filter(removes).map(({ path }) => path));
  return applied ? difference(removedBy(applied), removedBy(removed)) : EMPTY;
}

/**
 * A default can follow another value, as `imagePullPolicy` does the image. Where the deployer is about to change
 * that value, a removal now would fix the wrong default for good. That holds too where today's default is the very
 * value that is removed, so that the forecast shows no change.
 */
async function defaultsAboutToChange(
  runs: DryRuns,
  next: KubeObject,
  { plan, forecast, content }: CheckedPlan,
  owned: FieldSet,
): Promise<Path[]> {
  const comesBack = (path: Path) => !resolves(content.sent, path) && resolves(content.result, path);
  const resets = [
    ...forecast.changes.filter((change) => 'from' in change && 'to' in change),
    ...plan.decisions.filter((decision) => removes(decision) && comesBack(decision.path)),
  ];
  if (resets.length === 0) return [];
  const { apiVersion, metadata } = content.sent;
  const allFields = union(owned, (await runs.allFields()) ?? EMPTY);
  const answer = await runs.content(
    mergeOver(content.sent, { ...next, apiVersion, metadata }, allFields) as KubeObject,
  );
  if (answer.outcome !== 'accepted') return [];
  return resets
    .map(({ path }) => path)
    .filter((path) => !jsonEqual(resolve(answer.object, path), resolve(content.result, path)));
}

function refuseDeclaredLosses(wanted: Wanted, changes: readonly Change[], owned: FieldSet): void {
  // An empty map or list declares nothing that could be lost.
  const isDeclared = (path: Path) => wanted.valuesAt(path).some((value) => !isEmptyCollection(value));
  // A list or map may go whole although it is declared, if none of what is declared in it is there.
  const partsOf = (path: Path) => [...subsetAt(owned, path).children.keys()].map((part) => [...path, part]);
  const losesDeclared = (path: Path): boolean =>
    isDeclared(path) &&
    (isItem(path.at(-1)) || partsOf(path).length === 0 || partsOf(path).some(losesDeclared));
  const lost = changes.find(({ path, from }) => from !== undefined && losesDeclared(path));
  if (lost)
    throw new Error(
      `deleting its leftovers would also change ${formatPath(lost.path)}, which its deployer declares`,
    );
}
