import { changesBetween, type Change } from '../../forecast/index.js';
import {
  ConflictError,
  fingerprintOf,
  writeOwnership,
  type ResourceType,
  type Write,
} from '../../kube/index.js';
import { jsonPatch } from '../../model/json/patch.js';
import { refOf, type KubeObject } from '../../model/object/object.js';
import { ownedFields, parseEntries, printEntries, type Entry } from '../../model/ownership/entry.js';
import type { Versions } from '../../model/ownership/versions.js';
import type { Announcement, Journal } from '../../records/index.js';
import type { CheckedPlan } from '../../repair/index.js';
import { readAt } from '../load/load.js';
import type { Session } from '../session.js';

/** The same write, which also changes the content. Values are spelled for the version that they were read at, so it goes through that one. */
export function withValues(
  write: Write,
  live: KubeObject,
  { sent, result }: CheckedPlan['content'],
  changes: Change[],
  manager: string,
): Write {
  const owned = ownedFields(parseEntries(live.metadata.managedFields));
  const patched = changesBetween(live, sent, owned).map(({ path }) => path);
  return {
    ...write,
    ref: refOf(live),
    fingerprint: fingerprintOf(result),
    values: { patch: jsonPatch(live, sent), manager, patched, changes },
  };
}

/** A write that gives the object these entries and changes nothing else. */
export async function writeFor(
  session: Session,
  type: ResourceType,
  live: KubeObject,
  after: Entry[],
  versions: Versions,
): Promise<Write> {
  // A write through a CRD version that is narrower than the stored one would silently drop fields.
  const stored =
    versions.defined && versions.main !== live.apiVersion
      ? await readAt(session, type, refOf(live), versions.main)
      : live;
  if (stored.metadata.resourceVersion !== live.metadata.resourceVersion) throw new ConflictError();
  const { uid = '', resourceVersion = '', managedFields: before = [] } = stored.metadata;
  return {
    type,
    ref: refOf(stored),
    uid,
    resourceVersion,
    before,
    after: printEntries(after),
    fingerprint: fingerprintOf(stored),
  };
}

/** Writes to an object that a journal already names, and journals that too. Resolves to the write's id. */
export async function writeJournalled(
  session: Session,
  journal: Journal,
  write: Write,
  { apiVersion, target, valueless }: Omit<Announcement, 'before'>,
  more: Partial<Announcement>,
): Promise<number> {
  const { id, record } = journal.announce({
    ...write.ref,
    apiVersion,
    uid: write.uid,
    target,
    before: write.before,
    valueless,
    ...more,
  });
  await writeOwnership(session.cluster, write, record);
  return id;
}
