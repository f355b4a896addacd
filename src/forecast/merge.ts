import { field } from '../model/fieldset/path.js';
import { itemMatcher, itemNamer } from '../model/fieldset/resolve.js';
import { EMPTY, subsetAt, union, type FieldSet } from '../model/fieldset/set.js';
import { getField, isObject, type Json } from '../model/json/value.js';

/**
 * Lays a manifest over a live value, as server-side apply does. There is no schema here:
 * `shape`, the fields that the object is known to have, tells which maps and lists are atomic.
 */
export function mergeOver(live: Json | undefined, manifest: Json, shape: FieldSet): Json | undefined {
  if (shape.member && shape.children.size === 0) return manifest;
  if (manifest === null) return live ?? null;
  if (isObject(live) && isObject(manifest)) {
    const merged = Object.keys({ ...live, ...manifest }).flatMap((name) => {
      const [old, wanted] = [getField(live, name), getField(manifest, name)];
      const result = wanted === undefined ? old : mergeOver(old, wanted, subsetAt(shape, [field(name)]));
      return result === undefined ? [] : [[name, result] as const];
    });
    return Object.fromEntries(merged);
  }
  return Array.isArray(live) && Array.isArray(manifest) ? mergeLists(live, manifest, shape) : manifest;
}

/** The manifest's items come in its order; each other item stays ahead of the one it was ahead of. */
function mergeLists(live: Json[], manifest: Json[], shape: FieldSet): Json[] {
  const nameOf = itemNamer(shape.children.keys());
  if (!nameOf) return manifest;
  const positions = manifest.map((item, index) => live.findIndex(itemMatcher(nameOf(item, index))));
  const names = live.map(nameOf);
  const declared = new Set(positions.map((position) => names[position]));
  const merged: Json[] = [];
  let next = 0;
  const copyUndeclared = (until: number) => {
    for (; next < until; next++) if (!declared.has(names[next])) merged.push(live[next] ?? null);
  };
  for (const [index, item] of manifest.entries()) {
    const position = positions[index] ?? -1;
    const existing = live[position];
    copyUndeclared(
      existing === undefined ? (positions.slice(index).find((later) => later >= 0) ?? live.length) : position,
    );
    // Items that share a key are replaced, not merged.
    if (existing === undefined || names.includes(names[position] ?? '', position + 1)) merged.push(item);
    else merged.push(mergeOver(existing, item, itemShape(shape, existing, position)) ?? item);
  }
  copyUndeclared(live.length);
  return merged;
}

function itemShape(list: FieldSet, item: Json, position: number): FieldSet {
  const known = [...list.children].filter(([element]) => itemMatcher(element)(item, position));
  return known.length > 0 ? union(...known.map(([, shape]) => shape)) : EMPTY;
}
