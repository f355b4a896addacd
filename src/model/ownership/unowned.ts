import { field, fieldName, type Element, type Path } from '../fieldset/path.js';
import { itemMatcher, itemNamer } from '../fieldset/resolve.js';
import { isEmptyCollection, isObject, type Json } from '../json/value.js';

/** What a field set and an owner tree have in common. */
export interface Trie {
  readonly children?: ReadonlyMap<Element, Trie>;
}

const OWNABLE_METADATA = new Set(['labels', 'annotations', 'finalizers', 'ownerReferences'].map(field));

/** Identity, status and the metadata that the server sets are nobody's to declare. */
export function isDeclarable([top, second]: Path): boolean {
  const name = fieldName(top);
  if (name === 'metadata') return second === undefined || OWNABLE_METADATA.has(second);
  return name !== 'apiVersion' && name !== 'kind' && name !== 'status';
}

/** The topmost parts of `value` that `owned` says nothing about. What it owns as a leaf is owned whole. */
export function unownedParts(value: Json | undefined, owned: Trie, top: Path = []): Path[] {
  const found: Path[] = [];
  const path = [...top];

  function visitPart(element: Element, part: Json | undefined, known: ReadonlyMap<Element, Trie>): void {
    const child = known.get(element);
    path.push(element);
    if (child) visit(part, child);
    else if (part !== null && !isEmptyCollection(part)) found.push([...path]);
    path.pop();
  }

  function visit(parent: Json | undefined, { children }: Trie): void {
    if (!children?.size) return;
    if (isObject(parent)) for (const name in parent) visitPart(field(name), parent[name], children);
    if (!Array.isArray(parent)) return;
    const nameOf = itemNamer(children.keys());
    if (!nameOf) return;
    for (const [index, item] of parent.entries()) {
      const name = nameOf(item, index);
      // A manifest may leave out a key that has a default.
      const known = children.has(name)
        ? name
        : [...children.keys()].find((key) => itemMatcher(key)(item, index));
      visitPart(known ?? name, item, children);
    }
  }

  visit(value, owned);
  return found;
}

export const isOutsideMetadata = (path: Path): boolean => path[0] !== field('metadata');
