import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { messageOf, UsageError } from '../../errors.js';
import { configReadBy, progressOf } from '../../forecast/index.js';
import { hasCode } from '../../kube/index.js';
import { nameOfObject } from '../../model/object/names.js';
import type { KubeObject } from '../../model/object/object.js';
import { runIdOf, type PastWrite } from '../../records/index.js';
import type { RunScope } from '../load/run-scope.js';
import { mayHaveWrittenIn, type RunEntry } from '../past/catalog.js';
import { isAlive } from '../past/liveness.js';
import { findRecorded, promisedBy, type RecordedWrite } from '../past/recorded.js';
import { describeRun } from '../past/run-name.js';
import { PastRuns, RECENT_RUNS, type PastJournal, type WrittenObject } from '../past/runs.js';
import type { ObjectResult } from '../result.js';
import type { Session } from '../session.js';
import type { Ui } from '../ui.js';
import { isConfigDeletion, isReadBy, type Deletion } from './put-back.js';

/** A deletion that has happened, and whose health check has not ended. */
export interface OpenCheck {
  write: PastWrite;
  result: ObjectResult;
  live: KubeObject;
  /** Whether the object is in the scope of the run in hand, and not only in its `--journal`. */
  isInScope: boolean;
}

/** Another run that has health checks open. */
export interface UnfinishedRun {
  journal: PastJournal;
  checks: OpenCheck[];
  /** What it deleted from ConfigMaps and Secrets, which is put back with a workload that reads it. */
  configDeletions: Omit<Deletion, 'journal'>[];
}

export interface Unfinished {
  /** Their checks are for the run in hand to finish. */
  dead: UnfinishedRun[];
  /** They are still watching objects in its scope. */
  alive: UnfinishedRun[];
}

/** The runs that have health checks open in the scope, or in the journal at `ownPath`. */
export async function findUnfinished(
  session: Session,
  runScope: RunScope,
  ownPath: string | undefined,
  ui: Pick<Ui, 'tell'>,
): Promise<Unfinished> {
  const runs = session.runs(runScope.config);
  const own = await entryAt(runs, ownPath);
  const others = (await entriesWithChecks(runs, runScope.namespaces)).filter(({ id }) => id !== own?.id);
  const unfinished: Unfinished = { dead: [], alive: [] };
  for await (const listed of runs.each(own ? [own, ...others] : others)) {
    const isOwn = listed.entry === own;
    const found = await checksIn(session, listed, runScope, isOwn);
    if (found.checks.length === 0) continue;
    const name = describeRun(listed.run);
    const isAtWork = await isAlive(runs.catalog, listed.entry, (seconds) =>
      ui.tell(`Run ${name} has a health check open. Waiting up to ${seconds}s for a sign that it is alive.`),
    );
    if (isAtWork && isOwn) {
      throw new UsageError(
        `Run ${name} is still writing to the journal ${ownPath ?? ''}.`,
        'Wait for it to end. Nothing was written.',
      );
    }
    // It may have ended its checks by itself in the meantime.
    const current = isAtWork
      ? found
      : await checksIn(session, await runs.open(listed.entry), runScope, isOwn);
    if (current.checks.length > 0) unfinished[isAtWork ? 'alive' : 'dead'].push(current);
  }
  return unfinished;
}

/** The run that is checking the health of this object right now, if there is one besides `ownId`. */
export async function findWatcher(
  session: Session,
  storeNamespace: string,
  object: Pick<RecordedWrite, 'uid' | 'namespace'>,
  ownId: string,
): Promise<PastJournal | undefined> {
  // The session's own list of runs is from before the other one began.
  const runs = new PastRuns(session, storeNamespace);
  const entries = (await entriesWithChecks(runs, [object.namespace ?? ''])).filter(({ id }) => id !== ownId);
  for await (const journal of runs.each(entries)) {
    const write = journal.writes.findLast(({ uid, watched }) => watched && uid === object.uid);
    if (write && (await liveIfDeleted(session, write))) return journal;
  }
  return undefined;
}

/** The values that are put back if the check fails, by the object that they are put back into. */
export function restoredOnFailure({ write, result, live }: OpenCheck, { configDeletions }: UnfinishedRun) {
  const read = configDeletions.filter((deletion) => isReadBy(deletion.write, write, configReadBy(live)));
  return [{ write, result }, ...read];
}

/** The cluster's list says which runs have a check open. Of the others, only the latest few are read. */
async function entriesWithChecks(
  { catalog }: PastRuns,
  namespaces: string[] | undefined,
): Promise<RunEntry[]> {
  const entries = (await catalog.entries()).filter(({ command }) => command === 'migrate');
  const stored = entries.filter(
    (entry) => entry.stored?.watching && (!namespaces || mayHaveWrittenIn(entry, namespaces)),
  );
  const onlyInFiles = entries.filter(({ stored, path }) => !stored && existsSync(path ?? ''));
  return [...stored, ...onlyInFiles.slice(0, RECENT_RUNS)];
}

/** A file that is no journal of this cluster is refused when the run opens it for writing. */
async function entryAt({ catalog }: PastRuns, path: string | undefined): Promise<RunEntry | undefined> {
  if (path === undefined || !existsSync(path) || !statSync(path).isFile()) return undefined;
  const { readJournal } = await import('../../records/journal/read.js');
  const { header } = await readJournal(path).catch(() => ({ header: undefined }));
  return header && catalog.entryOfFile(resolve(path), runIdOf(header), header);
}

async function checksIn(
  session: Session,
  journal: PastJournal,
  runScope: RunScope,
  isOwn: boolean,
): Promise<UnfinishedRun> {
  const standing = journal.objects.filter(({ undone }) => !undone);
  const checks: OpenCheck[] = [];
  for (const { history, result } of standing) {
    const write = history.findLast(({ watched }) => watched);
    const live = write && (await liveIfDeleted(session, write));
    if (!write || !live) continue;
    const isInScope = await runScope.covers(live);
    if (isInScope || isOwn) checks.push({ write, result, live, isInScope });
  }
  const deletionsIn = ({ history, result }: WrittenObject) =>
    history.filter(isConfigDeletion).map((write) => ({ write, result }));
  return { journal, checks, configDeletions: standing.flatMap(deletionsIn) };
}

/** The object, unless the write was never sent or its values have been put back by hand. */
async function liveIfDeleted(session: Session, write: PastWrite): Promise<KubeObject | undefined> {
  const found = await findRecorded(session, write).catch((error: unknown) => {
    // A user who is confined to other namespaces has no part in this check.
    if (!hasCode(error, 403))
      session.warnings.add(
        `The open health check of ${nameOfObject(write)} was passed over: ${messageOf(error)}.`,
      );
    return undefined;
  });
  if (!found || found.gone) return undefined;
  const isDeleted = promisedBy([write]).changes.some(
    (change) => !change.bookkeeping && progressOf(change, found.live) === 'done',
  );
  return isDeleted ? found.live : undefined;
}
