import pMap from 'p-map';
import { deployerNamed } from '../../deployers/index.js';
import { changesBeyond, except } from '../../forecast/index.js';
import { rehearse } from '../../kube/index.js';
import { formatPath } from '../../model/fieldset/path.js';
import { difference, EMPTY, hasWithin, isEmpty, leavesOf } from '../../model/fieldset/set.js';
import { isBookkeeping } from '../../model/object/bookkeeping.js';
import type { ObjectType } from '../../model/object/object.js';
import { isServerDefault } from '../../model/object/server-defaults.js';
import { entriesById, entryId, ownedFields, parseEntries, type Entry } from '../../model/ownership/entry.js';
import { JournalError, storeForecast, type Journal } from '../../records/index.js';
import { describeForecast, type ObjectReport, type Report } from '../../report/index.js';
import { failed, Obstacle, untilSettled } from '../attempts.js';
import { whileWriting, writeAll } from '../execute/batch.js';
import { journalFor } from '../execute/begin.js';
import { planReversal, type Reversal } from '../execute/reversal.js';
import { writeJournalled } from '../execute/write.js';
import type { Connection, Session } from '../session.js';
import type { Ui } from '../ui.js';
import { withPastRun, type Choosing } from './choose.js';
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

const GONE = {
  deleted: 'It no longer exists, so there is nothing to undo.',
  recreated: 'Another object has its name now, and was left alone.',
};

export function undo(connection: Connection, options: UndoOptions, ui: Ui): Promise<Report> {
  return withPastRun('undo', connection, options, async ({ session, runs, journals, objects, newReport }) => {
    let planned = 0;
    async function plan({ history, report }: Undoing): Promise<Undoing> {
      try {
        return await untilSettled(async () => {
          const reversal = await planReversal(session, history, options.restoreValues ? 'all' : 'none');
          if (reversal.write && options.dryRun) await rehearse(session.cluster, reversal.write);
          return { history, reversal, report: describeReversal(report, reversal, options) };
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
      const report = describeReversal(job.report, reversal, options);
      if (!write) return report;
      if (changesBeyond(forecast?.changes ?? [], job.reversal?.forecast?.changes ?? []).length > 0) {
        throw new Obstacle(
          'more was pruned while the undo was under way',
          'Run undo again to see the new plan.',
        );
      }
      const more = { undoes: job.history.at(-1)?.time, forecast: forecast && storeForecast(forecast) };
      await writeJournalled(session, journal, write, job.history[0], more);
      return { ...report, status: 'restored' };
    });
  } catch (error) {
    if (error instanceof JournalError) throw error;
    return failed(job.report, error);
  }
}

function describeReversal(
  known: ObjectReport,
  { gone, write, forecast, pruned }: Reversal,
  options: UndoOptions,
): ObjectReport {
  const { forecast: earlier, warnings: stale, ...report } = known;
  const takeover = deployerNamed(report.target)?.takeover;
  if (gone) return { ...report, status: 'skipped', reason: gone, hint: GONE[gone] };

  const current = entriesById(parseEntries(write?.before));
  const after = parseEntries(write?.after);
  const regaining = after.filter(
    (entry) => !isEmpty(difference(entry.fields, current.get(entryId(entry))?.fields ?? EMPTY)),
  );
  const real = (changes: NonNullable<Reversal['pruned']>['lost'] = []) =>
    changes.filter((change) => !change.bookkeeping).map(({ path }) => path);
  const [restorable, lost] = [real(pruned?.restored), real(pruned?.lost)];
  const warnings = [
    takeover !== undefined &&
      exposesValues(
        report,
        regaining.filter((entry) => takeover.takes(entry, [])),
        after,
      ) &&
      `${takeover.by} takes kubectl* entries by itself, unguarded, and will prune their leftovers at its next reconcile. Suspend it first, or let it and then run undo --restore-values.`,
    !options.restoreValues &&
      restorable.length > 0 &&
      'Values have already been deleted. `undo --restore-values` puts them back.',
    lost.length > 0 &&
      `${lost.map(formatPath).join(', ')} cannot be put back: a Secret's values are never recorded, nor unforecast ones by older releases, a removed list item is not made again, and the server drops what a newer value rules out.`,
  ].filter((warning) => warning !== false);

  return {
    ...report,
    status: write ? 'restorable' : 'clean',
    staleManagers: [...new Set(regaining.map(({ manager }) => manager))].sort(),
    ...(forecast && { forecast: describeForecast(report, forecast) }),
    ...(warnings.length > 0 && { warnings }),
  };
}

/** Whether a controller that takes these entries over would then delete anything but bookkeeping and defaults. */
function exposesValues(type: ObjectType, taken: Entry[], entries: Entry[]): boolean {
  const held = ownedFields(except(entries, taken));
  return leavesOf(ownedFields(taken)).some(
    (path) => !hasWithin(held, path) && !isBookkeeping(path, {}) && !isServerDefault(type, path),
  );
}
