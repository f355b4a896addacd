import { existsSync } from 'node:fs';
import { UsageError } from '../../errors.js';
import { findType, hasCode, isRequestError, type Cluster, type Discovery } from '../../kube/index.js';
import {
  describeCluster,
  isSameCluster,
  localRuns,
  mergeRecords,
  writesIn,
  type ClusterStamp,
  type Header,
  type JournalStore,
  type LocalRun,
} from '../../records/index.js';
import type { StoredCopy, StoredRun } from '../../records/journal/cluster/read.js';
import type { JournalLines } from '../../records/journal/read.js';
import type { RunName } from './run-name.js';

/** What reading past runs takes of a session. */
export interface ClusterAccess {
  cluster: Cluster;
  discovery: Discovery;
  warnings: Set<string>;
  stamp(): Promise<ClusterStamp>;
}

/** Where a run's journal is to be found: in a file, in the cluster, or in both. */
export interface RunEntry {
  /** Absent for a file that is too damaged to tell. */
  id?: string;
  command: Header['command'];
  started: string;
  path?: string;
  stored?: StoredRun;
  /** The user asked for the file, which then has the last word on what the run wrote. */
  goesByFile?: boolean;
}

/** A journal's lines, with where they were found. */
export type FoundLines = JournalLines & Pick<RunName, 'journal' | 'storedIn'>;

// Checking journals takes a library that is slow to load, and that most commands do not need.
const fileReader = () => import('../../records/journal/read.js');
const clusterReader = () => import('../../records/journal/cluster/read.js');

/** Lists a cluster's runs without reading their journals, and reads one on request. Each list is made once. */
export class RunCatalog {
  /** Why the cluster's runs could not be listed, once that has been tried. */
  unlisted?: string;
  private localList?: Promise<LocalRun[]>;
  private entryList?: Promise<RunEntry[]>;

  constructor(
    private readonly session: ClusterAccess,
    readonly store: JournalStore,
  ) {}

  /** Every run, latest first. One that is both on this machine and in the cluster counts once. */
  entries(): Promise<RunEntry[]> {
    return (this.entryList ??= this.listEntries());
  }

  /** The migrations that were run on this machine, latest first. */
  async ownMigrations(): Promise<RunEntry[]> {
    const byPath = new Map((await this.entries()).map((entry) => [entry.path, entry]));
    return (await this.local())
      .filter(({ command }) => command === 'migrate')
      .flatMap(({ path }) => byPath.get(path) ?? [])
      .map((entry) => ({ ...entry, goesByFile: true }));
  }

  /** The entry of a journal that the user has named, which need not be in any list. */
  async entryOfFile(path: string, id: string, { command, created }: Header): Promise<RunEntry> {
    const listed = (await this.entries()).find((entry) => entry.id === id);
    return { id, command, started: created, ...listed, path, goesByFile: true };
  }

  /**
   * The run's lines, from its file and its copy together. A fault in one of the two is only a warning if the other
   * will do. It does not for a file that the user asked for and that is there but damaged.
   */
  async read(entry: RunEntry): Promise<FoundLines> {
    const { path, stored, goesByFile = false } = entry;
    const [file, copy] = await Promise.all([
      path === undefined ? undefined : orFault(this.readFile(path, entry)),
      stored && orFault(this.parseCopy(entry)),
    ]);
    const storedIn = this.store.namespace;
    if (file instanceof UsageError) {
      if (!copy || copy instanceof UsageError) throw file;
      if (goesByFile) {
        const advice = `The cluster has an intact copy: name the run ${entry.id ?? ''} instead. Nothing was written.`;
        throw new UsageError(file.message, advice);
      }
      this.session.warnings.add(`${file.message} The cluster's copy is used instead.`);
      return { ...copy, storedIn };
    }
    if (copy instanceof UsageError) {
      if (!file) throw copy;
      this.session.warnings.add(`${copy.message} Its file is used instead.`);
      return { ...file, journal: path };
    }
    if (file && copy) {
      const records = mergeRecords(file.records, copy.records, { withNewWrites: !goesByFile });
      if (goesByFile) this.warnOfWritesBeyond(records, copy, entry);
      return { ...file, records, journal: path, storedIn };
    }
    if (file) return { ...file, journal: path };
    if (copy) return { ...copy, storedIn };
    throw new UsageError(
      `The journal of run ${entry.id ?? ''} was ${path ?? `in namespace "${storedIn}"`}, which is gone.`,
      'Name the run or the journal to use. `fieldmend history` lists them.',
    );
  }

  /** The cluster's copy as it is now. Undefined if there is none. */
  async readCopy({ stored }: RunEntry): Promise<StoredCopy | undefined> {
    return stored && (await clusterReader()).readStoredCopy(this.store, stored.id);
  }

  /** Lists the cluster's runs afresh. Rejects as `Cluster.request` does. */
  async listStored(): Promise<StoredRun[]> {
    const secrets = findType(this.session.discovery, '', 'Secret');
    return secrets ? (await clusterReader()).listStoredRuns(this.store, secrets) : [];
  }

  /** The file may have lost its last lines, or another machine may have continued the run. */
  private warnOfWritesBeyond(
    records: JournalLines['records'],
    copy: JournalLines,
    { id = '', path = '' }: RunEntry,
  ): void {
    const known = new Set(records.filter(({ type }) => type === 'intent').map((record) => record.id));
    const beyond = writesIn(copy.records).writes.filter(
      (write) => write.outcome === 'written' && !known.has(write.id),
    );
    if (beyond.length === 0) return;
    this.session.warnings.add(
      `${path} lacks ${beyond.length} of the writes that the cluster's copy has. To include them, name the run ${id} instead.`,
    );
  }

  private local(): Promise<LocalRun[]> {
    return (this.localList ??= localRuns(() => this.session.stamp()));
  }

  private async listEntries(): Promise<RunEntry[]> {
    const [local, stored] = await Promise.all([
      this.local(),
      this.listStored().catch((error: unknown) => this.noteUnlisted(error)),
    ]);
    const byId = new Map(stored.map((run) => [run.id, run]));
    // A journal that was copied and then continued has two files. The later one has all that the earlier has.
    const files = [...new Map(local.toReversed().map((run) => [run.id ?? run.path, run])).values()];
    const onThisMachine = new Set(files.map(({ id }) => id));
    const entries: RunEntry[] = [
      ...files.map((run) => ({ ...run, stored: byId.get(run.id ?? '') })),
      ...stored
        .filter(({ id }) => !onThisMachine.has(id))
        .map((run) => ({ id: run.id, command: run.command, started: run.started, stored: run })),
    ];
    return entries.sort((a, b) => b.started.localeCompare(a.started));
  }

  /** Many users may not list Secrets there, so that is worth a warning only where the runs were asked for. */
  private noteUnlisted(error: unknown): StoredRun[] {
    if (!isRequestError(error)) throw error;
    const cause = hasCode(error, 403) ? 'you may not list Secrets there' : error.message;
    this.unlisted = `The journals in namespace "${this.store.namespace}" were not read: ${cause}. Only this machine's runs are known.`;
    if (!hasCode(error, 403)) this.session.warnings.add(this.unlisted);
    return [];
  }

  /** Undefined if the file has been removed. */
  private async readFile(path: string, { id }: RunEntry): Promise<JournalLines | undefined> {
    if (id !== undefined && !existsSync(path)) return undefined;
    const lines = await (await fileReader()).readJournal(path);
    await this.requireCluster(lines.header, path);
    return lines;
  }

  private async parseCopy(entry: RunEntry): Promise<JournalLines | undefined> {
    const copy = await this.readCopy(entry);
    if (!copy) return undefined;
    const { nameOfCopy, parseStoredCopy } = await clusterReader();
    const lines = parseStoredCopy(this.store, copy);
    // One cluster can have several addresses, so only two uids can show that a copy was brought here from another.
    const stamps = [lines.header.cluster, await this.session.stamp()];
    if (stamps.every(({ id, server }) => id !== server))
      await this.requireCluster(lines.header, nameOfCopy(this.store, copy.run.id));
    return lines;
  }

  private async requireCluster({ cluster }: Header, name: string): Promise<void> {
    const stamp = await this.session.stamp();
    if (isSameCluster(cluster, stamp)) return;
    throw new UsageError(
      `The journal ${name} was written for another cluster: ${describeCluster(cluster)}, not ${describeCluster(stamp)}.`,
      'Choose that cluster with --context. Nothing was written.',
    );
  }
}

/** Only the cluster's copy tells this without being read. */
export function mayHaveWrittenIn({ stored }: RunEntry, namespaces: readonly string[]): boolean {
  return stored?.namespaces?.some((namespace) => namespaces.includes(namespace)) ?? true;
}

function orFault<T>(reading: Promise<T>): Promise<T | UsageError> {
  return reading.catch((error: unknown) => {
    if (error instanceof UsageError) return error;
    throw error;
  });
}
