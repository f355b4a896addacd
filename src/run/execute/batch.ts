import pMap from 'p-map';
import { UsageError } from '../../errors.js';
import { JournalError, type Journal } from '../../records/index.js';
import { runNameOf } from '../past/run-name.js';
import type { ObjectResult } from '../result.js';
import type { Session } from '../session.js';
import type { Results, Ui } from '../ui.js';

/** One run's writes to one cluster. */
export interface Writing {
  session: Session;
  journal: Journal;
  /** The journals of earlier runs whose health checks this one finishes. */
  reopened: Journal[];
  results: Results;
  ui: Ui;
}

/** Lets `work` write, with interrupts held off, and closes and reports the journals whatever happens. */
export async function whileWriting(
  run: Omit<Writing, 'reopened'>,
  work: (writing: Writing) => Promise<void>,
): Promise<void> {
  const writing: Writing = { ...run, reopened: [] };
  writing.ui.beginWrites();
  try {
    await work(writing);
  } finally {
    await Promise.all([writing.journal, ...writing.reopened].map((journal) => journal.close()));
  }
  reportJournals(writing);
}

export function mustStop({ ui, journal }: Writing): boolean {
  return ui.interrupted.aborted || journal.failure !== undefined;
}

/**
 * Runs writes several at a time, and adds each to the results.
 * After an interrupt, or once the journal fails, those in flight finish and no other starts.
 */
export async function writeAll<Item extends { result: ObjectResult }>(
  writing: Writing,
  items: Item[],
  write: (item: Item) => Promise<ObjectResult>,
): Promise<void> {
  const { session, results, ui } = writing;
  let done = 0;
  async function run(item: Item): Promise<void> {
    results.add(await unlessStopped(writing, item.result, () => write(item)), true);
    ui.progress(`Writing to ${session.cluster.context}: ${++done} of ${items.length}`);
  }
  await pMap(items, run, { concurrency: session.connection.concurrency });
}

export async function unlessStopped(
  writing: Writing,
  result: ObjectResult,
  write: () => Promise<ObjectResult>,
): Promise<ObjectResult> {
  const untouched: ObjectResult =
    result.status === 'review' ? result : { ...result, deferred: 'interrupted' };
  try {
    return mustStop(writing) ? untouched : await write();
  } catch (error) {
    if (!(error instanceof JournalError)) throw error;
    return untouched;
  }
}

function reportJournals({ session, journal, reopened, results }: Writing): void {
  const { context } = session.cluster;
  const journals = [journal, ...reopened];
  if (journal.failure && !journals.some(({ used }) => used))
    throw new UsageError(`${journal.failure.message}.`, `Nothing was written. ${journal.failure.advice}`);

  const storedIn = journal.copy?.isStarted ? journal.store.namespace : undefined;
  if (journal.used)
    results.addRun(runNameOf(journal.header, { context, journal: journal.file?.path, storedIn }));
  results.warn(...(journal.file?.warnings ?? []));
  for (const { failure } of journals.filter((each) => each === journal || each.used)) {
    if (!failure) continue;
    const message = `${failure.message}. The run stopped there, and sent no write that it had not recorded.`;
    results.addGap('journal', message);
  }
}
