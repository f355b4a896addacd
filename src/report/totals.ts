import { stringifyJson } from '../model/json/text.js';
import type { ChangeReport, FieldReport, ObjectReport } from './model.js';

/** Whether taking the field lets the controller delete it, or reset it to its default. */
export function isPruned(field: FieldReport): boolean {
  if (field.action !== 'take' || field.heldBy !== undefined || field.bookkeeping) return false;
  return field.class !== 'shared' && field.class !== 'blocked';
}

/** `prune` is a part of `take`. */
export type FieldCounts = Record<FieldReport['action'] | 'prune', number>;

export function countFields(fields: readonly FieldReport[]): FieldCounts {
  const counts = { take: 0, prune: 0, keep: 0, leave: 0 };
  for (const field of fields) {
    counts[field.action]++;
    if (isPruned(field)) counts.prune++;
  }
  return counts;
}

/** Whether the run writes the object, or would if it were not a preview. */
export function isWritten({ status, deferred }: ObjectReport): boolean {
  return !deferred && ['fixable', 'migrated', 'restorable', 'restored'].includes(status);
}

/** The forecast without its bookkeeping. */
export function changesOf({ forecast }: ObjectReport): ChangeReport[] {
  return forecast?.changes.filter((change) => !change.bookkeeping) ?? [];
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

/** One thing that several objects have in common. */
export interface Shared<Item> {
  item: Item;
  objects: ObjectReport[];
}

/** Each distinct item with the objects that have it, the commonest first. */
export function collect<Item>(
  objects: readonly ObjectReport[],
  itemsOf: (object: ObjectReport) => readonly Item[],
  keyOf: (item: Item, object: ObjectReport) => unknown = (item) => item,
): Shared<Item>[] {
  const found = new Map<unknown, Shared<Item>>();
  for (const object of objects) {
    for (const item of itemsOf(object)) {
      const key = keyOf(item, object);
      const shared = found.get(key);
      if (!shared) found.set(key, { item, objects: [object] });
      else if (shared.objects.at(-1) !== object) shared.objects.push(object);
    }
  }
  return [...found.values()].sort((a, b) => b.objects.length - a.objects.length);
}

/** How many (item, object) pairs there are. */
export function occurrences(groups: readonly Shared<unknown>[]): number {
  return groups.reduce((sum, { objects }) => sum + objects.length, 0);
}

/** Identical changes, grouped. An object left for a later run changes nothing. */
export function groupChanges(objects: readonly ObjectReport[]): Shared<ChangeReport>[] {
  return collect(objects.filter(isWritten), changesOf, ({ path, from, to }) =>
    stringifyJson({ path, from, to }),
  );
}

/** What a scan has in place of changes: the paths that would be deleted or reset. */
export function groupPruned(objects: readonly ObjectReport[]): Shared<FieldReport>[] {
  return collect(
    objects.filter(isWritten),
    ({ fields }) => fields.filter(isPruned),
    ({ path }) => path,
  );
}

/** Fields that have one cause, by path. */
export interface FieldGroup {
  why: string;
  paths: Shared<FieldReport>[];
}

export function groupFields(
  objects: readonly ObjectReport[],
  action: FieldReport['action'],
  whyOf: (field: FieldReport) => string,
): FieldGroup[] {
  const paths = collect(
    objects,
    ({ fields }) => fields.filter((field) => field.action === action),
    (field) => `${whyOf(field)} ${field.path}`,
  );
  return [...groupBy(paths, ({ item }) => whyOf(item))].map(([why, paths]) => ({ why, paths }));
}

export const fieldsIn = (groups: FieldGroup[]) => occurrences(groups.flatMap(({ paths }) => paths));

export type ForecastTotals = ReturnType<typeof forecastTotals>;

export function forecastTotals(objects: readonly ObjectReport[]) {
  const written = objects.filter(isWritten);
  const changes = written.flatMap(changesOf);
  const deleted = changes.filter(({ to }) => to === undefined).length;
  const added = changes.filter(({ from }) => from === undefined).length;
  return {
    written,
    changing: written.filter((object) => changesOf(object).length > 0),
    rolling: written.filter(({ forecast }) => forecast?.rollout),
    unchecked: written.filter(({ forecast }) => forecast?.checked === 'local'),
    deleted,
    changed: changes.length - deleted - added,
    added,
  };
}
