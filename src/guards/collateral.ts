import { comingBack } from '../compare/index.js';
import { except, isAllocated, type DryRuns, type Projection } from '../forecast/index.js';
import { withoutPaths } from '../model/fieldset/edit.js';
import { field, isItem, type Path } from '../model/fieldset/path.js';
import { resolve, resolves } from '../model/fieldset/resolve.js';
import { covers, hasWithin, leavesOf, setOf, subsetAt, type FieldSet } from '../model/fieldset/set.js';
import { isEmptyCollection } from '../model/json/value.js';
import { isSecret, type KubeObject } from '../model/object/object.js';
import { unownedParts } from '../model/ownership/unowned.js';
import { mayBeSchemaless } from '../model/ownership/versions.js';
import type { Guard } from './guard.js';

export const collateralGuard = {
  name: 'collateral',
  holds: "A list item or map that would take with it another manager's value, or one that nobody owns",
  reason: "removing it would delete someone else's value, or one that nobody owns",
  temporary: true,
  byOwners: ({ path, apiVersion, isMap }) => !isMap || mayBeSchemaless(apiVersion, path),
  async byProjection(input) {
    const { runs, live, projection, claimed } = input;
    const allFields = prunesOpaqueValue(live, projection, claimed)
      ? await input.askAllFields()
      : input.allFields;
    const casualties = unownedCasualties(live, projection, claimed, allFields);
    // While their map stands, a second run with --orphans would find them, so the first has to settle them.
    const returning = input.takesOrphans ? [] : await backWithTheirMap(runs, projection, casualties);
    return input.unownedValues(except(casualties, returning));
  },
} as const satisfies Guard;

/** Some defaults return only where the map around them goes too, as a StatefulSet's `rollingUpdate` does. */
async function backWithTheirMap(runs: DryRuns, { pruned }: Projection, casualties: Path[]): Promise<Path[]> {
  const unowned = setOf(casualties);
  const maps = pruned.filter((path) => !isItem(path.at(-1)) && hasWithin(unowned, path));
  if (maps.length === 0) return [];
  const going = setOf(maps);
  const inMaps = casualties.filter((path) => covers(going, path));
  return comingBack(runs.live, await runs.content(withoutPaths(runs.live, going)), inMaps);
}

/** Values that nobody owns, and that would vanish with a pruned map or list item. */
function unownedCasualties(
  live: KubeObject,
  { pruned, object }: Projection,
  owned: FieldSet,
  allFields?: FieldSet,
): Path[] {
  const insideLeaves = (path: Path) =>
    leavesOf(subsetAt(owned, path), path).flatMap((leaf) =>
      [...(allFields ? subsetAt(allFields, leaf).children.keys() : [])].map((element) => [...leaf, element]),
    );
  const survives = (path: Path) =>
    resolves(object, path) ||
    (isSecret(live) && path[0] === field('data') && resolves(object, path.with(0, field('stringData'))));
  return pruned
    .flatMap((path) => [
      ...unownedParts(resolve(live, path), subsetAt(owned, path), path),
      ...insideLeaves(path),
    ])
    .filter((path) => !survives(path) && !isAllocated(live, path));
}

/** A map or list owned as a leaf is either atomic, or all that is in it is unowned. Only the server can tell. */
function prunesOpaqueValue(live: KubeObject, { pruned }: Projection, owned: FieldSet): boolean {
  return pruned
    .flatMap((path) => leavesOf(subsetAt(owned, path), path))
    .map((leaf) => resolve(live, leaf))
    .some((value) => typeof value === 'object' && !isEmptyCollection(value));
}
