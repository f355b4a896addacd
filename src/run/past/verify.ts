import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import type { ObjectResult } from '../result.js';
import type { Connection } from '../session.js';
import type { Output } from '../ui.js';
import { withPastRun, type Choosing, type PastRun } from './choose.js';
import { pendingWrites } from './pending.js';
import type { WrittenObject } from './runs.js';
import { verifyObject } from './verify-object.js';

const FIRST_POLL_MS = 500;
const SLOWEST_POLL_MS = 5000;

/** Checks each object of a run against its forecast, and for `waitMs` keeps checking those still pending. */
export function verify(
  connection: Connection,
  options: Choosing & { waitMs: number },
  output: Output,
): Promise<void> {
  return withPastRun('verify', connection, options, output, async (past) => {
    const [{ session, objects, results }, { progress }] = [past, output];
    const deadline = performance.now() + options.waitMs;
    let open = objects;
    for (let pause = FIRST_POLL_MS; open.length > 0; pause = Math.min(pause * 2, SLOWEST_POLL_MS)) {
      progress(`Checking ${open.length} of ${objects.length} objects`);
      const check = async (object: WrittenObject) => ({
        object,
        result: await verifyObject(session, object),
      });
      const checked = await pMap(open, check, { concurrency: connection.concurrency });

      const timeLeft = deadline - performance.now();
      const waitsOn = ({ result }: { result: ObjectResult }) => timeLeft > 0 && result.status === 'pending';
      for (const each of checked) if (!waitsOn(each)) results.add(each.result);
      open = checked.filter(waitsOn).map(({ object }) => object);
      if (open.length === 0) break;
      progress(`Waiting for the deployer: ${open.length} of ${objects.length} objects pending`);
      await sleep(Math.min(pause, timeLeft));
      open = await withChecksUpdated(past, open);
    }
    if (options.journal === undefined && !options.allRuns && options.only.length === 0) {
      const earlier = await earlierPendingRuns(past);
      if (earlier.length > 0)
        results.warn(
          `An earlier run is still pending: ${earlier.join(', ')}. \`fieldmend verify --all-runs\` checks every run.`,
        );
    }
  });
}

/** An open health check ends in the journal and not in the object, so its journal is read again. */
async function withChecksUpdated(
  { runs, journals }: PastRun,
  objects: WrittenObject[],
): Promise<WrittenObject[]> {
  const isOpen = ({ history }: WrittenObject) => history.some(({ watched }) => watched);
  const ids = new Set(objects.filter(isOpen).map(({ run }) => run.id));
  const updated = new Map<string, WrittenObject>();
  const keyOf = ({ run, history }: WrittenObject) => `${run.id} ${history[0].uid}`;
  for await (const journal of runs.each(
    journals.filter(({ run }) => ids.has(run.id)).map(({ entry }) => entry),
  ))
    for (const object of [...journal.objects, ...journal.putBack]) updated.set(keyOf(object), object);
  return objects.map((object) => (isOpen(object) ? (updated.get(keyOf(object)) ?? object) : object));
}

/** This machine's runs before the latest that are still waiting for a controller, each with its journal. */
async function earlierPendingRuns({ session, runs }: PastRun): Promise<string[]> {
  const pending = await pendingWrites(session, runs, (await runs.catalog.ownMigrations()).slice(1));
  return [
    ...new Set(
      pending.map(({ run: { id, journal } }) => (journal === undefined ? id : `${id} (${journal})`)),
    ),
  ];
}
