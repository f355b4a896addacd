import { parseFieldsV1, printFieldsV1 } from '../fieldset/fields-v1.js';
import { equal, isEmpty, union, type FieldSet } from '../fieldset/set.js';
import { lastMemoized, memoized } from '../memo.js';
import type { KubeObject, ManagedFieldsEntry } from '../object/object.js';

/** Who an entry belongs to. */
export interface Identity {
  manager: string;
  operation: string;
  apiVersion: string;
  subresource?: string;
}

export interface Entry extends Identity {
  time?: string;
  fields: FieldSet;
}

export function identityOf(raw: ManagedFieldsEntry): Identity {
  const { manager = '', operation = 'Update', apiVersion = '', subresource } = raw;
  return subresource ? { manager, operation, apiVersion, subresource } : { manager, operation, apiVersion };
}

/** Equal for entries that the server takes for one owner. An applier stays one owner across versions. */
export function entryId({ manager, operation, apiVersion, subresource }: Identity): string {
  return `${operation} ${subresource ?? ''} ${operation === 'Apply' ? '' : apiVersion} ${manager}`;
}

export function isMainApply({ operation, subresource }: Identity): boolean {
  return operation === 'Apply' && !subresource;
}

export function isApplyOf(entry: Identity, manager: string | undefined): boolean {
  return entry.manager === manager && isMainApply(entry);
}

export const parseEntries = lastMemoized(
  (managedFields: readonly ManagedFieldsEntry[] | undefined): Entry[] =>
    (managedFields ?? []).map((raw) =>
      Object.assign(identityOf(raw), { time: raw.time, fields: parseFieldsV1(raw.fieldsV1) }),
    ),
);

export function printEntries(entries: readonly Entry[]): ManagedFieldsEntry[] {
  return entries.map((entry) => ({
    ...identityOf(entry),
    ...(entry.time && { time: entry.time }),
    fieldsType: 'FieldsV1',
    fieldsV1: printFieldsV1(entry.fields),
  }));
}

export function entriesById(entries: readonly Entry[]): Map<string, Entry> {
  return new Map(entries.map((entry) => [entryId(entry), entry]));
}

/** Merges entries of one identity, of which the server would keep only the last, and drops empty ones. */
export function normalize(entries: readonly Entry[]): Entry[] {
  const merged = new Map<string, Entry>();
  for (const entry of entries) {
    const twin = merged.get(entryId(entry));
    merged.set(entryId(entry), twin ? { ...twin, fields: union(twin.fields, entry.fields) } : entry);
  }
  return [...merged.values()].filter((entry) => !isEmpty(entry.fields));
}

export function ownedFields(entries: readonly Entry[]): FieldSet {
  return union(...entries.map((entry) => entry.fields));
}

/** Whether the same owners hold the same paths. Order, times and spelling do not count. */
export function sameOwnership(a: readonly Entry[], b: readonly Entry[]): boolean {
  const others = entriesById(normalize(b));
  const entries = normalize(a);
  return (
    entries.length === others.size &&
    entries.every((entry) => {
      const other = others.get(entryId(entry));
      return other?.apiVersion === entry.apiVersion && equal(other.fields, entry.fields);
    })
  );
}

/** Holds the fields that were kept. */
export const KEEPER = 'fieldmend-kept';

/** Holds fields for a cause that can pass, so every forecast judges them afresh. */
export const HOLDER = 'fieldmend-held';

/** Makes the deletions of `--now`. Its entry is dropped right afterwards. */
export const DELETER = 'fieldmend-now';

/** Owns the keep marks that a printed command sets, while an object moves between deployers. */
export const MOVER = 'fieldmend-move';

/** Whether the entry is the manager's own, on the object itself. */
export function isUpdateOf({ manager, operation, subresource }: Identity, name: string | undefined): boolean {
  return manager === name && operation === 'Update' && !subresource;
}

/** When the latest of the entries last changed a value, in seconds. An applier that never has gives no time. */
export function lastWrite(entries: readonly { time?: string }[]): number | undefined {
  let latest: number | undefined;
  for (const { time } of entries) if (time) latest = Math.max(latest ?? 0, parseTime(time));
  return latest;
}

const parseTime = memoized((time: string) => Date.parse(time) / 1000);
export const secondsOf = (time: string | undefined): number | undefined =>
  time ? parseTime(time) : undefined;

/** When the object was created, in seconds. */
export function createdAt({ metadata }: KubeObject): number | undefined {
  return secondsOf(metadata.creationTimestamp);
}

/** Whether the entry has not changed a value since the object was created. The server stamps it just before the object. */
export function isFromCreation(entry: { time?: string }, object: KubeObject): boolean {
  const seconds = (createdAt(object) ?? NaN) - (lastWrite([entry]) ?? NaN);
  return seconds === 0 || seconds === 1;
}

/** False unless both times are known. */
export function isLater(a: number | undefined, b: number | undefined): boolean {
  return a !== undefined && b !== undefined && a > b;
}

/** The object's entry of this manager, operation and subresource. */
export function entryOf({ metadata }: KubeObject, identity: Identity): ManagedFieldsEntry | undefined {
  return metadata.managedFields?.find((each) => entryId(identityOf(each)) === entryId(identity));
}
