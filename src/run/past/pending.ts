import pMap from 'p-map';
import type { PastWrite } from '../../records/index.js';
import type { RunScope } from '../load/run-scope.js';
import type { Session } from '../session.js';
import { mayHaveWrittenIn, type RunEntry } from './catalog.js';
import { RECENT_RUNS, type PastRuns, type WrittenObject } from './runs.js';
import { verifyObject } from './verify-object.js';

/** The workloads that will roll at their next reconcile: by this machine's recent runs, and by anyone's in the scope. */
export async function pendingRollouts(
  session: Session,
  { config, namespaces }: RunScope,
): Promise<WrittenObject[]> {
  const runs = session.runs(config);
  const entries = (await runs.catalog.entries()).filter(
    (entry) => entry.path !== undefined || !namespaces || mayHaveWrittenIn(entry, namespaces),
  );
  return pendingWrites(session, runs, entries, ({ forecast }) => forecast?.rollout === true);
}

/** In the latest of these runs, the objects whose forecast the controller has yet to carry out. */
export async function pendingWrites(
  session: Session,
  runs: PastRuns,
  entries: RunEntry[],
  isWanted: (write: PastWrite) => boolean = () => true,
): Promise<WrittenObject[]> {
  const awaitsController = (write: PastWrite) =>
    isWanted(write) &&
    !write.forecast?.now &&
    write.forecast?.changes.some(({ bookkeeping }) => !bookkeeping);
  const handovers = entries.filter(
    ({ command, stored }) => command === 'migrate' && stored?.handsOver !== false,
  );
  const pending: WrittenObject[][] = [];
  for await (const journal of runs.each(handovers.slice(0, RECENT_RUNS))) {
    const objects = journal.objects.filter(
      ({ undone, history }) => !undone && history.some(awaitsController),
    );
    const results = await pMap(objects, (object) => verifyObject(session, object), {
      concurrency: session.connection.concurrency,
    });
    pending.push(objects.filter((_, index) => results[index]?.status === 'pending'));
  }
  return pending.flat();
}
