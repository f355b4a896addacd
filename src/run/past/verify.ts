import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { judgeReconcile, type Verdict } from '../../forecast/index.js';
import { traceIn } from '../../kube/index.js';
import { parseEntries } from '../../model/ownership/entry.js';
import { loadForecast } from '../../records/index.js';
import type { PastWrite } from '../../records/journal/read.js';
import { describeForecast, type ObjectReport, type Report } from '../../report/index.js';
import { failed } from '../attempts.js';
import { findRecorded, promisedBy } from '../execute/reversal.js';
import type { Connection, Session } from '../session.js';
import type { Progress } from '../ui.js';
import { withPastRun, type Choosing } from './choose.js';
import { RECENT_RUNS, type PastRuns, type WrittenObject } from './runs.js';

const FIRST_POLL_MS = 500;
const SLOWEST_POLL_MS = 5000;

const HINTS = {
  verified: undefined,
  pending: 'Wait for the next reconcile, or start one. `verify --wait` does the waiting.',
  different: 'Compare it with Git. `fieldmend undo --restore-values` puts back what has gone.',
};

/** Checks each object of a journal against its forecast, and for `waitMs` keeps checking those still pending. */
export function verify(
  connection: Connection,
  options: Choosing & { waitMs: number },
  progress: Progress,
): Promise<Report> {
  return withPastRun('verify', connection, options, async ({ session, runs, objects, newReport }) => {
    const builder = newReport();
    const deadline = performance.now() + options.waitMs;
    let open = objects;
    for (let pause = FIRST_POLL_MS; open.length > 0; pause = Math.min(pause * 2, SLOWEST_POLL_MS)) {
      progress(`Checking ${open.length} of ${objects.length} objects`);
      const check = async (object: WrittenObject) => ({
        object,
        report: await verifyObject(session, object),
      });
      const results = await pMap(open, check, { concurrency: connection.concurrency });
      const timeLeft = deadline - performance.now();
      const waitsOn = ({ report }: { report: ObjectReport }) => timeLeft > 0 && report.status === 'pending';
      for (const result of results) if (!waitsOn(result)) builder.add(result.report);
      open = results.filter(waitsOn).map(({ object }) => object);
      if (open.length === 0) break;
      progress(`Waiting for the controller: ${open.length} of ${objects.length} objects pending`);
      await sleep(Math.min(pause, timeLeft));
    }
    if (options.journal === undefined && !options.allRuns && options.only.length === 0) {
      const earlier = await pendingWrites(session, runs, (object) => !builder.journals.includes(object.path));
      const paths = [...new Set(earlier.map(({ path }) => path))];
      if (paths.length > 0)
        builder.warnings.add(
          `An earlier run is still pending: ${paths.join(', ')}. \`fieldmend verify --all-runs\` checks every run.`,
        );
    }
    return builder.build(true);
  });
}

/** Those of the wanted objects of recent runs whose forecast the controller has yet to carry out. */
export async function pendingWrites(
  session: Session,
  runs: PastRuns,
  isWanted: (object: WrittenObject) => boolean,
): Promise<WrittenObject[]> {
  const pending: WrittenObject[][] = [];
  const awaitsController = ({ forecast }: PastWrite) =>
    !forecast?.now && forecast?.changes.some(({ bookkeeping }) => !bookkeeping);
  for await (const journal of runs.list('migrate', RECENT_RUNS)) {
    const objects = journal.objects.filter(
      (object) => !object.undone && isWanted(object) && object.history.some(awaitsController),
    );
    const reports = await pMap(objects, (object) => verifyObject(session, object), {
      concurrency: session.connection.concurrency,
    });
    pending.push(objects.filter((_, index) => reports[index]?.status === 'pending'));
  }
  return pending.flat();
}

async function verifyObject(
  session: Session,
  { history, report, undone }: WrittenObject,
): Promise<ObjectReport> {
  if (undone)
    return {
      ...report,
      status: 'skipped',
      reason: 'undone',
      hint: 'The run was undone, so there is no forecast left to check.',
    };
  const last = history.at(-1) ?? history[0];
  try {
    const found = await findRecorded(session, history[0]);
    if (found.gone) {
      const reason = found.gone === 'deleted' ? 'it has been deleted' : 'it was deleted and made anew';
      return { ...report, status: 'different', reason, hint: 'Check that this was meant.' };
    }
    const promised = promisedBy(history);
    const trace = traceIn(parseEntries(found.live.metadata.managedFields), promised.before, promised.after);
    if (last.outcome === 'unknown' && trace === 'absent') {
      return {
        ...report,
        status: 'pending',
        hint: 'The run ended before this object was written. Run the migration again.',
      };
    }
    const judged = judgeReconcile(found.live, promised);
    // Nobody is going to finish a deletion that fieldmend made itself.
    const isBack = judged.status === 'pending' && history.every(({ forecast }) => forecast?.now);
    const verdict: Verdict = isBack
      ? { status: 'different', reason: 'what was deleted is there again' }
      : judged;
    const app = (await session.apps()).about(found.live, last.target).app?.report(found.live);
    const forecast =
      last.forecast && describeForecast(last, { ...loadForecast(last.forecast), changes: promised.changes });
    return { ...report, ...verdict, hint: HINTS[verdict.status], app, forecast };
  } catch (error) {
    return failed(report, error);
  }
}
