import { fieldName, isItem, parseElement, type Path } from '../model/fieldset/path.js';
import { childAt, positionsOf, resolve, resolves } from '../model/fieldset/resolve.js';
import {
  difference,
  EMPTY,
  filter,
  has,
  hasWithin,
  leavesOf,
  overlaps,
  setOf,
  union,
  type FieldSet,
} from '../model/fieldset/set.js';
import { isObject, jsonEqual, type Json, type JsonObject } from '../model/json/value.js';
import { isBookkeeping } from '../model/object/bookkeeping.js';
import { contentOf, isSecret, TEMPLATE_GENERATION, type KubeObject } from '../model/object/object.js';
import { entriesById, entryId, ownedFields, parseEntries, type Entry } from '../model/ownership/entry.js';
import type { Rewrite } from '../model/ownership/undo.js';
import { isDeclarable } from '../model/ownership/unowned.js';
import type { Change } from './changes.js';

/** The paths that a rewrite has moved to or from any owner. */
export function movedBy({ before, after }: Rewrite): FieldSet {
  const beyond = (entries: Entry[], others: Entry[]) => {
    const twins = entriesById(others);
    return entries.map((entry) => difference(entry.fields, twins.get(entryId(entry))?.fields ?? EMPTY));
  };
  return union(...beyond(after, before), ...beyond(before, after));
}

/** The part of the object that a rewrite takes, for the journal. Never a Secret's. */
export function takenValues(live: KubeObject, rewrite: Rewrite): JsonObject | undefined {
  if (isSecret(live)) return undefined;
  const taken = filter(movedBy(rewrite), (path) => isDeclarable(path) && !isBookkeeping(path, live.metadata));
  return onlyPaths(contentOf(live), taken) as JsonObject;
}

/** A list item keeps its keys, so that the same paths lead into the copy. */
function onlyPaths(value: Json, { member, children }: FieldSet): Json {
  if (member && children.size === 0) return value;
  const fields: [string, Json][] = [];
  const items = new Map<Json, Json>();
  children.forEach((subset, element) => {
    const child = childAt(value, element);
    if (child === undefined) return;
    const [step, part] = [parseElement(element), onlyPaths(child, subset)];
    if (step.type === 'field') fields.push([step.name, part]);
    else items.set(child, step.type === 'keys' && isObject(part) ? { ...step.keys, ...part } : part);
  });
  return Array.isArray(value) ? value.flatMap((item) => items.get(item) ?? []) : Object.fromEntries(fields);
}

/** Taken values that have gone, or fallen back to a default, although no forecast said so. `from` is absent where it was not recorded. */
export function unforecastChanges(
  live: KubeObject,
  promised: Rewrite & { changes: Change[]; besides: Change[]; valueless: Path[]; values?: JsonObject },
): Change[] {
  const { changes, besides, valueless, values } = promised;
  const [foreseen, absent] = [setOf([...changes, ...besides].map(({ path }) => path)), setOf(valueless)];
  const owned = ownedFields(parseEntries(live.metadata.managedFields));
  const hasFallenBack = (path: Path) => {
    const [was, is] = [resolve(values, path), resolve(live, path)];
    return was !== undefined && !jsonEqual(was, is) && !overlaps(leavesOnly, path) && !hasWithin(owned, path);
  };
  const leavesOnly = setOf(leavesOf(owned).filter((path) => !isObject(resolve(live, path))));
  const lost = leavesOf(movedBy(promised)).filter(
    (path) =>
      isDeclarable(path) &&
      !overlaps(foreseen, path) &&
      !has(absent, path) &&
      // The server counts a DaemonSet's templates in an annotation.
      fieldName(path.at(-1)) !== TEMPLATE_GENERATION &&
      !isBookkeeping(path, live.metadata) &&
      (!resolves(live, path) || hasFallenBack(path)),
  );
  const itemOrLeaf = (path: Path) => {
    const depth = path.findIndex(
      (element, index) => isItem(element) && !resolves(live, path.slice(0, index + 1)),
    );
    return depth < 0 ? path : path.slice(0, depth + 1);
  };
  return leavesOf(setOf(lost.map(itemOrLeaf))).map((path) => {
    const [from, to, list] = [resolve(values, path), resolve(live, path), resolve(values, path.slice(0, -1))];
    const index =
      Array.isArray(list) && from !== undefined ? positionsOf(list, path.at(-1) ?? '')[0] : undefined;
    return {
      path,
      ...(from !== undefined && { from }),
      ...(to !== undefined && { to }),
      index,
      unforecast: true,
    };
  });
}
