import { readRecords } from '../../deployers/index.js';
import { pendingDeletions } from '../../forecast/index.js';
import { readObject, type ResourceType } from '../../kube/index.js';
import type { FieldSet } from '../../model/fieldset/set.js';
import { refOf, type KubeObject, type ObjectRef } from '../../model/object/object.js';
import { isApplyOf, parseEntries } from '../../model/ownership/entry.js';
import { carriesOver, type Versions } from '../../model/ownership/versions.js';
import { goalVersion, workingVersion, type Subject } from '../../plan/index.js';
import { loadForecast } from '../../records/index.js';
import { ObjectGone } from '../attempts.js';
import type { Session } from '../session.js';
import { subjectOf, type Instructions, type LoadedSubject } from './subject.js';

/** Reads one object whole, at the version that its deployer applies, and gathers all that is known about it. */
export async function load(
  session: Session,
  type: ResourceType,
  ref: ObjectRef,
  instructions: Instructions,
  listed?: KubeObject,
): Promise<LoadedSubject & { versions: Versions }> {
  const [versions, apps] = await Promise.all([session.versions.complete(type), session.apps()]);
  const first =
    listed ??
    (await readAt(
      session,
      type,
      ref,
      versions.served.includes(ref.apiVersion) ? ref.apiVersion : versions.main,
    ));
  const [pending] = await Promise.all([
    pendingOn(session, first),
    readRecords(first, instructions.policy, apps),
  ]);
  const known = { whole: true, versions, pending, context: session.cluster.context, apps };
  const subject = subjectOf(first, instructions, known);
  const live = await atWorkingVersion(session, type, subject, versions);
  return { ...(live === first ? subject : subjectOf(live, instructions, known)), versions };
}

async function pendingOn(session: Session, { metadata }: KubeObject): Promise<FieldSet | undefined> {
  const writes = await session.earlierWrites(metadata.uid ?? '');
  if (writes.length === 0) return undefined;
  const migrations = writes.map(({ target, after, forecast }) => ({
    target,
    after: parseEntries(after),
    changes: forecast ? loadForecast(forecast).changes : [],
  }));
  return pendingDeletions(parseEntries(metadata.managedFields), migrations);
}

async function atWorkingVersion(
  session: Session,
  type: ResourceType,
  { live, delivery: { target }, next, policy }: Subject,
  versions: Versions,
): Promise<KubeObject> {
  if (versions.served.length === 1) return live;
  const entries = parseEntries(live.metadata.managedFields);
  const at = async (version: string) =>
    version === live.apiVersion ? live : readAt(session, type, refOf(live), version);
  const working = workingVersion(entries, target, next, versions);
  if (goalVersion(working, policy, versions) === working) return at(working);
  // The target's own entry moves to the storage version too, if it means the same there.
  const newer = await at(versions.main);
  const applied = entries.filter((entry) => isApplyOf(entry, target));
  return applied.every((entry) => carriesOver(entry, newer)) ? newer : at(working);
}

export async function readAt(
  session: Session,
  type: ResourceType,
  ref: ObjectRef,
  apiVersion: string,
): Promise<KubeObject> {
  const object = await readObject(session.cluster, type, { ...ref, apiVersion });
  if (!object) throw new ObjectGone('it has been deleted', 'Nothing was written to it.');
  return object;
}
