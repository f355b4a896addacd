import { groupBy } from '../group.js';
import { getField, isObject, jsonEqual, type Json } from '../json/value.js';
import { memoized, weaklyMemoized } from '../memo.js';
import {
  fieldName,
  isItem,
  keyedItem,
  parseElement,
  valueItem,
  type Element,
  type Path,
  type Step,
} from './path.js';
import { EMPTY, union, type FieldSet } from './set.js';

const WORTH_INDEXING = 16;

/** The value at `path`. A null counts as absent, as it does to the server. */
export function resolve(root: Json | undefined, path: Path): Json | undefined {
  return resolveWithNull(root, path) ?? undefined;
}

/** For where a null means something else than no value. */
export function resolveWithNull(root: Json | undefined, path: Path): Json | undefined {
  return path.reduce(childAt, root);
}

export function resolves(root: Json | undefined, path: Path): boolean {
  return resolve(root, path) !== undefined;
}

/** The members of the set at which there is no value, parents first. */
export function unresolved(root: Json | undefined, set: FieldSet): Path[] {
  const found: Path[] = [];
  const path: Element[] = [];
  function visit(value: Json | undefined, { member, children }: FieldSet): void {
    if (member && (value ?? null) === null) found.push([...path]);
    children.forEach((subset, element) => {
      path.push(element);
      visit(childAt(value, element), subset);
      path.pop();
    });
  }
  visit(root, set);
  return found;
}

export function childAt(value: Json | undefined, element: Element): Json | undefined {
  const name = fieldName(element);
  if (name !== undefined) return getField(value, name);
  if (!Array.isArray(value)) return undefined;
  if (value.length < WORTH_INDEXING) return value.find(itemMatcher(element));
  return value[positionsOf(value, element)[0] ?? -1];
}

/** Where the items that `element` names stand, in order. There may be several: lists can hold duplicates. */
export function positionsOf(list: readonly Json[], element: Element): number[] {
  const matches = itemMatcher(element);
  return candidatesFor(list, parseElement(element)).filter((at) => matches(list[at] ?? null, at));
}

function candidatesFor(list: readonly Json[], step: Step): number[] {
  if (list.length < WORTH_INDEXING || step.type === 'field') return list.map((_, at) => at);
  if (step.type === 'index') return step.index < list.length ? [step.index] : [];
  if (step.type === 'value') return indexesOf(list)(undefined).get(valueItem(step.value)) ?? [];
  const [name = '', value = null] = Object.entries(step.keys)[0] ?? [];
  const index = indexesOf(list)(name);
  return [...(index.get(valueItem(value)) ?? []), ...(index.get(undefined) ?? [])].sort((a, b) => a - b);
}

/** A list's positions by one key of its items, or by the whole item. No list is ever changed in place. */
const indexesOf = weaklyMemoized((list: readonly Json[]) =>
  memoized((key: string | undefined) =>
    groupBy(list.keys(), (at) => {
      const value = key === undefined ? list[at] : keyOf(list[at] ?? null, key);
      return value === undefined ? undefined : valueItem(value);
    }),
  ),
);

/** A test for the list items that `element` names. */
export const itemMatcher = memoized((element: Element): ((item: Json, index: number) => boolean) => {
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
      return (item) => {
        let hasKey = false;
        for (const [name, value] of keys) {
          const key = keyOf(item, name);
          if (key !== undefined && !jsonEqual(key, value) && getField(item, name) !== value) return false;
          hasKey ||= key !== undefined;
        }
        return hasKey;
      };
    }
  }
});

/** What the set holds of each of the list's items, by position. */
export function itemSubsets(list: readonly Json[], set: FieldSet): FieldSet[] {
  const subsets = list.map(() => EMPTY);
  for (const [element, subset] of set.children) {
    for (const at of positionsOf(list, element)) subsets[at] = union(subsets[at] ?? EMPTY, subset);
  }
  return subsets;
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

/** A port's protocol is the one list key that built-in types default. The server reads an empty one as left out. */
function keyOf(item: Json, name: string): Json | undefined {
  const value = getField(item, name) ?? undefined;
  return name === 'protocol' && isObject(item) && (value ?? '') === '' ? 'TCP' : value;
}
