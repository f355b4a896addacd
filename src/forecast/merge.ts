import { field } from '../model/fieldset/path.js';
import { itemNamer, itemSubsets, positionsOf } from '../model/fieldset/resolve.js';
import { EMPTY, subsetAt, type FieldSet } from '../model/fieldset/set.js';
import { getField, isObject, type Json } from '../model/json/value.js';

/**
 * Lays a manifest over a live value, as server-side apply does. There is no schema here:
 * `allFields`, the fields that the object is known to have, tells which maps and lists are atomic.
 */
export function mergeOver(live: Json | undefined, manifest: Json, allFields: FieldSet): Json | undefined {
  if (allFields.member && allFields.children.size === 0) return manifest;
  if (manifest === null) return live ?? null;
  if (isObject(live) && isObject(manifest)) {
    const merged = Object.keys({ ...live, ...manifest }).flatMap((name) => {
      const [old, wanted] = [getField(live, name), getField(manifest, name)];
      const result = wanted === undefined ? old : mergeOver(old, wanted, subsetAt(allFields, [field(name)]));
      return result === undefined ? [] : [[name, result] as const];
    });
    return Object.fromEntries(merged);
  }
  return Array.isArray(live) && Array.isArray(manifest) ? mergeLists(live, manifest, allFields) : manifest;
}

/** The manifest's items come in its order; each other item stays ahead of the one it was ahead of. */
function mergeLists(live: Json[], manifest: Json[], allFields: FieldSet): Json[] {
  const nameOf = itemNamer(allFields.children.keys());
  if (!nameOf) return manifest;
  const positions = manifest.map((item, index) => positionsOf(live, nameOf(item, index))[0] ?? -1);
  const names = live.map(nameOf);
  const declared = new Set(positions.map((position) => names[position]));
  const lastWithName = new Map(names.map((name, position) => [name, position]));
  const itemFields = itemSubsets(live, allFields);
  const merged: Json[] = [];
  let [next, anchor] = [0, 0];
  const copyUndeclared = (until: number) => {
    for (; next < until; next++) if (!declared.has(names[next])) merged.push(live[next] ?? null);
  };
  for (const [index, item] of manifest.entries()) {
    const position = positions[index] ?? -1;
    const existing = live[position];
    // A new item goes just ahead of the next one that exists.
    while (anchor < index || positions[anchor] === -1) anchor++;
    copyUndeclared(positions[anchor] ?? live.length);
    // Items that share a key are replaced, not merged.
    if (existing === undefined || lastWithName.get(names[position] ?? '') !== position) merged.push(item);
    else merged.push(mergeOver(existing, item, itemFields[position] ?? EMPTY) ?? item);
  }
  copyUndeclared(live.length);
  return merged;
}
