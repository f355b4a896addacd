import { changesBeyond, mergeOver, realChanges, type Change, type DryRuns } from '../../forecast/index.js';
import { formatPath, isItem, type Path } from '../../model/fieldset/path.js';
import { resolve } from '../../model/fieldset/resolve.js';
import {
  difference,
  EMPTY,
  isEmpty,
  setOf,
  subsetAt,
  union,
  type FieldSet,
} from '../../model/fieldset/set.js';
import { isEmptyCollection, jsonEqual } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';
import { ownedFields, parseEntries } from '../../model/ownership/entry.js';
import { prunes, withoutDefaults, type Findings, type Subject } from '../../plan/index.js';
import { Assessor, type Assessment } from './assessor.js';
import { declaredAt } from './draft.js';

/** With `--now`, the guards must be content both with the removal and with the apply that follows it. */
export async function assessNow(runs: DryRuns, subject: Subject, given: Findings): Promise<Assessment> {
  const { live, delivery, next, pending } = subject;
  const applied =
    !delivery.clientSide && (next || pending) ? await new Assessor(runs, subject, given).run() : undefined;
  const findings = applied?.findings ?? given;
  const owned = ownedFields(parseEntries(live.metadata.managedFields));

  let premature = EMPTY;
  let removed: Assessment;
  for (;;) {
    removed = await new Assessor(runs, subject, { ...findings, premature }, 'removal').run();
    const resets = next ? await prematureResets(runs, next, removed, owned) : [];
    const more = difference(union(setOf(resets), heldUntilApply(removed, applied)), premature);
    if (isEmpty(more)) break;
    premature = union(premature, more);
  }

  const { changes } = removed.forecast;
  refuseDeclaredLosses(subject, changes, owned);
  const later = changesBeyond(realChanges(applied?.forecast), changes);
  return {
    ...removed,
    plan:
      delivery.clientSide && !removed.plan.skip ? withoutDefaults(removed.plan, live, changes) : removed.plan,
    forecast: { ...removed.forecast, now: true, ...(later.length > 0 && { later }) },
  };
}

/** What cannot go by itself, but can with the next apply, as a probe's handler does that Git replaces. */
function heldUntilApply(removed: Assessment, applied: Assessment | undefined): FieldSet {
  const takenBy = ({ plan }: Assessment) => setOf(plan.decisions.filter(prunes).map(({ path }) => path));
  return applied ? difference(takenBy(applied), takenBy(removed)) : EMPTY;
}

/**
 * A default can follow another value, as `imagePullPolicy` does the image. Where the deployer is about to change
 * that value, a removal now would fix the wrong default for good.
 */
async function prematureResets(
  runs: DryRuns,
  next: KubeObject,
  { forecast, content }: Assessment,
  owned: FieldSet,
): Promise<Path[]> {
  const resets = forecast.changes.filter((change) => 'from' in change && 'to' in change);
  if (resets.length === 0) return [];
  const { apiVersion, metadata } = content.sent;
  const shape = union(owned, (await runs.shape()) ?? EMPTY);
  const trial = await runs.content(
    mergeOver(content.sent, { ...next, apiVersion, metadata }, shape) as KubeObject,
  );
  if (trial.outcome !== 'accepted') return [];
  return resets
    .map(({ path }) => path)
    .filter((path) => !jsonEqual(resolve(trial.object, path), resolve(content.result, path)));
}

function refuseDeclaredLosses(subject: Subject, changes: readonly Change[], owned: FieldSet): void {
  // An empty map or list declares nothing that could be lost.
  const isDeclared = (path: Path) => declaredAt(subject, path).some((value) => !isEmptyCollection(value));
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
