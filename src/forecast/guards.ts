import {
  childAt,
  field,
  fieldPath,
  has,
  isItem,
  leavesOf,
  resolve,
  resolves,
  setOf,
  startsWith,
  subsetAt,
  type FieldSet,
  type Path,
} from '../model/fieldset/index.js';
import { isEmptyCollection, type Json } from '../model/json/index.js';
import { groupOf, isSecret, lastAppliedManifest, type KubeObject } from '../model/object/index.js';
import { unownedParts } from '../model/ownership/index.js';
import { ALLOCATED, isAllocated } from './allocated.js';
import type { Change } from './changes.js';
import type { Projection } from './prune.js';

// The guards that need a forecast. Each finds what must stay; the planner then keeps it.

const PARTIAL_MANIFEST_MINIMUM = 3;
const EGRESS = fieldPath('spec', 'egress');
const POLICY_TYPES = fieldPath('spec', 'policyTypes');

const isOutsideMetadata = (path: Path) => path[0] !== field('metadata');

/** Values that nobody owns, and that would vanish with a pruned map or list item. */
export function unownedCasualties(
  live: KubeObject,
  { pruned, object }: Projection,
  owned: FieldSet,
  shape?: FieldSet,
): Path[] {
  const insideLeaves = (path: Path) =>
    leavesOf(subsetAt(owned, path), path).flatMap((leaf) =>
      [...(shape ? subsetAt(shape, leaf).children.keys() : [])].map((element) => [...leaf, element]),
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
export function prunesOpaqueValue(live: KubeObject, { pruned }: Projection, owned: FieldSet): boolean {
  return pruned
    .flatMap((path) => leavesOf(subsetAt(owned, path), path))
    .map((leaf) => resolve(live, leaf))
    .some((value) => typeof value === 'object' && !isEmptyCollection(value));
}

/** Nulls that the schema forbids. A patch has them dropped from its `answer`, but an apply is refused. */
export function forbiddenNulls({ nulled }: Projection, answer: KubeObject): Path[] {
  return nulled.filter((path) => path.reduce<Json | undefined>(childAt, answer) === undefined);
}

/**
 * Of the kept values that `--take` releases, those that may be all that keeps a map from becoming null.
 * An apply owns a named map either alone, as `{}`, or only through its keys. An entry that has both was
 * migrated and not applied since, and any of those keys may be about to go.
 */
export function releasedTooEarly(released: readonly Path[], applied: FieldSet, shape: FieldSet): Path[] {
  const mayBeEmptied = (map: Path) => {
    const { member, children } = subsetAt(applied, map);
    return member && !has(shape, map) && [...children.keys()].some((element) => !isItem(element));
  };
  return released.filter(
    (path) =>
      isOutsideMetadata(path) && path.some((_, depth) => depth > 1 && mayBeEmptied(path.slice(0, depth))),
  );
}

/** Leftovers that come back different, although the last client-side apply never declared them. */
export function changedDefaults(
  live: KubeObject,
  changes: readonly Change[],
  leftovers: readonly Path[],
): Path[] {
  const resets = changes.filter((change) => 'from' in change && 'to' in change);
  const lastApplied = resets.length > 0 ? lastAppliedManifest(live) : undefined;
  if (!lastApplied) return [];
  return leftovers.filter(
    (path) => resets.some((reset) => startsWith(reset.path, path)) && !resolves(lastApplied, path),
  );
}

/** A NetworkPolicy's egress rules, if the `Egress` type that they implied would outlast them and deny all traffic. */
export function strandingEgress(
  result: KubeObject,
  leftovers: readonly Path[],
  declared: readonly Path[],
): Path[] {
  if (result.kind !== 'NetworkPolicy' || groupOf(result.apiVersion) !== 'networking.k8s.io') return [];
  const types = resolve(result, POLICY_TYPES);
  const deniesAll = Array.isArray(types) && types.includes('Egress') && !resolves(result, EGRESS);
  if (!deniesAll || has(setOf(declared), POLICY_TYPES)) return [];
  return leftovers.filter((path) => startsWith(path, EGRESS));
}

/** Leftover node ports and addresses that the server would not carry over, but draw anew. */
export function reallocated(changes: readonly Change[], leftovers: readonly Path[]): Path[] {
  const drawn = setOf(changes.filter(({ to }) => to === ALLOCATED).map(({ path }) => path));
  return leftovers.filter((path) => has(drawn, path));
}

/** What a manifest declares: the `known` leaves that it has, and what it adds. */
export function manifestLeaves(manifest: KubeObject, changes: readonly Change[], known: FieldSet): Path[] {
  const additions = changes.filter((change) => !('from' in change)).map(({ path }) => path);
  return [...leavesOf(known).filter((path) => resolves(manifest, path)), ...additions];
}

/** Whether so much would go, for so little declared, that the target's manifest must be a mere patch. */
export function isPartialManifest(
  changes: readonly Change[],
  declaredLeaves: readonly Path[],
  owned: FieldSet,
): boolean {
  const countValues = (path: Path, set: FieldSet): number =>
    isItem(path.at(-1)) || set.children.size === 0
      ? 1
      : [...set.children].reduce((sum, [element, child]) => sum + countValues([element], child), 0);
  const deleted = changes
    .filter((change) => !('to' in change) && isOutsideMetadata(change.path))
    .reduce((sum, { path }) => sum + countValues(path, subsetAt(owned, path)), 0);
  return deleted >= PARTIAL_MANIFEST_MINIMUM && deleted > declaredLeaves.filter(isOutsideMetadata).length;
}
