import { groupBy } from '../group.js';
import {
  getField,
  isEmptyCollection,
  isObject,
  setField,
  type Json,
  type JsonObject,
} from '../json/value.js';
import { field, fieldName, isItem, type Path } from './path.js';
import { itemSubsets, positionsOf } from './resolve.js';
import type { FieldSet } from './set.js';

/** A copy without the given paths. As on the server, a map or list that this empties goes too. */
export function withoutPaths<Root extends JsonObject>(root: Root, paths: FieldSet): Root {
  return (without(root, paths) ?? {}) as Root;
}

function without(value: Json, paths: FieldSet): Json | undefined {
  if (paths.member) return undefined;
  if (paths.children.size === 0 || typeof value !== 'object' || value === null || isEmptyCollection(value))
    return value;
  // A child that is merely emptied becomes a null on the server, which keeps its parent alive.
  let survives = false;
  const reduce = (child: Json, subset: FieldSet | undefined) => {
    if (!subset?.member) survives = true;
    return subset ? without(child, subset) : child;
  };
  let result: Json;
  if (Array.isArray(value)) {
    const subsets = itemSubsets(value, paths);
    result = value.map((item, index) => reduce(item, subsets[index])).filter((rest) => rest !== undefined);
  } else {
    const fields = Object.entries(value)
      .map(([name, child]) => [name, reduce(child, paths.children.get(field(name)))])
      .filter(([, rest]) => rest !== undefined);
    result = Object.fromEntries(fields) as JsonObject;
  }
  return (survives as boolean) ? result : undefined;
}

/** A value for a path. A new list item goes in at `index`, or else last. */
export interface Placement {
  path: Path;
  value: Json;
  index?: number;
}

/** A copy with `value` at `path`. Undefined if the path leads through a list item that does not exist. */
export function withValue(root: Json | undefined, path: Path, value: Json, index?: number): Json | undefined {
  const { result, unplaced } = withPlacements(root, [{ path, value, index }]);
  return unplaced.size > 0 ? undefined : result;
}

/**
 * A copy with all the values, making maps and lists on the way, and copying each of those once.
 * A value whose path leads through a list item that does not exist is left `unplaced`.
 */
export function withPlacements(
  root: Json | undefined,
  all: readonly Placement[],
): { result: Json | undefined; unplaced: Set<Placement> } {
  const unplaced = new Set<Placement>();

  function place(old: Json | undefined, placements: readonly Placement[], depth: number): Json | undefined {
    const whole = placements.findLast(({ path }) => path.length === depth);
    const value = whole ? whole.value : old;
    const within = placements.filter(({ path }) => path.length > depth);
    const result = (isItem(within[0]?.path[depth]) ? inList : inMap)(value, within, depth);
    return within.every((placement) => unplaced.has(placement)) ? value : result;
  }

  function inMap(old: Json | undefined, placements: Placement[], depth: number): Json {
    const map = isObject(old) ? { ...old } : {};
    for (const [name, group] of groupBy(placements, ({ path }) => fieldName(path[depth]) ?? '')) {
      const child = place(getField(old, name), group, depth + 1);
      if (child !== undefined) setField(map, name, child);
    }
    return map;
  }

  function inList(old: Json | undefined, placements: Placement[], depth: number): Json {
    const isNewItem = ({ path }: Placement) => path.length === depth + 1;
    const grown = Array.isArray(old) ? [...old] : [];
    for (const { index = Infinity, value } of placements.filter(isNewItem)) grown.splice(index, 0, value);
    const list = [...grown];
    const inItems = placements.filter((placement) => !isNewItem(placement));
    for (const [element, group] of groupBy(inItems, ({ path }) => path[depth] ?? '')) {
      const [at] = positionsOf(grown, element);
      if (at === undefined) for (const placement of group) unplaced.add(placement);
      else list[at] = place(list[at], group, depth + 1) ?? null;
    }
    return list;
  }

  return { result: place(root, all, 0), unplaced };
}
