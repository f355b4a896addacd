import { isItem, type Path } from '../model/fieldset/path.js';
import { resolves } from '../model/fieldset/resolve.js';
import {
  filter,
  has,
  hasWithin,
  leavesOf,
  overlaps,
  setOf,
  subsetAt,
  type FieldSet,
} from '../model/fieldset/set.js';
import { contentOf } from '../model/object/content.js';
import type { KubeObject } from '../model/object/object.js';
import { aliasOf, resolvesEither } from '../model/ownership/aliases.js';
import { ownedFields, type Entry } from '../model/ownership/entry.js';
import { isDeclarable } from '../model/ownership/unowned.js';
import { carriesOver } from '../model/ownership/versions.js';
import { isAllocated } from './allocated.js';

/** An entry that may own, under another path, what looks unowned at this version. */
export function entryWithOtherPaths(live: KubeObject, entries: readonly Entry[]): Entry | undefined {
  return entries.find(
    (entry) =>
      entry.apiVersion !== live.apiVersion && entry.subresource !== 'status' && !carriesOver(entry, live),
  );
}

export interface Unowned {
  /** The leaves and whole list items that neither an entry nor the manifest has. Some are mere defaults. */
  values: Path[];
  /** The unowned paths that make up the given values, and those that the manifest declares. */
  claim(values: Path[]): FieldSet;
}

/** Compares the object's full `allFields` with what its entries own. */
export function findUnowned(
  live: KubeObject,
  allFields: FieldSet,
  entries: readonly Entry[],
  manifest?: KubeObject,
): Unowned {
  const owned = ownedFields(entries);
  const isOwned = (path: Path) => has(owned, path) || has(owned, aliasOf(live, path) ?? path);
  const isDeclared = (path: Path) => manifest !== undefined && resolvesEither(manifest, path);
  const content = contentOf(live);
  const unowned = filter(
    allFields,
    (path) => isDeclarable(path) && !isOwned(path) && resolves(content, path),
  );

  const valueHolding = (leaf: Path) => {
    const prefixes = leaf.map((_, index) => leaf.slice(0, index + 1));
    return prefixes.find((path) => isItem(path.at(-1)) && has(unowned, path) && !isDeclared(path)) ?? leaf;
  };
  const isContainer = (path: Path) => subsetAt(allFields, path).children.size > 0 && !isItem(path.at(-1));
  const undeclared = leavesOf(unowned).filter(
    (path) => !isDeclared(path) && !isContainer(path) && !hasWithin(owned, path),
  );
  return {
    values: leavesOf(setOf(undeclared.map(valueHolding))).filter((path) => !isAllocated(live, path)),
    claim(values) {
      const chosen = setOf(values);
      return filter(unowned, (path) => overlaps(chosen, path) || isDeclared(path));
    },
  };
}
