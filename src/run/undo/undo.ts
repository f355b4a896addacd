import pMap from 'p-map';
import { changesBeyond } from '../../forecast/index.js';
import { rehearse } from '../../kube/index.js';
import { JournalError, storeForecast, type Journal } from '../../records/index.js';
import { Obstacle, untilSettled } from '../attempts.js';
import { whileWriting, writeAll } from '../execute/batch.js';
import { journalFor } from '../execute/begin.js';
import { planReversal, writeReversal } from '../execute/reversal.js';
import { withPastRun, type Choosing, type PastRun } from '../past/choose.js';
import { seemsAlive } from '../past/liveness.js';
import { describeRun } from '../past/run-name.js';
import type { WrittenObject } from '../past/runs.js';
import { failed, type ObjectResult, type Reversal } from '../result.js';
import type { Connection, Session } from '../session.js';
import type { Results, Ui } from '../ui.js';

export interface UndoOptions extends Choosing {
  /** Where to record the undo itself. */
  record?: string;
  restoreValues: boolean;
  dryRun: boolean;
}

interface Undoing {
  history: WrittenObject['history'];
  result: ObjectResult;
  reversal?: Reversal;
}

const GONE = {
  deleted: 'It no longer exists, so there is nothing to undo.',
  recreated: 'Another object has its name now, and was left alone.',
};

export function undo(connection: Connection, options: UndoOptions, ui: Ui): Promise<void> {
  return withPastRun('undo', connection, options, ui, (past) => undoRun(past, options, ui));
}

async function undoRun(
  { session, runs, journals, objects, results }: PastRun,
  options: UndoOptions,
  ui: Ui,
): Promise<void> {
  let planned = 0;
  async function plan({ history, result }: Undoing): Promise<Undoing> {
    try {
      return await untilSettled(async () => {
        const reversal = await planReversal(session, history, options.restoreValues ? 'all' : 'none');
        if (reversal.write && options.dryRun) await rehearse(session.cluster, reversal.write);
        return { history, reversal, result: withReversal(result, reversal, options.restoreValues) };
      });
    } catch (error) {
      return { history, result: failed(result, error) };
    } finally {
      ui.progress(`Reading ${session.cluster.context}: ${++planned} of ${objects.length}`);
    }
  }

  const jobs = await pMap(objects, plan, { concurrency: session.connection.concurrency });
  if (
    options.journal === undefined &&
    options.only.length === 0 &&
    !jobs.some(({ reversal }) => reversal?.write)
  ) {
    const [, earlier] = await runs.catalog.ownMigrations();
    const notice = `The latest run leaves nothing to undo. To undo the one before it, name it: ${earlier?.id ?? earlier?.path ?? ''}`;
    if (earlier) results.warn(notice);
  }
  const running: string[] = [];
  for (const { entry, run } of journals)
    if (await seemsAlive(entry))
      running.push(`Run ${describeRun(run)} may still be going. What it writes from now on is not undone.`);

  const writes = jobs.filter(({ reversal }) => reversal?.write);
  for (const { result, reversal } of jobs) if (!reversal?.write) results.add(result);
  function addPlanned(preview: Results): void {
    preview.warn(...running);
    for (const { result } of writes) preview.add(result);
  }
  if (options.dryRun) {
    addPlanned(results);
    return;
  }

  const description = [
    ...journals.map(({ run }) => `run ${run.id}`),
    ...options.only,
    ...(options.namespace === undefined ? [] : [`-n ${options.namespace}`]),
  ].join(' ');
  const journal = await journalFor(session, 'undo', { description, config: options.config }, options.record);
  if (writes.length > 0) results.warn(...journal.notices);
  if (await ui.confirm(session.cluster.context, addPlanned, writes.length)) {
    await whileWriting({ session, journal, results, ui }, (writing) =>
      writeAll(writing, writes, (job) => reverse(session, job, options, journal)),
    );
  } else {
    for (const { result } of writes) results.add({ ...result, deferred: 'declined' });
  }
}

async function reverse(
  session: Session,
  job: Undoing,
  options: UndoOptions,
  journal: Journal,
): Promise<ObjectResult> {
  try {
    return await untilSettled(async (isRetry) => {
      const reversal =
        isRetry || !job.reversal
          ? await planReversal(session, job.history, options.restoreValues ? 'all' : 'none')
          : job.reversal;
      const { write, forecast } = reversal;
      const result = withReversal(job.result, reversal, options.restoreValues);
      if (!write) return result;
      if (changesBeyond(forecast?.changes ?? [], job.reversal?.forecast?.changes ?? []).length > 0) {
        throw new Obstacle(
          'more was pruned while the undo was under way',
          'Run undo again to see the new plan.',
        );
      }
      const more = { undoes: job.history.at(-1)?.time, forecast: forecast && storeForecast(forecast) };
      await writeReversal(session, journal, reversal, job.history[0], more);
      return { ...result, status: 'restored' };
    });
  } catch (error) {
    if (error instanceof JournalError) throw error;
    return failed(job.result, error);
  }
}

function withReversal(known: ObjectResult, reversal: Reversal, restoresValues: boolean): ObjectResult {
  const { gone, write, forecast, pruned } = reversal;
  const result = { ...known, forecast, reversal: { ...reversal, restoresValues } };
  if (gone) return { ...result, status: 'skipped', reason: gone, hint: GONE[gone] };
  const hasLosses = restoresValues && pruned?.lost.some(({ bookkeeping }) => !bookkeeping);
  return { ...result, status: write ? 'restorable' : hasLosses ? 'review' : 'clean' };
}
