import type { Element, Path } from './path.js';

/**
 * An immutable set of paths, as a trie. A path and the paths beneath it are members independently:
 * owning a map says nothing about owning its keys. No child is ever empty.
 */
export interface FieldSet {
  readonly member: boolean;
  readonly children: ReadonlyMap<Element, FieldSet>;
}

export const EMPTY: FieldSet = { member: false, children: new Map() };
export const LEAF: FieldSet = { member: true, children: EMPTY.children };

export function isEmpty(set: FieldSet): boolean {
  return !set.member && set.children.size === 0;
}

export function setOf(paths: Iterable<Path>): FieldSet {
  interface Draft {
    member: boolean;
    children: Map<Element, Draft>;
  }
  // Most nodes are leaves, which share one empty map until they get a child.
  const none = EMPTY.children as Draft['children'];
  const root: Draft = { member: false, children: none };
  for (const path of paths) {
    let node = root;
    for (const element of path) {
      if (node.children === none) node.children = new Map();
      let child = node.children.get(element);
      if (!child) node.children.set(element, (child = { member: false, children: none }));
      node = child;
    }
    node.member = true;
  }
  return root;
}

/** Every member, parents before their children. */
export function pathsOf(set: FieldSet, prefix: Path = []): Path[] {
  return collect(set, prefix, ({ member }) => member, []);
}

/** The members with no member beneath them. */
export function leavesOf(set: FieldSet, prefix: Path = []): Path[] {
  return collect(set, prefix, ({ member, children }) => member && children.size === 0, []);
}

/** The paths with a member beneath them, whether or not they are members themselves. */
export function parentsIn(set: FieldSet): Path[] {
  return collect(set, [], ({ children }) => children.size > 0, []);
}

function collect(set: FieldSet, path: Path, isWanted: (node: FieldSet) => boolean, found: Path[]): Path[] {
  if (isWanted(set)) found.push(path);
  set.children.forEach((child, element) => collect(child, [...path, element], isWanted, found));
  return found;
}

/** What the set holds at and beneath `path`, relative to it. */
export function subsetAt(set: FieldSet, path: Path): FieldSet {
  return path.reduce((node, element) => node.children.get(element) ?? EMPTY, set);
}

export function has(set: FieldSet, path: Path): boolean {
  return subsetAt(set, path).member;
}

/** Whether a member lies at or beneath `path`. */
export function hasWithin(set: FieldSet, path: Path): boolean {
  return !isEmpty(subsetAt(set, path));
}

/** Whether `path` or one of its parents is a member. */
export function covers(set: FieldSet, path: Path): boolean {
  let node: FieldSet | undefined = set;
  for (const element of path) {
    if (node.member) return true;
    node = node.children.get(element);
    if (!node) return false;
  }
  return node.member;
}

/** Whether a member lies at, above or beneath `path`. */
export function overlaps(set: FieldSet, path: Path): boolean {
  return covers(set, path) || hasWithin(set, path);
}

export function filter(set: FieldSet, test: (path: Path) => boolean): FieldSet {
  return difference(set, setOf(pathsOf(set).filter((path) => !test(path))));
}

export function union(...sets: FieldSet[]): FieldSet {
  if (sets.length <= 2) return unionOfTwo(sets[0] ?? EMPTY, sets[1] ?? EMPTY);
  const half = sets.length >> 1;
  return unionOfTwo(union(...sets.slice(0, half)), union(...sets.slice(half)));
}

/** Sets mostly repeat each other, so whatever `b` does not add to is shared with `a`, not copied. */
function unionOfTwo(a: FieldSet, b: FieldSet): FieldSet {
  if (isEmpty(b) || a === b) return a;
  if (isEmpty(a)) return b;
  let grown: Map<Element, FieldSet> | undefined;
  b.children.forEach((child, element) => {
    const own = a.children.get(element) ?? EMPTY;
    const both = unionOfTwo(own, child);
    if (both !== own) (grown ??= new Map(a.children)).set(element, both);
  });
  const member = a.member || b.member;
  return !grown && member === a.member ? a : { member, children: grown ?? a.children };
}

export function intersection(a: FieldSet, b: FieldSet): FieldSet {
  return partOf(a, b, true);
}

export function difference(a: FieldSet, b: FieldSet): FieldSet {
  return partOf(a, b, false);
}

export function equal(a: FieldSet, b: FieldSet): boolean {
  if (a === b) return true;
  if (a.member !== b.member || a.children.size !== b.children.size) return false;
  for (const [element, child] of a.children)
    if (!equal(child, b.children.get(element) ?? EMPTY)) return false;
  return true;
}

/** The members of `a` that are in `b`, or those that are not. */
function partOf(a: FieldSet, b: FieldSet, isInB: boolean): FieldSet {
  if (isEmpty(b)) return isInB ? EMPTY : a;
  if (a === b) return isInB ? a : EMPTY;
  const member = a.member && b.member === isInB;
  let children: Map<Element, FieldSet> | undefined;
  a.children.forEach((child, element) => {
    const part = partOf(child, b.children.get(element) ?? EMPTY, isInB);
    if (!isEmpty(part)) (children ??= new Map()).set(element, part);
  });
  if (!children) return member ? LEAF : EMPTY;
  return { member, children };
}
