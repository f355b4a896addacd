import { withoutPaths, withPlacements, type Placement } from '../model/fieldset/edit.js';
import { field, isItem, type Path } from '../model/fieldset/path.js';
import { childAt, positionsOf, resolve } from '../model/fieldset/resolve.js';
import { has, hasWithin, setOf, type FieldSet } from '../model/fieldset/set.js';
import { isObject, jsonEqual, type Json } from '../model/json/value.js';
import type { KubeObject } from '../model/object/object.js';
import { isSensitive } from '../model/object/redact.js';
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
  if (values.length === 1 && matches(values[0], to)) return 'done';
  if (values.some((value) => matches(value, from))) return 'pending';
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

/** A map that has been made again, or added to, is put right key by key. */
function atFieldLevel(change: Change, live: KubeObject): Change[] {
  const value = resolve(live, change.path);
  const parts =
    isObject(value) && !fulfils(value, change.to) && !jsonEqual(value, change.from) ? fieldsOf(change) : [];
  return parts.length > 0 ? parts.flatMap((part) => atFieldLevel(part, live)) : [change];
}

/** One value, or none as undefined, except where a list has several items with the same key. */
function valuesAt(live: KubeObject, path: Path): (Json | undefined)[] {
  const [parent, last = ''] = [resolve(live, path.slice(0, -1)), path.at(-1)];
  const items = Array.isArray(parent) ? positionsOf(parent, last).map((at) => parent[at]) : [];
  return items.length > 1 ? items : [childAt(parent, last)];
}

export interface Restoration {
  object: KubeObject;
  restored: Change[];
  /** Pruned, but never recorded (a Secret's), or their list item is gone, or someone has set them since. */
  lost: Change[];
}

/** Puts back the values that were pruned as forecast. A value that someone has `claimed` since stays. */
export function restoreValues(live: KubeObject, forecast: readonly Change[], claimed: FieldSet): Restoration {
  const changes = forecast.flatMap((change) => atFieldLevel(change, live));
  const due: Change[] = [];
  const placements = new Map<Change, Placement>();
  for (const change of changes) {
    const { path, from, to = null, index } = change;
    if (from === undefined || progressOf(change, live) !== 'done') continue;
    if (to !== null && (hasWithin(claimed, path) || isItem(path.at(-1)))) continue;
    // A declared `false`, `0` or `""` is often stored as no value at all.
    const isZeroed = typeof from !== 'object' && has(claimed, path);
    due.push(change);
    if (!isZeroed && !isSensitive(live, path)) placements.set(change, { path, value: from, index });
  }
  const { result, unplaced } = withPlacements(live, [...placements.values()]);
  const isRestored = (change: Change) => {
    const placement = placements.get(change);
    return placement !== undefined && !unplaced.has(placement);
  };
  // Defaults that the prune brought go again: an old value may rule them out, as `Recreate` does `rollingUpdate`.
  const defaults = changes
    .filter((change) => !('from' in change) && progressOf(change, live) === 'done')
    .map(({ path }) => path)
    .filter((path) => !hasWithin(claimed, path) && !isSensitive(live, path));
  return {
    object: withoutPaths(result as KubeObject, setOf(defaults)),
    restored: due.filter(isRestored),
    lost: due.filter((change) => !isRestored(change)),
  };
}
