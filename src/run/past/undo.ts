import pMap from 'p-map';
import { changesBeyond } from '../../forecast/index.js';
import { rehearse } from '../../kube/index.js';
import { JournalError, storeForecast, type Journal } from '../../records/index.js';
import type { ObjectReport, Report } from '../../report/index.js';
import { failed, Obstacle, untilSettled } from '../attempts.js';
import { whileWriting, writeAll } from '../execute/batch.js';
import { journalFor } from '../execute/begin.js';
import { planReversal, writeReversal, type Reversal } from '../execute/reversal.js';
import type { Connection, Session } from '../session.js';
import type { Ui } from '../ui.js';
import { withPastRun, type Choosing } from './choose.js';
import { describeReversal } from './describe-reversal.js';
import { seemsAlive } from './liveness.js';
import { describeRun, type WrittenObject } from './runs.js';

export interface UndoOptions extends Choosing {
  /** Where to record the undo itself. */
  record?: string;
  restoreValues: boolean;
  dryRun: boolean;
}

interface Undoing {
  history: WrittenObject['history'];
  report: ObjectReport;
  reversal?: Reversal;
}

export function undo(connection: Connection, options: UndoOptions, ui: Ui): Promise<Report> {
  return withPastRun('undo', connection, options, async ({ session, runs, journals, objects, newReport }) => {
    let planned = 0;
    async function plan({ history, report }: Undoing): Promise<Undoing> {
      try {
        return await untilSettled(async () => {
          const reversal = await planReversal(session, history, options.restoreValues ? 'all' : 'none');
          if (reversal.write && options.dryRun) await rehearse(session.cluster, reversal.write);
          return { history, reversal, report: describeReversal(report, reversal, options.restoreValues) };
        });
      } catch (error) {
        return { history, report: failed(report, error) };
      } finally {
        ui.progress(`Reading ${session.cluster.context}: ${++planned} of ${objects.length}`);
      }
    }

    const jobs = await pMap(objects, plan, { concurrency: connection.concurrency });
    const [preview, builder] = [newReport(), newReport()];
    for (const { report } of jobs) preview.add(report);
    if (
      options.journal === undefined &&
      options.only.length === 0 &&
      !jobs.some(({ reversal }) => reversal?.write)
    ) {
      const [, earlier] = await runs.catalog.ownMigrations();
      const notice = `The latest run leaves nothing to undo. To undo the one before it, name it: ${earlier?.id ?? earlier?.path ?? ''}`;
      if (earlier) for (const each of [preview, builder]) each.warnings.add(notice);
    }
    for (const { entry, run } of journals) {
      if (!(await seemsAlive(entry))) continue;
      preview.warnings.add(
        `Run ${describeRun(run)} may still be going. What it writes from now on is not undone.`,
      );
    }
    if (options.dryRun) return preview.build(true);

    const writes = jobs.filter(({ reversal }) => reversal?.write);
    for (const { report, reversal } of jobs) if (!reversal?.write) builder.add(report);
    const description = [
      ...journals.map(({ run }) => `run ${run.id}`),
      ...options.only,
      ...(options.namespace === undefined ? [] : [`-n ${options.namespace}`]),
    ].join(' ');
    const journal = await journalFor(
      session,
      'undo',
      { description, config: options.config },
      options.record,
    );
    for (const notice of writes.length > 0 ? journal.notices : [])
      for (const each of [preview, builder]) each.warnings.add(notice);
    if (await ui.confirm(preview.build(true), writes.length)) {
      await whileWriting({ session, journal, builder, ui }, (writing) =>
        writeAll(writing, writes, (job) => reverse(session, job, options, journal)),
      );
    } else {
      for (const { report } of writes) builder.add({ ...report, deferred: 'declined' });
    }
    return builder.build(false);
  });
}

async function reverse(
  session: Session,
  job: Undoing,
  options: UndoOptions,
  journal: Journal,
): Promise<ObjectReport> {
  try {
    return await untilSettled(async (isRetry) => {
      const reversal =
        isRetry || !job.reversal
          ? await planReversal(session, job.history, options.restoreValues ? 'all' : 'none')
          : job.reversal;
      const { write, forecast } = reversal;
      const report = describeReversal(job.report, reversal, options.restoreValues);
      if (!write) return report;
      if (changesBeyond(forecast?.changes ?? [], job.reversal?.forecast?.changes ?? []).length > 0) {
        throw new Obstacle(
          'more was pruned while the undo was under way',
          'Run undo again to see the new plan.',
        );
      }
      const more = { undoes: job.history.at(-1)?.time, forecast: forecast && storeForecast(forecast) };
      await writeReversal(session, journal, reversal, job.history[0], more);
      return { ...report, status: 'restored' };
    });
  } catch (error) {
    if (error instanceof JournalError) throw error;
    return failed(job.report, error);
  }
}
