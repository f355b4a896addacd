import { getField, isObject, jsonEqual, type Json } from '../json/value.js';
import { fieldName, isItem, keyedItem, parseElement, valueItem, type Element, type Path } from './path.js';

/** The value at `path`. A null counts as absent, as it does to the server. */
export function resolve(root: Json | undefined, path: Path): Json | undefined {
  return path.reduce(childAt, root) ?? undefined;
}

export function resolves(root: Json | undefined, path: Path): boolean {
  return resolve(root, path) !== undefined;
}

export function childAt(value: Json | undefined, element: Element): Json | undefined {
  const name = fieldName(element);
  if (name !== undefined) return getField(value, name);
  return Array.isArray(value) ? value.find(itemMatcher(element)) : undefined;
}

/** A test for the list items that `element` names. There may be several: lists can hold duplicates. */
export function itemMatcher(element: Element): (item: Json, index: number) => boolean {
  const step = parseElement(element);
  switch (step.type) {
    case 'field':
      return () => false;
    case 'index':
      return (_, index) => index === step.index;
    case 'value':
      return (item) => jsonEqual(item, step.value);
    case 'keys': {
      const keys = Object.entries(step.keys);
      // A manifest may leave a key to its default, which only a CRD's schema knows; the other keys decide.
      return (item) =>
        keys.some(([name]) => keyOf(item, name) !== undefined) &&
        keys.every(([name, value]) => jsonEqual(keyOf(item, name) ?? value, value));
    }
  }
}

/** Names a list's items in the way its known items are named. Undefined for an atomic or unknown list. */
export function itemNamer(known: Iterable<Element>): ((item: Json, index: number) => Element) | undefined {
  const steps = [...known].filter(isItem).map(parseElement);
  if (steps.length === 0) return undefined;
  if (steps[0]?.type === 'value') return valueItem;
  if (steps[0]?.type === 'index') return (_, index) => `i:${index}`;
  const names = [...new Set(steps.flatMap((step) => (step.type === 'keys' ? Object.keys(step.keys) : [])))];
  return (item) => {
    const keys = names.flatMap((name) => {
      const value = keyOf(item, name);
      return value === undefined ? [] : [[name, value] as const];
    });
    return keyedItem(Object.fromEntries(keys));
  };
}

/** A port's protocol is the one list key that built-in types default. */
function keyOf(item: Json, name: string): Json | undefined {
  return getField(item, name) ?? (name === 'protocol' && isObject(item) ? 'TCP' : undefined);
}
