import { withoutPaths, withPlacements, withValue } from '../model/fieldset/edit.js';
import { field, isItem, type Path } from '../model/fieldset/path.js';
import { childAt, resolve, resolves, resolveWithNull } from '../model/fieldset/resolve.js';
import {
  covers,
  EMPTY,
  filter,
  has,
  isEmpty,
  leavesOf,
  pathsOf,
  setOf,
  subsetAt,
  union,
  type FieldSet,
} from '../model/fieldset/set.js';
import { isObject, jsonEqual, type Json } from '../model/json/value.js';
import { isSecret, type KubeObject } from '../model/object/object.js';
import { isApplyOf, normalize, ownedFields, type Entry } from '../model/ownership/entry.js';
import { mayBeSchemaless } from '../model/ownership/versions.js';
import { mergeOver } from './merge.js';

/** An object on the eve of the reconcile that follows a migration. */
export interface Handover {
  live: KubeObject;
  target: string;
  before: Entry[];
  after: Entry[];
  /** What the target will apply. Without it, the target is taken to apply what it applied last. */
  manifest?: KubeObject;
  /** Without a manifest, what the target declares, if that is not simply its entry. */
  declared?: FieldSet;
  /** Every field of the live object, as the server sees them, where that was asked for. */
  allFields?: FieldSet;
}

export interface Projection {
  /** The topmost paths that the apply removes. */
  pruned: Path[];
  /** A custom resource's maps and lists that stay owned and lose all they hold. The apply makes them null. */
  nulled: Path[];
  /** The object after the apply, before the server defaults and validates it. */
  object: KubeObject;
}

/** Plays the target's next apply on a copy of the live object: as on the server, a merge and then a prune. */
export function projectApply(handover: Handover): Projection {
  const { live, before, after, manifest, allFields } = handover;
  const isTarget = (entry: Entry) => isApplyOf(entry, handover.target);
  const known = union(ownedFields(before), allFields ?? EMPTY);
  const declared = manifest ? EMPTY : (handover.declared ?? ownedFields(before.filter(isTarget)));
  const held = union(declared, ownedFields(after.filter((entry) => !isTarget(entry))));
  const merged = manifest
    ? (mergeOver(live, { ...manifest, apiVersion: live.apiVersion }, known) as KubeObject)
    : live;

  // The server marks a map as a member of an applied set only where the schema does not name it.
  const goesWhole = (path: Path) =>
    isItem(path.at(-1)) ||
    (mayBeSchemaless(live.apiVersion, path) && allFields !== undefined && has(allFields, path));
  // An empty list that is not atomic is in no field set, so the server never sees it to prune it.
  const isInvisible = (path: Path) =>
    allFields !== undefined && !has(allFields, path) && jsonEqual(resolve(live, path), []);

  const dropped: Path[] = [];
  function findDropped(last: FieldSet, holders: FieldSet, wanted: Json | undefined, parent: Path): void {
    last.children.forEach((child, element) => {
      const holder = holders.children.get(element) ?? EMPTY;
      if (holder === child) return;
      const path = [...parent, element];
      const value = childAt(wanted, element);
      const isMetadata = path.length === 1 && element === field('metadata');
      const gone = goesWhole(path)
        ? child.member && !holder.member && value === undefined
        : isEmpty(holder) && !isMetadata && !claimsAnything(value, subsetAt(known, path));
      if (gone) dropped.push(path);
      else findDropped(child, holder, value, path);
    });
  }

  findDropped(ownedFields(after.filter(isTarget)), held, manifest, []);
  const pruned = dropped.filter(
    (path) => (resolves(live, path) || has(allFields ?? EMPTY, path)) && !isInvisible(path),
  );
  const remainder = withoutPaths(merged, setOf(pruned));
  const nulled = leavesOf(setOf(pruned.map((path) => path.slice(0, -1)).filter(isEmptied)));
  const object = nulled.reduce(
    (rest, path) => (withValue(rest, path, null) ?? rest) as KubeObject,
    remainder,
  );
  return { pruned, nulled, object: withStringData(object, live, declared) };

  function isEmptied(path: Path): boolean {
    return mayBeSchemaless(live.apiVersion, path) && !isItem(path.at(-1)) && !resolves(remainder, path);
  }
}

/** Whether applying the value makes the applier an owner. `{}` and null do; `[]` does only if the list is atomic. */
function claimsAnything(value: Json | undefined, known: FieldSet): boolean {
  if (Array.isArray(value)) return value.length > 0 || known.children.size === 0;
  const parts = isObject(value) ? Object.entries(value) : [];
  if (parts.length === 0) return value !== undefined;
  return parts.some(([name, part]) => claimsAnything(part, subsetAt(known, [field(name)])));
}

/** The apply sends a Secret's `stringData` again, which brings back the same keys of `data`. */
function withStringData(remainder: KubeObject, live: KubeObject, declared: FieldSet): KubeObject {
  if (!isSecret(live)) return remainder;
  return leavesOf(subsetAt(declared, [field('stringData')]), [field('data')]).reduce((object, path) => {
    const value = path.length > 1 ? resolve(live, path) : undefined;
    return value === undefined ? object : (withValue(object, path, value) as KubeObject);
  }, remainder);
}

/** Nulls that the schema forbids. A patch has them dropped from its `answer`, but an apply is refused. */
export function forbiddenNulls({ nulled }: Projection, answer: KubeObject): Path[] {
  return nulled.filter((path) => resolveWithNull(answer, path) === undefined);
}

/**
 * A removal leaves an emptied map or list as the deployer's applies would in the end: in place and empty, where a
 * manifest declares it so, and where it would otherwise become a null under a declared name.
 */
export function leftEmpty(
  { pruned, nulled, object }: Projection,
  live: KubeObject,
  declaredAt: (path: Path) => (Json | undefined)[],
): Projection {
  const isDeclared = (path: Path) => declaredAt(path).length > 0;
  const around = setOf(pruned.flatMap((path) => path.map((_, depth) => path.slice(0, depth)).slice(2)));
  const vanished = pathsOf(around).filter(
    (map) => !resolves(object, map) && declaredAt(map).some((value) => jsonEqual(value, {})),
  );
  const placements = [...vanished, ...nulled.filter(isDeclared)].map((path) => ({
    path,
    value: Array.isArray(resolve(live, path)) ? [] : {},
  }));
  return {
    pruned,
    nulled: nulled.filter((path) => !isDeclared(path)),
    object: withPlacements(object, placements).result as KubeObject,
  };
}

/**
 * The entries to write along with a removal. What is removed leaves the deployer's entry, so a default that comes back
 * has no owner, as after a fresh install. Otherwise the next apply would prune it again, and could take the map
 * around it too.
 */
export function withoutRemoved(
  entries: Entry[],
  target: string | undefined,
  { pruned }: Projection,
): Entry[] {
  const removed = setOf(pruned);
  const remains = (path: Path) => !covers(removed, path);
  return normalize(
    entries.map((entry) =>
      isApplyOf(entry, target) ? { ...entry, fields: filter(entry.fields, remains) } : entry,
    ),
  );
}

/** The entries once `target` has taken these over, as some deployers do by themselves before they apply. */
export function absorbed(entries: Entry[], target: string, isTaken: (entry: Entry) => boolean): Entry[] {
  const newOwner = { manager: target, operation: 'Apply' };
  return normalize(entries.map((entry) => (isTaken(entry) ? { ...entry, ...newOwner } : entry)));
}
