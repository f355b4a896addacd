import { hash } from 'node:crypto';
import { progressOf, type Change } from '../../forecast/index.js';
import { fieldPath, type Path } from '../../model/fieldset/path.js';
import {
  difference,
  EMPTY,
  filter,
  intersection,
  isEmpty,
  overlaps,
  setOf,
} from '../../model/fieldset/set.js';
import type { PatchOperation } from '../../model/json/patch.js';
import { stringifyJson } from '../../model/json/text.js';
import { jsonEqual } from '../../model/json/value.js';
import {
  contentOf,
  TEMPLATE_GENERATION,
  type KubeObject,
  type ManagedFieldsEntry,
  type ObjectRef,
} from '../../model/object/object.js';
import {
  entriesById,
  entryId,
  parseEntries,
  sameOwnership,
  type Entry,
} from '../../model/ownership/entry.js';
import { isBuiltIn } from '../../model/ownership/versions.js';
import { apiVersionOf, type ResourceType } from '../discovery/discovery.js';

/** A change of one object's managedFields, and what must be true once it is made. */
export interface Write {
  type: ResourceType;
  /** At the version to write through. */
  ref: ObjectRef;
  uid: string;
  resourceVersion: string;
  before: ManagedFieldsEntry[];
  after: ManagedFieldsEntry[];
  /** Of the content that the object must have afterwards. Never stored: it may be a Secret's. */
  fingerprint: string;
  /** Content to change in the same write. The server gives whatever that sets to `manager`. */
  values?: {
    patch: PatchOperation[];
    manager: string;
    /** What the patch sets or removes. The server may put some of it back, as it does a Service's node port. */
    patched: Path[];
    /** What comes out different. */
    changes: Change[];
  };
}

export function fingerprintOf(object: KubeObject): string {
  // An item of a list is given its type last, where the server writes it first.
  const { apiVersion, kind, ...rest } = contentOf(object);
  return hash('sha256', stringifyJson([apiVersion, kind, rest]), 'base64');
}

export type Flaw = 'wiped' | 'entries' | 'content';

/** What is wrong with the server's answer to the write, if anything. `content`: the entries are as intended. */
export function flawIn(answer: KubeObject, write: Write): Flaw | undefined {
  if (isWiped(answer, write)) return 'wiped';
  const { managedFields } = answer.metadata;
  const owners = (entries?: ManagedFieldsEntry[]) => checkable(parseEntries(entries), write);
  const isAsSent =
    jsonEqual(managedFields, write.after) || sameOwnership(owners(managedFields), owners(write.after));
  if (!isAsSent) return 'entries';
  return fingerprintOf(answer) === write.fingerprint ? undefined : 'content';
}

export function describeFlaw(flaw: Flaw, answer: KubeObject, write: Write): string {
  if (flaw === 'wiped')
    return 'the server wiped every entry, as it does when a conversion webhook is down or the object no longer fits its schema';
  if (fingerprintOf(answer) !== write.fingerprint)
    return "the object's content changed too, most likely by a mutating webhook";
  const merged = answer.metadata.managedFields?.some((entry) => entry.manager === 'ancient-changes');
  return `the server did not keep the entries as sent${merged ? '; it merges Update entries beyond ten' : ''}`;
}

export function isWiped(object: KubeObject, write: Write): boolean {
  return !object.metadata.managedFields?.length && write.after.length > 0;
}

/** What the entries of an object that was read back say of the write, even if others have written since. */
export function traceOf(object: KubeObject, write: Write): Trace {
  if (write.values?.changes.every((change) => progressOf(change, object) !== 'done')) return 'absent';
  const entries = (raw?: ManagedFieldsEntry[]) => checkable(parseEntries(raw), write);
  return traceIn(entries(object.metadata.managedFields), entries(write.before), entries(write.after));
}

/** `unclear`: some of the rewrite is missing, but its owner has written since and may have taken it back. */
export type Trace = 'present' | 'absent' | 'unclear';

/** Whether the rewrite from `before` to `after` shows in the `current` entries. */
export function traceIn(current: Entry[], before: Entry[], after: Entry[]): Trace {
  const [now, intended] = [entriesById(current), entriesById(after)];
  const fieldsIn = (entries: Map<string, Entry>, entry: Entry) =>
    entries.get(entryId(entry))?.fields ?? EMPTY;
  const losses = before
    .map((entry) => ({ entry, lost: difference(entry.fields, fieldsIn(intended, entry)) }))
    .filter(({ lost }) => !isEmpty(lost));
  if (losses.length === 0)
    return after.every((entry) => isEmpty(difference(entry.fields, fieldsIn(now, entry))))
      ? 'present'
      : 'unclear';
  const holdouts = losses.filter(({ entry, lost }) => !isEmpty(intersection(lost, fieldsIn(now, entry))));
  if (holdouts.length === 0) return 'present';
  return holdouts.some(({ entry }) => now.get(entryId(entry))?.time === entry.time) ? 'absent' : 'unclear';
}

/** Leaves out what the server decides: entries at a removed built-in version, and who owns what the write patches. */
function checkable(entries: Entry[], { type, ref, values }: Write): Entry[] {
  const served = type.versions.map((version) => apiVersionOf(type, version));
  const lasting = isBuiltIn(ref.apiVersion)
    ? entries.filter((entry) => served.includes(entry.apiVersion))
    : entries;
  if (!values) return lasting;
  // A DaemonSet's counter is pruned like any default, but comes back too late to keep its owner.
  const counter = fieldPath('metadata', 'annotations', TEMPLATE_GENERATION);
  const patched = setOf([counter, ...values.patched, ...values.changes.map(({ path }) => path)]);
  return lasting
    .filter((entry) => entry.manager !== values.manager)
    .map((entry) => ({ ...entry, fields: filter(entry.fields, (path) => !overlaps(patched, path)) }));
}
