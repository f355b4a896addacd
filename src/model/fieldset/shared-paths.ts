import type { Element, Path } from './path.js';

/** A path that is the same array in every object which has it, so that work on it can be remembered. */
export interface SharedPath {
  readonly path: Path;
  next?: Map<Element, SharedPath>;
}

const CAPACITY = 50_000;
let root: SharedPath = { path: [] };
let size = 0;

export function sharedRoot(): SharedPath {
  if (size >= CAPACITY) [root, size] = [{ path: [] }, 0];
  return root;
}

export function sharedChild(parent: SharedPath, element: Element): SharedPath {
  let child = parent.next?.get(element);
  if (!child) {
    child = { path: [...parent.path, element] };
    (parent.next ??= new Map()).set(element, child);
    size += 1;
  }
  return child;
}

export function shared(path: Path): Path {
  return path.reduce(sharedChild, sharedRoot()).path;
}
