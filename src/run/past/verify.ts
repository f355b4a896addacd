import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { judgeReconcile } from '../../forecast/index.js';
import { traceIn } from '../../kube/index.js';
import { parseEntries } from '../../model/ownership/entry.js';
import { loadForecast } from '../../records/index.js';
import { describeForecast, type ObjectReport, type Report } from '../../report/index.js';
import { failed } from '../attempts.js';
import { findRecorded, forecastChanges } from '../execute/reversal.js';
import type { Connection, Session } from '../session.js';
import type { Progress } from '../ui.js';
import { withPastRun, type PastRun } from './past-run.js';

const FIRST_POLL_MS = 500;
const SLOWEST_POLL_MS = 5000;

const HINTS = {
  verified: undefined,
  pending: 'Wait for the next reconcile, or start one. `verify --wait` does the waiting.',
  different: 'Compare it with Git. `fieldmend undo --restore-values` puts back what was forecast to go.',
};

/** Checks each object of a journal against its forecast, and for `waitMs` keeps checking those still pending. */
export function verify(
  connection: Connection,
  options: { journal?: string; waitMs: number },
  progress: Progress,
): Promise<Report> {
  return withPastRun('verify', connection, options.journal, async ({ session, objects, newReport }) => {
    const builder = newReport();
    const deadline = performance.now() + options.waitMs;
    let open = objects;
    for (let pause = FIRST_POLL_MS; open.length > 0; pause = Math.min(pause * 2, SLOWEST_POLL_MS)) {
      progress(`Checking ${open.length} of ${objects.length} objects`);
      const check = async (object: PastRun['objects'][number]) => ({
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
    return builder.build(true);
  });
}

async function verifyObject(
  session: Session,
  { history, report }: PastRun['objects'][number],
): Promise<ObjectReport> {
  const [first] = history;
  const last = history.at(-1) ?? first;
  try {
    const found = await findRecorded(session, first);
    if (found.gone) {
      const reason = found.gone === 'deleted' ? 'it has been deleted' : 'it was deleted and made anew';
      return { ...report, status: 'different', reason, hint: 'Check that this was meant.' };
    }
    const changes = forecastChanges(history);
    const rewrite = { before: parseEntries(first.before), after: parseEntries(last.after) };
    const trace = traceIn(parseEntries(found.live.metadata.managedFields), rewrite.before, rewrite.after);
    if (last.outcome === 'unknown' && trace === 'absent') {
      return {
        ...report,
        status: 'pending',
        hint: 'The run ended before this object was written. Run the migration again.',
      };
    }
    const verdict = judgeReconcile(found.live, {
      ...rewrite,
      target: last.target,
      changes,
      valueless: first.valueless,
    });
    const { app } = (await session.apps()).about(found.live, last.target);
    const forecast = last.forecast && describeForecast({ ...loadForecast(last.forecast), changes });
    return { ...report, ...verdict, hint: HINTS[verdict.status], app, forecast };
  } catch (error) {
    return failed(report, error);
  }
}
