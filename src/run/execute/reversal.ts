import {
  changesBetween,
  except,
  findCulprits,
  maskAllocations,
  namePaths,
  progressOf,
  redactChanges,
  restartsPods,
  restoreValues,
  unforecastChanges,
  type Change,
  type DryRuns,
  type Loss,
  type Restoration,
} from '../../forecast/index.js';
import { startsWith, type Path } from '../../model/fieldset/path.js';
import { resolves } from '../../model/fieldset/resolve.js';
import {
  covers,
  EMPTY,
  has,
  leavesOf,
  overlaps,
  setOf,
  union,
  type FieldSet,
} from '../../model/fieldset/set.js';
import { LAST_APPLIED_PATH } from '../../model/object/last-applied.js';
import { isSecret, type KubeObject, type ManagedFieldsEntry } from '../../model/object/object.js';
import {
  DELETER,
  KEEPER,
  ownedFields,
  parseEntries,
  sameOwnership,
  type Entry,
} from '../../model/ownership/entry.js';
import {
  apartFromKept,
  ownersOfLastApplied,
  undoEntries,
  withLastAppliedGivenTo,
} from '../../model/ownership/undo.js';
import { isRemoved, relabel, type Versions } from '../../model/ownership/versions.js';
import { storeForecast, type Announcement, type Journal } from '../../records/index.js';
import { Obstacle, untilSettled } from '../attempts.js';
import {
  findRecorded,
  lastingEntries,
  promisedBy,
  type History,
  type RecordedWrite,
} from '../past/recorded.js';
import type { Reversal } from '../result.js';
import type { Session } from '../session.js';
import { withValues, writeFor, writeJournalled } from './write.js';

const MOST_DRY_RUNS = 48;

/** Reverses one write of the run in hand, with the values that it deleted. Resolves to those that could not be put back. */
export function rollBack(session: Session, journal: Journal, write: RecordedWrite): Promise<Change[]> {
  return untilSettled(async () => {
    const reversal = await planReversal(session, [write], write.forecast?.now ? 'forecast' : 'none');
    const forecast = reversal.forecast && storeForecast(reversal.forecast);
    await writeReversal(session, journal, reversal, write, { reverts: write.id, forecast });
    return reversal.pruned?.lost.filter(({ bookkeeping }) => !bookkeeping) ?? [];
  });
}

/**
 * Sends the reversal's write, if it has one. The server gives every value that it restores to fieldmend-kept. kubectl and
 * Argo CD take over whoever owns the last-applied annotation, and would then prune those values again. So a second
 * write gives that annotation to its earlier owners.
 */
export async function writeReversal(
  session: Session,
  journal: Journal,
  { write, lastAppliedOwners }: Reversal,
  original: RecordedWrite,
  more: Partial<Announcement>,
): Promise<void> {
  if (!write) return;
  const id = await writeJournalled(session, journal, write, original, more);
  if (!lastAppliedOwners) return;
  await untilSettled(async () => {
    const found = await findRecorded(session, original);
    if (found.gone) return;
    const current = parseEntries(found.live.metadata.managedFields);
    const entries = withLastAppliedGivenTo(lastAppliedOwners, current);
    if (sameOwnership(entries, current)) return;
    const second = await writeFor(session, found.type, found.live, entries, found.versions);
    await writeJournalled(session, journal, second, original, { sweeps: id });
  });
}

/** `restore` says which values to put back: none, those that were forecast to go, or every taken one that has gone. */
export async function planReversal(
  session: Session,
  history: History,
  restore: 'none' | 'forecast' | 'all',
): Promise<Reversal> {
  const found = await findRecorded(session, history[0]);
  const promised = promisedBy(history);
  if (found.gone) {
    const deleted = promised.changes.filter((change) => 'from' in change && !change.byManifest);
    return { ...found, pruned: { restored: [], lost: lossesOf(deleted, 'object-gone') } };
  }
  const { type, versions, live } = found;
  const current = parseEntries(live.metadata.managedFields);
  const lastAppliedOwners = ownersOfLastApplied(served(promised.before, live, versions));
  const entries = withLastAppliedGivenTo(
    lastAppliedOwners,
    earlierEntries(live, history, versions, restore !== 'none'),
  );
  const runs = session.dryRuns(type, live);
  const allFields = union(
    ...history.map(({ before, after }) => ownedFields(parseEntries([...before, ...after]))),
  );
  // These went with a deploy, which may have brought values that rule them out.
  const withDeploy =
    restore === 'forecast'
      ? []
      : [
          ...promised.leftToApply.filter(
            (change) => 'from' in change && progressOf(change, live) !== 'pending',
          ),
          ...unforecastChanges(live, promised),
        ];
  const claimed = ownedFields(
    current.filter((entry) => entry.manager !== DELETER && isNewer(entry, history)),
  );
  const inside = restore === 'none' ? EMPTY : await claimedInsideAtomics(runs, promised.changes, claimed);

  const recorded = withDeploy.filter((change) => 'from' in change);
  const gone = [...promised.changes, ...recorded];
  if (recorded.length > 0) gone.sort((a, b) => (a.index ?? 0) - (b.index ?? 0));
  const restoring = (changes: Change[]) => restoreValues(live, changes, union(claimed, inside), allFields);
  async function ownershipAlone(outcome: Reversal['pruned']): Promise<Reversal> {
    if (sameOwnership(entries, current)) return { pruned: outcome };
    return { pruned: outcome, write: await writeFor(session, type, live, entries, versions) };
  }
  const all = restoring(gone);
  all.lost.push(...lossesOf(except(withDeploy, recorded), isSecret(live) ? 'secret' : 'unrecorded'));
  if (restore === 'none' || all.object === live) return ownershipAlone(all);

  const defaults = gone.filter((change) => !('from' in change));
  const pruned = await acceptedPartOf(all, (changes) => restoring([...changes, ...defaults]).object, runs);
  const tried = await runs.content(pruned.object);
  const result = tried.outcome === 'accepted' ? tried.object : pruned.object;
  const unforecast = setOf(pruned.restored.filter((change) => change.unforecast).map(({ path }) => path));
  const changes = changesBetween(live, result, allFields).map((change) =>
    overlaps(unforecast, change.path) ? { ...change, unforecast: true as const } : change,
  );
  // The server drops a value without a word where a newer one leaves it no meaning.
  const dropped = pruned.restored.filter(({ path, from }) => from !== null && !resolves(result, path));
  const outcome = {
    restored: except(pruned.restored, dropped),
    lost: [...pruned.lost, ...lossesOf(dropped, 'ruled-out')],
  };
  if (changes.length === 0) return ownershipAlone(outcome);

  const write = await writeFor(session, type, live, entries, versions);
  const checked = tried.outcome === 'accepted' ? 'server' : 'local';
  return {
    pruned: outcome,
    ...(changes.some(({ path }) => startsWith(path, LAST_APPLIED_PATH)) && { lastAppliedOwners }),
    write: withValues(write, live, { sent: pruned.object, result }, changes, KEEPER),
    forecast: { checked, rollout: restartsPods(live, result), changes: redactChanges(live, changes) },
  };
}

/** What a deploy has brought since can rule out an old value, which must not keep the others from coming back. */
async function acceptedPartOf(
  all: Restoration,
  restore: (changes: Change[]) => KubeObject,
  runs: DryRuns,
): Promise<Restoration> {
  async function objection(object: KubeObject): Promise<string | undefined> {
    const answer = await runs.content(object);
    if (answer.outcome !== 'accepted') return answer.outcome === 'refused' ? answer.message : undefined;
    return maskAllocations(answer.object, object, runs.live) === answer.object
      ? undefined
      : 'it would draw a new node port or address';
  }
  const problem = await objection(all.object);
  if (problem === undefined) return all;

  const paths = all.restored.map(({ path }) => path);
  const at = (some: Path[]) => all.restored.filter(({ path }) => some.includes(path));
  const isAccepted = async (some: Path[]) => (await objection(restore(at(some)))) === undefined;
  const refused = at((await findCulprits(paths, isAccepted, MOST_DRY_RUNS)) ?? paths);
  const restored = except(all.restored, refused);
  if (restored.some(({ bookkeeping }) => !bookkeeping))
    return { object: restore(restored), restored, lost: [...all.lost, ...lossesOf(refused, 'ruled-out')] };
  throw new Obstacle(
    `the server refuses the old values (${namePaths(refused.map(({ path }) => path))}): ${problem}`,
    'Run undo without --restore-values to restore ownership alone.',
  );
}

const lossesOf = (changes: Change[], why: Loss['why']): Loss[] =>
  changes.map((change) => ({ ...change, why }));

/** An entry at a version that the CRD has lost would break every apply again. */
function served(entries: Entry[], live: KubeObject, versions: Versions): Entry[] {
  return relabel(entries, live.apiVersion, (entry) => isRemoved(entry.apiVersion, versions));
}

/** Whoever owns an atomic map owns its keys. In an entry it looks like a mere `{}`, so the server is asked. */
async function claimedInsideAtomics(runs: DryRuns, changes: Change[], claimed: FieldSet): Promise<FieldSet> {
  const insideLeaves = (set: FieldSet, paths: Path[]) => {
    const leaves = setOf(leavesOf(set));
    return paths.filter((path) => covers(leaves, path.slice(0, -1)));
  };
  const suspects = insideLeaves(
    claimed,
    changes.filter((change) => 'to' in change).map(({ path }) => path),
  );
  return suspects.length > 0 ? setOf(insideLeaves((await runs.allFields()) ?? claimed, suspects)) : EMPTY;
}

/** `keepsKept`: given back to a stale manager, a kept value could be pruned by the controller's own takeover. */
function earlierEntries(live: KubeObject, history: History, versions: Versions, keepsKept: boolean): Entry[] {
  const lasting = (managedFields?: ManagedFieldsEntry[]) =>
    served(lastingEntries(managedFields), live, versions);
  return history.reduceRight((entries, { before, after, valueless, forecast }) => {
    const neverHadValue = setOf(valueless);
    const rewrite = {
      before: lasting(before),
      after: lasting(after),
      deleted: forecast?.now && forecast.changes.length > 0,
    };
    return undoEntries(
      entries,
      keepsKept ? apartFromKept(rewrite) : rewrite,
      (path) => resolves(live, path) || has(neverHadValue, path),
    );
  }, lasting(live.metadata.managedFields));
}

/** Whether the entry is anything but a stale one that an earlier undo gave its fields back to. */
function isNewer(entry: Entry, [{ before, target }]: History): boolean {
  const earlier = before.find(
    ({ manager, operation }) => manager === entry.manager && operation === entry.operation,
  );
  return (
    earlier === undefined ||
    earlier.time !== entry.time ||
    (entry.manager === target && entry.operation === 'Apply')
  );
}
