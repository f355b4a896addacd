import { existsSync } from 'node:fs';
import { UsageError } from '../../errors.js';
import { describeCluster, journalFolder, RUN_ID, runIdOf, type ClusterStamp } from '../../records/index.js';
import { readJournal } from '../../records/journal/read.js';
import type { RunCatalog, RunEntry } from './catalog.js';

const RUNS_LISTED = 10;

/** Finds a run that the user has named. */
export type Finder = (catalog: RunCatalog) => Promise<RunEntry>;

/** A name is that of a journal's file, if there is such a file. */
export const isRunId = (name: string): boolean => RUN_ID.test(name) && !existsSync(name);

/** `name` is a journal's file, or a run's id. A bad file is refused before any request. */
export async function finderFor(name: string): Promise<Finder> {
  if (isRunId(name)) return (catalog) => runWithId(catalog, name);
  const { header } = await readJournal(name);
  return (catalog) => catalog.entryOfFile(name, runIdOf(header), header);
}

async function runWithId(catalog: RunCatalog, id: string): Promise<RunEntry> {
  const entry = (await catalog.entries()).find((each) => each.id === id);
  if (entry) return entry;
  throw new UsageError(
    `There is no run ${id} on this machine or in namespace "${catalog.store.namespace}", and no file of that name.`,
    catalog.unlisted ??
      '`fieldmend history` lists the runs. If the run had a config file with journals.namespace, pass it with --config.',
  );
}

/** The refusal to guess a run on a machine that has made none. It lists the cluster's. */
export async function noOwnRun(catalog: RunCatalog, stamp: ClusterStamp): Promise<UsageError> {
  const problem = `${journalFolder()} has no journal for ${describeCluster(stamp)}.`;
  const stored = (await catalog.entries())
    .flatMap((entry) => entry.stored ?? [])
    .filter(({ command }) => command === 'migrate');
  if (stored.length === 0) {
    const advice = 'Give the id or the journal that the run printed, or choose its cluster with --context.';
    return new UsageError(problem, catalog.unlisted === undefined ? advice : `${advice} ${catalog.unlisted}`);
  }
  const error = new UsageError(
    problem,
    "Name one of the cluster's runs by its id. `fieldmend history` says more about them.",
  );
  error.choices = stored
    .slice(0, RUNS_LISTED)
    .map(({ id, started, user = '-', scope = '-' }) =>
      [id, started.replace(/\.\d+/, ''), user, scope].join('  '),
    );
  return error;
}
