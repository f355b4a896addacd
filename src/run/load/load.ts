import type { Subject } from '../../compare/index.js';
import { goalVersion, mayDeleteNow, workingVersion, type SubjectWithPolicy } from '../../decide/index.js';
import { claimsTaken, pendingDeletions } from '../../forecast/index.js';
import { readObject, type ResourceType } from '../../kube/index.js';
import { refOf, type KubeObject, type ObjectRef } from '../../model/object/object.js';
import { isApplyOf, parseEntries } from '../../model/ownership/entry.js';
import { carriesOver, type Versions } from '../../model/ownership/versions.js';
import { loadForecast } from '../../records/index.js';
import { ObjectGone } from '../attempts.js';
import type { Session } from '../session.js';
import { recordsFor, subjectOf, type Instructions, type LoadedSubject } from './subject.js';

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
  const [past] = await Promise.all([
    factsFromJournals(session, first, instructions),
    recordsFor(first, instructions, apps),
  ]);
  const known = { whole: true, versions, ...past, context: session.cluster.context, apps };
  const subject = subjectOf(first, instructions, known);
  const live = await atWorkingVersion(session, type, subject, versions);
  return { ...(live === first ? subject : subjectOf(live, instructions, known)), versions };
}

async function factsFromJournals(
  session: Session,
  { metadata }: KubeObject,
  { policy, intent, namesAuthors }: Instructions,
): Promise<Pick<Subject, 'pending' | 'earlierClaims'>> {
  // Only an Apply entry can have deletions pending, and only `diff` and a run that deletes ask who changed a value.
  const hasApplier = metadata.managedFields?.some(({ operation }) => operation === 'Apply');
  if (!hasApplier && !namesAuthors && !mayDeleteNow(intent)) return {};
  const writes = await session.runs(policy.config).handoversOf(metadata);
  if (writes.length === 0) return {};

  const migrations = writes.map(({ target, before, after, forecast }) => ({
    target,
    before: parseEntries(before),
    after: parseEntries(after),
    changes: forecast ? loadForecast(forecast).changes : [],
  }));
  const current = parseEntries(metadata.managedFields);
  return { pending: pendingDeletions(current, migrations), earlierClaims: claimsTaken(current, migrations) };
}

async function atWorkingVersion(
  session: Session,
  type: ResourceType,
  { live, deployer: { manager }, next, policy }: SubjectWithPolicy,
  versions: Versions,
): Promise<KubeObject> {
  if (versions.served.length === 1) return live;
  const entries = parseEntries(live.metadata.managedFields);
  const at = async (version: string) =>
    version === live.apiVersion ? live : readAt(session, type, refOf(live), version);
  const working = workingVersion(entries, manager, next, versions);
  if (goalVersion(working, policy, versions) === working) return at(working);
  // The deployer's own entry moves to the storage version too, if it means the same there.
  const newer = await at(versions.main);
  const applied = entries.filter((entry) => isApplyOf(entry, manager));
  return applied.every((entry) => carriesOver(entry, newer)) ? newer : at(working);
}

export async function readAt(
  session: Session,
  type: ResourceType,
  ref: ObjectRef,
  apiVersion: string,
): Promise<KubeObject> {
  const object = await readObject(session.cluster, type, { ...ref, apiVersion });
  if (!object) throw new ObjectGone();
  return object;
}
