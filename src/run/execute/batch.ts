import pMap from 'p-map';
import { UsageError } from '../../errors.js';
import { JournalError, type Journal } from '../../records/index.js';
import type { ObjectReport, ReportBuilder } from '../../report/index.js';
import type { Session } from '../session.js';
import type { Ui } from '../ui.js';

/** One run's writes to one cluster. */
export interface Writing {
  session: Session;
  journal: Journal;
  builder: ReportBuilder;
  ui: Ui;
}

/** Lets `work` write, with interrupts held off, and closes and reports the journal whatever happens. */
export async function whileWriting(writing: Writing, work: () => Promise<void>): Promise<void> {
  writing.ui.beginWrites();
  try {
    await work();
  } finally {
    await writing.journal.close();
  }
  reportJournal(writing);
}

export function mustStop({ ui, journal }: Writing): boolean {
  return ui.interrupted.aborted || journal.failure !== undefined;
}

/**
 * Runs writes several at a time, and adds each result to the report.
 * After an interrupt, or once the journal fails, those in flight finish and no other starts.
 */
export async function writeAll<Item extends { report: ObjectReport }>(
  writing: Writing,
  items: Item[],
  write: (item: Item) => Promise<ObjectReport>,
): Promise<void> {
  const { session, builder, ui } = writing;
  let done = 0;
  async function run(item: Item): Promise<void> {
    builder.add(await unlessStopped(writing, item.report, () => write(item)));
    ui.progress(`Writing to ${session.cluster.context}: ${++done} of ${items.length}`);
  }
  await pMap(items, run, { concurrency: session.connection.concurrency });
}

export async function unlessStopped(
  writing: Writing,
  report: ObjectReport,
  write: () => Promise<ObjectReport>,
): Promise<ObjectReport> {
  const untouched: ObjectReport =
    report.status === 'review' ? report : { ...report, deferred: 'interrupted' };
  try {
    return mustStop(writing) ? untouched : await write();
  } catch (error) {
    if (!(error instanceof JournalError)) throw error;
    return untouched;
  }
}

function reportJournal({ session, journal, builder }: Writing): void {
  if (journal.failure && !journal.used) {
    throw new UsageError(`${journal.failure.message}.`, journal.advice);
  }
  if (journal.used) builder.journals.push(journal.path);
  for (const warning of journal.warnings) builder.warnings.add(warning);
  if (journal.failure) {
    const message = `${journal.failure.message}. The run stopped there, and sent no write that it had not recorded.`;
    builder.errors.push({ context: session.cluster.context, resource: 'journal', message });
  }
}
