import { withoutPaths, withPlacements, type Placement } from '../model/fieldset/edit.js';
import { field, isItem, type Path } from '../model/fieldset/path.js';
import { childAt, itemNamer, positionsOf, resolve } from '../model/fieldset/resolve.js';
import { has, hasWithin, setOf, subsetAt, type FieldSet } from '../model/fieldset/set.js';
import { isObject, jsonEqual, type Json } from '../model/json/value.js';
import type { KubeObject } from '../model/object/object.js';
import { isSensitive, OMITTED } from '../model/object/redact.js';
import { fulfils } from './allocated.js';
import type { Change } from './changes.js';

/** Where a forecast change stands: it has happened, it is still to come, or something else happened. */
export function progressOf(change: Change, live: KubeObject): 'done' | 'pending' | 'other' {
  const { path, from, to } = change;
  const values = valuesAt(live, path);
  // A null is as good as no value, unless that is the very change.
  const normal = (value: Json | undefined) => ((from ?? to ?? null) === null ? value : (value ?? undefined));
  const matches = (value: Json | undefined, expected: Json | undefined) =>
    isSensitive(live, path)
      ? (normal(value) === undefined) === (expected === undefined)
      : fulfils(normal(value), normal(expected));
  const isAsBefore = values.some((value) => matches(value, from));
  // A journal does not have the value that a manifest brings, so any new one will do.
  if (to === OMITTED) return isAsBefore ? 'pending' : 'done';
  if (values.length === 1 && matches(values[0], to)) return 'done';
  if (isAsBefore) return 'pending';
  // Others may have put fields of their own into a map since, so its fields are judged one by one.
  const parts = new Set(fieldsOf(change).map((part) => progressOf(part, live)));
  return parts.size === 0 || parts.has('other') ? 'other' : parts.has('pending') ? 'pending' : 'done';
}

/** The changes of the keys of a map that comes or goes whole. None for any other change. */
function fieldsOf({ path, from, to, ...flags }: Change): Change[] {
  const map = to === undefined ? from : from === undefined ? to : undefined;
  if (!isObject(map) || (isItem(path.at(-1)) && to === undefined)) return [];
  const side = to === undefined ? 'from' : 'to';
  return Object.entries(map).map(([name, value]) => ({
    ...flags,
    path: [...path, field(name)],
    [side]: value,
  }));
}

/** The changes of the items of a keyed list that goes whole. None for any other change. */
function itemsOf({ path, from, to, ...flags }: Change, allFields: FieldSet): Change[] {
  const nameOf = itemNamer(subsetAt(allFields, path).children.keys());
  if (to !== undefined || !Array.isArray(from) || !nameOf) return [];
  return from.map((item, index) => ({ ...flags, path: [...path, nameOf(item, index)], from: item, index }));
}

/** A map or list that has been made again, or added to, is put right part by part. */
function inParts(change: Change, live: KubeObject, allFields: FieldSet): Change[] {
  const value = resolve(live, change.path);
  if (fulfils(value, change.to) || jsonEqual(value, change.from)) return [change];
  const parts = isObject(value) ? fieldsOf(change) : Array.isArray(value) ? itemsOf(change, allFields) : [];
  return parts.length > 0 ? parts.flatMap((part) => inParts(part, live, allFields)) : [change];
}

/** One value, or none as undefined, except where a list has several items with the same key. */
export function valuesAt(live: KubeObject, path: Path): (Json | undefined)[] {
  const [parent, last = ''] = [resolve(live, path.slice(0, -1)), path.at(-1)];
  const items = Array.isArray(parent) ? positionsOf(parent, last).map((at) => parent[at]) : [];
  return items.length > 1 ? items : [childAt(parent, last)];
}

/** A value that has gone, and cannot be put back. */
export interface Loss extends Change {
  why: 'secret' | 'unrecorded' | 'set-since' | 'item-gone' | 'ruled-out' | 'object-gone';
}

export interface Restoration {
  object: KubeObject;
  restored: Change[];
  lost: Loss[];
}

/**
 * Puts back the values that were pruned as forecast. A value that someone has `claimed` since stays.
 * `allFields` tells how lists are keyed.
 */
export function restoreValues(
  live: KubeObject,
  forecast: readonly Change[],
  claimed: FieldSet,
  allFields: FieldSet,
): Restoration {
  const changes = forecast.flatMap((change) => inParts(change, live, allFields));
  const lost: Loss[] = [];
  const placements = new Map<Change, Placement>();
  for (const change of changes) {
    const { path, from, to = null, index, byManifest } = change;
    const progress = progressOf(change, live);
    if (from === undefined || progress === 'pending') continue;
    const isReplaced = to !== null && (hasWithin(claimed, path) || isItem(path.at(-1)));
    // A declared `false`, `0` or `""` is often stored as no value at all.
    const isZeroed = typeof from !== 'object' && has(claimed, path);
    if (progress === 'other' || isReplaced || isZeroed) {
      if (!byManifest) lost.push({ ...change, why: 'set-since' });
    } else if (isSensitive(live, path)) lost.push({ ...change, why: 'secret' });
    else placements.set(change, { path, value: from, index });
  }
  const { result, unplaced } = withPlacements(live, [...placements.values()]);
  const restored: Change[] = [];
  for (const [change, placement] of placements) {
    if (unplaced.has(placement)) lost.push({ ...change, why: 'item-gone' });
    else restored.push(change);
  }
  // Defaults that the prune brought go again: an old value may rule them out, as `Recreate` does `rollingUpdate`.
  const defaults = changes
    .filter((change) => !('from' in change) && progressOf(change, live) === 'done')
    .map(({ path }) => path)
    .filter((path) => !hasWithin(claimed, path) && !isSensitive(live, path));
  return { object: withoutPaths(result as KubeObject, setOf(defaults)), restored, lost };
}
