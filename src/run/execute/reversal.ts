import {
  changesBetween,
  maskAllocations,
  redactChanges,
  restartsPods,
  restoreValues,
  type Change,
  type DryRuns,
  type Forecast,
  type Restoration,
} from '../../forecast/index.js';
import { fingerprintOf, readObject, ServerDryRuns, type ResourceType, type Write } from '../../kube/index.js';
import type { Path } from '../../model/fieldset/path.js';
import { resolves } from '../../model/fieldset/resolve.js';
import { covers, EMPTY, has, leavesOf, setOf, union, type FieldSet } from '../../model/fieldset/set.js';
import { jsonPatch } from '../../model/json/patch.js';
import { refOf, type KubeObject } from '../../model/object/object.js';
import { ownedFields, parseEntries, sameOwnership, type Entry } from '../../model/ownership/entry.js';
import { undoEntries } from '../../model/ownership/undo.js';
import { isRemoved, relabel, type Versions } from '../../model/ownership/versions.js';
import { loadForecast, type Intent } from '../../records/index.js';
import { writeFor } from '../assess/prepare.js';
import { Obstacle } from '../attempts.js';
import type { Session } from '../session.js';

/** One object's writes, oldest first. */
export type History = [Recorded, ...Recorded[]];
type Recorded = Omit<Intent, 'type' | 'id' | 'time'>;

export type Found =
  | { gone: 'deleted' | 'recreated' }
  | { gone?: undefined; type: ResourceType; versions: Versions; live: KubeObject };

export interface Reversal {
  gone?: 'deleted' | 'recreated';
  /** Absent if there is nothing to reverse. */
  write?: Write;
  /** With restored values, what they change. */
  forecast?: Forecast;
  /** The values that have been pruned as forecast, and that could or could not be put back. */
  pruned?: Pick<Restoration, 'restored' | 'lost'>;
}

/** Reads the object that a journal names, at the version its paths are meant in. */
export async function findRecorded(session: Session, record: Recorded): Promise<Found> {
  const type = session.typeOf(record);
  const versions = await session.versions.complete(type);
  const apiVersion = versions.served.includes(record.apiVersion) ? record.apiVersion : versions.main;
  const live = await readObject(session.cluster, type, { ...record, apiVersion });
  if (!live) return { gone: 'deleted' };
  return live.metadata.uid === record.uid ? { type, versions, live } : { gone: 'recreated' };
}

export function forecastChanges(history: History): Change[] {
  return history.flatMap(({ forecast }) => (forecast ? loadForecast(forecast).changes : []));
}

export async function planReversal(
  session: Session,
  history: History,
  withValues: boolean,
): Promise<Reversal> {
  const found = await findRecorded(session, history[0]);
  if (found.gone) return found;
  const { type, versions, live } = found;
  const current = parseEntries(live.metadata.managedFields);
  const entries = earlierEntries(live, current, history, versions);
  const runs = new ServerDryRuns(session.cluster, type, live);
  const forecast = forecastChanges(history);
  const claimed = ownedFields(current.filter((entry) => isNewer(entry, history)));
  const inside = withValues ? await claimedInsideAtomics(runs, forecast, claimed) : EMPTY;
  const pruned = restoreValues(live, forecast, union(claimed, inside));

  async function ownershipAlone(outcome: Reversal['pruned']): Promise<Reversal> {
    if (sameOwnership(entries, current)) return { pruned: outcome };
    return { pruned: outcome, write: await writeFor(session, type, live, entries, versions) };
  }
  if (!withValues || pruned.object === live) return ownershipAlone(pruned);

  const trial = await runs.content(pruned.object);
  const hint = 'Run undo without --restore-values to restore ownership alone.';
  if (trial.outcome === 'refused')
    throw new Obstacle(`the server refuses the old values: ${trial.message}`, hint);
  const result = trial.outcome === 'accepted' ? trial.object : pruned.object;
  if (maskAllocations(result, pruned.object, live) !== result)
    throw new Obstacle('the old values would make the server draw a new node port or address', hint);
  const shape = union(
    ...history.map(({ before, after }) => ownedFields(parseEntries([...before, ...after]))),
  );
  const changes = changesBetween(live, result, shape);
  // The server drops a value without a word where a newer one leaves it no meaning.
  const dropped = pruned.restored.filter(({ path, from }) => from !== null && !resolves(result, path));
  const restored = pruned.restored.filter((change) => !dropped.includes(change));
  const outcome = { restored, lost: [...pruned.lost, ...dropped] };
  if (changes.length === 0) return ownershipAlone(outcome);

  // The values are spelled for the version that they were read at, so the write goes through that one.
  const write: Write = {
    ...(await writeFor(session, type, live, entries, versions)),
    ref: refOf(live),
    fingerprint: fingerprintOf(result),
    values: { patch: jsonPatch(live, pruned.object), paths: changes.map(({ path }) => path) },
  };
  const checked = trial.outcome === 'accepted' ? 'server' : 'local';
  return {
    pruned: outcome,
    write,
    forecast: { checked, rollout: restartsPods(live, result), changes: redactChanges(live, changes) },
  };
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
  return suspects.length > 0 ? setOf(insideLeaves((await runs.shape()) ?? claimed, suspects)) : EMPTY;
}

function earlierEntries(live: KubeObject, current: Entry[], history: History, versions: Versions): Entry[] {
  // An entry at a version that the CRD has lost would break every apply again.
  const served = (entries: Entry[]) =>
    relabel(entries, live.apiVersion, (entry) => isRemoved(entry.apiVersion, versions));
  return history.reduceRight((entries, { before, after, valueless }) => {
    const neverHadValue = setOf(valueless);
    const rewrite = { before: served(parseEntries(before)), after: served(parseEntries(after)) };
    return undoEntries(entries, rewrite, (path) => resolves(live, path) || has(neverHadValue, path));
  }, served(current));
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
