import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { messageOf, UsageError } from '../../errors.js';
import { describeCluster, isSameCluster } from '../stored.js';
import { ClusterCopy } from './cluster/copy.js';
import type { JournalStore } from './cluster/layout.js';
import { whyUnwritable } from './cluster/secrets.js';
import { flagOf, JournalFile, unwritableAdvice, type ExistingFile } from './file.js';
import { newJournalPath } from './folder.js';
import { JOURNAL_FORMAT, keyOfRecord, newRunId, runIdOf, type Header, type JournalRecord } from './format.js';
import { Journal } from './journal.js';
import type { JournalLines } from './read.js';

/**
 * A process that continues a journal numbers its writes from the next multiple of this. It may see only the file or
 * only the cluster's copy, and the other one can have a few more ids.
 */
const ID_BLOCK = 1_000_000;

/** What a journal is put together from. */
interface Sources {
  header: Header;
  file?: JournalFile;
  /** What the file holds already. */
  inFile: JournalRecord[];
  /** Whether the cluster may have a copy already. */
  isContinued: boolean;
  started: string;
}

/** A journal for a new run. If `path` is a journal of the same command and cluster, that is continued. */
export async function openJournal(
  run: Pick<Header, 'command' | 'cluster' | 'user' | 'scope' | 'invokedAs'>,
  path: string | undefined,
  store: JournalStore,
): Promise<Journal> {
  const created = new Date().toISOString();
  const { command, cluster, user, scope, invokedAs } = run;
  const fresh: Header = {
    format: JOURNAL_FORMAT,
    version: 1,
    command,
    created,
    cluster,
    id: newRunId(),
    user,
    scope,
    invokedAs,
  };
  const location = path === undefined ? newJournalPath(fresh) : resolve(path);
  const existing = await readToContinue(location, fresh);
  const header = existing?.header ?? fresh;
  const file = new JournalFile(location, header, existing, path !== undefined);
  const inFile = existing?.records ?? [];
  return assemble({ header, file, inFile, isContinued: existing !== undefined, started: created }, store);
}

/**
 * An earlier run's journal, to finish its health checks in. It keeps its place among the runs.
 * `path` is its file, if this machine has it.
 */
export async function reopenJournal(
  run: { header: Header; started: string; path?: string },
  store: JournalStore,
): Promise<Journal> {
  const { header, started, path } = run;
  const existing = path === undefined ? undefined : await readToContinue(path, header);
  const file =
    path !== undefined && existing ? new JournalFile(path, existing.header, existing, false) : undefined;
  return assemble({ header, file, inFile: existing?.records ?? [], isContinued: true, started }, store);
}

async function assemble(
  { header, file, inFile, isContinued, started }: Sources,
  store: JournalStore,
): Promise<Journal> {
  const withoutCopy = (cause: string) =>
    new Journal(header, store, file, undefined, lastIdFor(inFile), [
      `This run's journal is kept only on this machine, and not in namespace "${store.namespace}": ${cause}. Nobody else can verify or undo the run without the file.`,
    ]);
  const obstacle = await whyUnwritable(store, header);
  if (obstacle !== undefined) return withoutCopy(obstacle);
  if (!isContinued) return new Journal(header, store, file, new ClusterCopy(store, header, started), 0);

  const { parseStoredCopy, readStoredCopy } = await import('./cluster/read.js');
  let existing;
  try {
    const stored = await readStoredCopy(store, runIdOf(header));
    existing = stored && { ...stored, records: parseStoredCopy(store, stored).records };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return withoutCopy(`its copy there cannot be continued. ${error.message.replace(/\.$/, '')}`);
  }
  const copy = new ClusterCopy(store, header, started, existing);
  const inCopy = existing?.records ?? [];
  const copied = new Set(inCopy.map(keyOfRecord));
  for (const record of inFile) if (!copied.has(keyOfRecord(record))) copy.add(record);
  return new Journal(header, store, file, copy, lastIdFor([...inFile, ...inCopy]));
}

function lastIdFor(records: JournalRecord[]): number {
  const highest = records.reduce((most, { id }) => Math.max(most, id), 0);
  return Math.ceil(highest / ID_BLOCK) * ID_BLOCK;
}

/** Undefined if there is nothing at `path` yet. Refuses any file but a journal of the same command and cluster. */
async function readToContinue(
  path: string,
  { command, cluster }: Header,
): Promise<(JournalLines & ExistingFile) | undefined> {
  const flag = flagOf(command);
  const found = await stat(path).catch(() => undefined);
  if (found && !found.isFile()) {
    throw new UsageError(
      `Cannot write the journal ${path}: it is not a regular file.`,
      `Nothing was written. ${unwritableAdvice(command)}`,
    );
  }
  if (!found || found.size === 0) return undefined;
  const { readJournal } = await import('./read.js');
  const lines = await readJournal(path).catch((error: unknown) => {
    throw new UsageError(
      `${flag} names a file that cannot be continued. ${messageOf(error)}`,
      'Give it a new path.',
    );
  });
  const { header } = lines;
  if (header.command !== command || !isSameCluster(header.cluster, cluster)) {
    const other = `a run of ${header.command} on ${describeCluster(header.cluster)}`;
    throw new UsageError(`The journal ${path} belongs to ${other}.`, `Give ${flag} a new path.`);
  }
  return { ...lines, size: found.size };
}
