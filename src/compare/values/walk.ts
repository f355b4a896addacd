import {
  field,
  fieldName,
  fieldPath,
  isItem,
  valueItem,
  type Element,
  type Path,
} from '../../model/fieldset/path.js';
import { itemNamer, positionsOf } from '../../model/fieldset/resolve.js';
import { EMPTY, setOf, union, type FieldSet } from '../../model/fieldset/set.js';
import { getField, isEmptyCollection, isObject, type Json } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';
import { isDeclarable } from '../../model/ownership/unowned.js';
import type { Subject } from '../subject.js';

/** A leaf or a list item at which two objects hold different values, or only one holds any. */
export interface Mismatch {
  path: Path;
  live?: Json;
  wanted?: Json;
  /** The outermost structure around it that only one of the objects has, such as a whole probe. */
  within?: { path: Path; value: Json };
}

/** Finalizers are a set in every type, whether or not an entry shows that. */
const IN_EVERY_TYPE = setOf([[...fieldPath('metadata', 'finalizers'), valueItem('')]]);
/** Each of their keys stands alone. */
const LOOSE_MAPS = ['metadata', 'labels', 'annotations'];

/**
 * Every mismatch in declarable content. `allFields` tells how lists are keyed, and which maps are one value.
 * With `splitsMaps`, those are compared key by key too.
 */
export function mismatchesBetween(
  live: KubeObject,
  wanted: KubeObject,
  allFields: FieldSet,
  { splitsMaps = false } = {},
): Mismatch[] {
  const found: Mismatch[] = [];

  function visit(here: Mismatch, known: FieldSet): void {
    const { path, live, wanted } = here;
    if (!isDeclarable(path) || isSameValue(live, wanted)) return;
    const isOneSided = live === undefined || wanted === undefined;
    const isSplit = splitsMaps && isObject(live) && isObject(wanted) && known.children.size === 0;
    const parts = isOneSided && isItem(path.at(-1)) ? [] : partsOf(live, wanted, isSplit ? EMPTY : known);
    if (parts.length === 0) found.push(here);

    const value = live ?? wanted;
    const isStructure =
      path.length > 1 && isObject(value) && !LOOSE_MAPS.includes(fieldName(path.at(-1)) ?? '');
    const within = here.within ?? (isOneSided && isStructure ? { path, value } : undefined);
    for (const [element, livePart, wantedPart] of parts) {
      const part = {
        path: [...path, element],
        live: livePart ?? undefined,
        wanted: wantedPart ?? undefined,
        within,
      };
      visit(part, known.children.get(element) ?? EMPTY);
    }
  }

  visit({ path: [], live, wanted }, union(allFields, IN_EVERY_TYPE));
  return found;
}

/** The topmost leaves and list items of the object that pass the test. */
export function valuesIn(object: KubeObject, allFields: FieldSet, test: (path: Path) => boolean): Path[] {
  function search(value: Json | undefined, known: FieldSet, path: Path): Path[] {
    if (value === null || !isDeclarable(path)) return [];
    const parts = partsOf(value, undefined, known);
    if ((parts.length === 0 || isItem(path.at(-1))) && test(path)) return [path];
    return parts.flatMap(([element, part]) =>
      search(part, known.children.get(element) ?? EMPTY, [...path, element]),
    );
  }
  return search(object, union(allFields, IN_EVERY_TYPE), []);
}

type Part = [element: Element, live: Json | undefined, wanted: Json | undefined];

/** The keys of two maps, or the items of two lists, side by side. None if the values can only be compared whole. */
function partsOf(live: Json | undefined, wanted: Json | undefined, known: FieldSet): Part[] {
  const sides = [live, wanted].filter((side) => side !== undefined);
  if (sides.every(isObject)) {
    // An entry has a map as a leaf if it is atomic, and also if it was sent empty.
    const isAtomic = known.member && known.children.size === 0 && !sides.some(isEmptyCollection);
    const names = isAtomic ? [] : [...new Set(sides.flatMap((side) => Object.keys(side)))];
    return names.map((name) => [field(name), getField(live, name), getField(wanted, name)]);
  }
  const nameOf = itemNamer(known.children.keys());
  if (!nameOf || !sides.every((side) => Array.isArray(side))) return [];
  return pairItems(Array.isArray(live) ? live : [], Array.isArray(wanted) ? wanted : [], nameOf);
}

/** Items that share a key are paired in order. */
function pairItems(live: Json[], wanted: Json[], nameOf: (item: Json, index: number) => Element): Part[] {
  const unpaired = new Set(wanted.keys());
  const paired = live.map((item, index): Part => {
    const element = nameOf(item, index);
    const twin = positionsOf(wanted, element).find((position) => unpaired.delete(position));
    return [element, item, twin === undefined ? undefined : wanted[twin]];
  });
  const added = [...unpaired].map((index): Part => [
    nameOf(wanted[index] ?? null, index),
    undefined,
    wanted[index],
  ]);
  return [...paired, ...added];
}

/** Deep equality, where a null is the same as no value. An apply stores some nulls that other writes drop. */
export function isSameValue(a: Json | undefined, b: Json | undefined): boolean {
  if ((a ?? null) === (b ?? null)) return true;
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, index) => isSameValue(item, b[index]));
  if (!isObject(a) || !isObject(b)) return false;
  return (
    Object.keys(a).every((name) => isSameValue(a[name], getField(b, name))) &&
    Object.keys(b).every((name) => b[name] === null || Object.hasOwn(a, name))
  );
}

/** Whether the deployer merges every map key by key, even one that the server treats as a single value. */
export function mergesAtomicMaps({ deployer }: Subject): boolean {
  return deployer.clientSide !== undefined && !deployer.replaces;
}
