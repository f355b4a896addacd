import pMap from 'p-map';
import { UsageError } from '../../errors.js';
import { JournalError, UNWRITABLE, type Journal } from '../../records/index.js';
import type { ObjectReport, ReportBuilder } from '../../report/index.js';
import type { Session } from '../session.js';
import type { Ui } from '../ui.js';

/**
 * Runs the writes of a run, several at a time, and adds each result to `builder`.
 * After an interrupt, or once the journal fails, those in flight finish and no other starts.
 */
export async function writeAll<Item extends { report: ObjectReport }>(
  session: Session,
  jobs: Item[],
  { journal, builder, ui }: { journal: Journal; builder: ReportBuilder; ui: Ui },
  write: (job: Item) => Promise<ObjectReport>,
): Promise<void> {
  ui.beginWrites();
  let done = 0;
  async function run(job: Item): Promise<void> {
    const untouched: ObjectReport = { ...job.report, deferred: 'interrupted' };
    try {
      builder.add(ui.interrupted.aborted || journal.failure ? untouched : await write(job));
    } catch (error) {
      if (!(error instanceof JournalError)) throw error;
      builder.add(untouched);
    }
    ui.progress(`Writing to ${session.cluster.context}: ${++done} of ${jobs.length}`);
  }
  try {
    await pMap(jobs, run, { concurrency: session.connection.concurrency });
  } finally {
    await journal.close();
  }
  reportJournal(session, journal, builder);
}

export function reportJournal(session: Session, journal: Journal, builder: ReportBuilder): void {
  if (journal.failure && !journal.used) {
    throw new UsageError(`${journal.failure.message}.`, UNWRITABLE);
  }
  if (journal.used) builder.journals.push(journal.path);
  for (const warning of journal.warnings) builder.warnings.add(warning);
  if (journal.failure) {
    const message = `${journal.failure.message}. The run stopped there, and sent no write that it had not recorded.`;
    builder.errors.push({ context: session.cluster.context, resource: 'journal', message });
  }
}
