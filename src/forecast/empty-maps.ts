import { withValue } from '../model/fieldset/edit.js';
import { field, isItem, type Path } from '../model/fieldset/path.js';
import { resolve, resolveWithNull } from '../model/fieldset/resolve.js';
import { leavesOf, setOf, subsetAt, type FieldSet } from '../model/fieldset/set.js';
import { isObject, type Json } from '../model/json/value.js';
import type { KubeObject } from '../model/object/object.js';
import { isBuiltIn } from '../model/ownership/versions.js';
import type { DryRuns } from './dry-runs.js';

/**
 * Without a manifest, the maps that a removal must leave in place as `{}`.
 *
 * An Apply entry that has a map but none of its keys was sent either `{}` or null. Only `{}` declares anything, so
 * that is assumed, unless the server refuses it.
 *
 * @param applied the deployer's Apply entry
 * @param owned what any manager owns
 */
export async function mapsAppliedEmpty(runs: DryRuns, applied: FieldSet, owned: FieldSet): Promise<FieldSet> {
  const candidates = leavesOf(applied).filter(
    (path) =>
      !isItem(path.at(-1)) &&
      // The server stores no empty labels or annotations.
      path.at(-2) !== field('metadata') &&
      isObject(resolve(runs.live, path)) &&
      subsetAt(owned, path).children.size > 0,
  );
  const maps: Path[] = [];
  for (const path of candidates) if (await canBeLeftEmpty(runs, path)) maps.push(path);
  return setOf(maps);
}

async function canBeLeftEmpty(runs: DryRuns, path: Path): Promise<boolean> {
  const dryRunWith = (value: Json) => runs.content(withValue(runs.live, path, value) as KubeObject);
  if ((await dryRunWith({})).outcome !== 'accepted') return false;
  if (isBuiltIn(runs.live.apiVersion)) return true;

  // If the deployer sends null after all, its next apply stores that. Where the schema forbids it, every apply fails.
  const asNull = await dryRunWith(null);
  return asNull.outcome === 'accepted' && resolveWithNull(asNull.object, path) === null;
}
