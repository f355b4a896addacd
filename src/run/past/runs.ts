import { readFile } from 'node:fs/promises';
import { pMapIterable } from 'p-map';
import { messageOf, UsageError } from '../../errors.js';
import { traceIn } from '../../kube/index.js';
import { groupBy } from '../../model/group.js';
import { getOrAdd } from '../../model/memo.js';
import { objectKey, type ManagedFieldsEntry, type ObjectMeta } from '../../model/object/object.js';
import { parseEntries } from '../../model/ownership/entry.js';
import {
  indexJournal,
  shortUid,
  wasNeverSent,
  writesIn,
  type Header,
  type IntentRecord,
  type PastWrite,
  type Writes,
} from '../../records/index.js';
import type { ObjectResult } from '../result.js';
import { mayHaveWrittenIn, RunCatalog, type ClusterAccess, type RunEntry } from './catalog.js';
import { runNameOf, type RunName } from './run-name.js';

/** One object's writes in one run, oldest first. */
export interface WrittenObject {
  run: RunName;
  history: [PastWrite, ...PastWrite[]];
  /** Its result, which only needs its status. */
  result: ObjectResult;
  undone: boolean;
  /** The run itself took the write back. */
  wasPutBack?: true;
}

export interface PastJournal extends Writes {
  entry: RunEntry;
  header: Header;
  run: RunName;
  torn: boolean;
  /** The objects with a write that stands. */
  objects: WrittenObject[];
  /** The objects whose last write the run took back. */
  putBack: WrittenObject[];
}

/** The runs that handed anything over in one namespace. */
interface Handovers {
  /** Those whose summary lists their objects, by `shortUid`. */
  byObject: Map<string, { entry: RunEntry }[]>;
  /** The latest of the others. */
  unlisted: RunEntry[];
}

/** How many earlier runs are searched for what they have left pending. */
export const RECENT_RUNS = 20;
const PARALLEL_READS = 4;

/** What this cluster's runs have written, by the journals on this machine and in the cluster. */
export class PastRuns {
  readonly catalog: RunCatalog;
  private readonly undoWrites = new Map<RunEntry, Promise<PastWrite[]>>();
  private readonly indexes = new Map<RunEntry, Promise<ReturnType<typeof indexJournal> | undefined>>();
  private readonly handovers = new Map<string, Handovers>();

  constructor(
    private readonly session: ClusterAccess,
    namespace: string,
  ) {
    this.catalog = new RunCatalog(session, { cluster: session.cluster, namespace });
  }

  /** Rejects with a `UsageError` if the journal cannot be read. */
  async open(entry: RunEntry): Promise<PastJournal> {
    const { header, records, torn, journal, storedIn } = await this.catalog.read(entry);
    const [{ command }, { context }] = [header, this.session.cluster];
    const run = runNameOf(header, { context, journal, storedIn });
    const { writes: announced, rolledBack } = writesIn(records);
    const writes = command === 'migrate' ? await this.withoutUnsent(entry, announced) : announced;
    const undos = groupBy(command === 'migrate' ? await this.undosNear(writes) : [], ({ uid }) => uid);

    const objectOf = (history: WrittenObject['history']): WrittenObject => {
      const { apiVersion, kind, namespace, name, target, uid } = history[0];
      const identity = { context, apiVersion, kind, namespace, name, target };
      return {
        run,
        history,
        undone: undos.get(uid)?.some((undo) => reverses(undo, history.at(-1) ?? history[0])) ?? false,
        result: { ...identity, status: 'clean' },
      };
    };
    const keyOf = (write: PastWrite) => `${objectKey(write)} ${write.uid}`;
    const histories = groupBy(writes, keyOf) as Map<string, WrittenObject['history']>;
    const lastRollbacks = [...new Map(rolledBack.map((write) => [keyOf(write), write])).values()];
    const putBack = lastRollbacks
      .filter((write) => write.id > (histories.get(keyOf(write))?.at(-1)?.id ?? 0))
      .map((write): WrittenObject => ({ ...objectOf([write]), wasPutBack: true }));
    const objects = [...histories.values()].map(objectOf);
    return { entry, header, run, torn, writes, rolledBack, objects, putBack };
  }

  /** The journals, in order. One that cannot be read is a warning, or is added to `problems`. */
  async *each(entries: RunEntry[], problems?: Set<string>): AsyncGenerator<PastJournal> {
    const open = (entry: RunEntry) => this.orWarning(this.open(entry), problems);
    for await (const journal of pMapIterable(entries, open, { concurrency: PARALLEL_READS }))
      if (journal) yield journal;
  }

  /** The writes to an object by the runs that handed anything over. Reads only the journals that may have one. */
  async handoversOf({ uid = '', namespace = '' }: ObjectMeta): Promise<IntentRecord[]> {
    const all = await this.catalog.entries();
    const handovers = getOrAdd(this.handovers, namespace, () => handoversIn(namespace, all));
    const listed = (handovers.byObject.get(shortUid(uid)) ?? []).map(({ entry }) => entry);
    const entries = [...listed, ...handovers.unlisted].sort((a, b) => b.started.localeCompare(a.started));
    const found = await Promise.all(entries.map(async (entry) => (await this.indexOf(entry))?.(uid) ?? []));
    return found.flat();
  }

  private indexOf(entry: RunEntry): Promise<ReturnType<typeof indexJournal> | undefined> {
    const read = async () => {
      const file = entry.path === undefined ? undefined : await readFile(entry.path).catch(() => undefined);
      const bytes = file ?? (await this.orWarning(this.catalog.readCopy(entry)))?.bytes;
      return bytes && indexJournal(bytes);
    };
    return getOrAdd(this.indexes, entry, read);
  }

  /** What has been undone in the namespaces of these writes. */
  private async undosNear(writes: PastWrite[]): Promise<PastWrite[]> {
    const read = async (entry: RunEntry) => {
      const { records = [] } = (await this.orWarning(this.catalog.read(entry))) ?? {};
      return writesIn(records).writes.filter(({ outcome }) => outcome === 'written');
    };
    const undos = (await this.entriesNear(writes, 'undo')).map((entry) =>
      getOrAdd(this.undoWrites, entry, () => read(entry)),
    );
    return (await Promise.all(undos)).flat();
  }

  /**
   * A run that was killed has announced writes that it never sent. If a later run has made them since, undoing the
   * killed run must not reverse them. What that later run found in each object tells.
   */
  private async withoutUnsent(entry: RunEntry, writes: PastWrite[]): Promise<PastWrite[]> {
    const unsure = writes.filter(({ outcome }) => outcome === 'unknown');
    if (unsure.length === 0) return writes;
    const later = (await this.entriesNear(unsure, 'migrate')).filter(
      ({ id, started }) => id !== entry.id && started > entry.started,
    );
    const unsent = new Set<PastWrite>();
    for (const other of later.slice(-RECENT_RUNS)) {
      const intentsOf = await this.indexOf(other);
      for (const write of unsure)
        if (wasNeverSent(write, (await intentsOf?.(write.uid))?.[0])) unsent.add(write);
    }
    return writes.filter((write) => !unsent.has(write));
  }

  /** The runs of that command which may have written in the namespaces of these writes. */
  async entriesNear(writes: PastWrite[], command: Header['command']): Promise<RunEntry[]> {
    const namespaces = [...new Set(writes.map(({ namespace = '' }) => namespace))];
    const entries = await this.catalog.entries();
    return entries.filter((entry) => entry.command === command && mayHaveWrittenIn(entry, namespaces));
  }

  private orWarning<T>(reading: Promise<T>, problems = this.session.warnings): Promise<T | undefined> {
    return reading.catch((error: unknown) => {
      if (!(error instanceof UsageError)) throw error;
      problems.add(messageOf(error));
      return undefined;
    });
  }
}

function handoversIn(namespace: string, all: RunEntry[]): Handovers {
  const entries = all
    .filter(({ command, stored }) => command === 'migrate' && stored?.handsOver !== false)
    .filter((entry) => mayHaveWrittenIn(entry, [namespace]));
  const listed = entries.flatMap((entry) =>
    (entry.stored?.objects ?? []).map((object) => ({ object, entry })),
  );
  return {
    byObject: groupBy(listed, ({ object }) => object),
    unlisted: entries.filter(({ stored }) => !stored?.objects).slice(0, RECENT_RUNS),
  };
}

/** Whether a write of an undo reverses a write of a migration. */
export function reverses(undo: PastWrite, write: PastWrite): boolean {
  if (undo.uid !== write.uid) return false;
  if (undo.undoes !== undefined) return undo.undoes === write.time;
  // The first release did not record which write it reverses, so its entries have to tell.
  if (undo.time < write.time) return false;
  const traceAt = (entries: ManagedFieldsEntry[]) =>
    traceIn(parseEntries(entries), parseEntries(write.before), parseEntries(write.after));
  return (
    traceAt(undo.before) === 'present' && (traceAt(undo.after) !== 'present' || undo.forecast !== undefined)
  );
}
