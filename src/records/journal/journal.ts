import type { Recorder, Write } from '../../kube/index.js';
import { jsonEqual } from '../../model/json/value.js';
import type { ClusterCopy } from './cluster/copy.js';
import type { JournalStore } from './cluster/layout.js';
import type { JournalFile } from './file.js';
import { runIdOf, type Checked, type Header, type IntentRecord, type JournalError } from './format.js';

/** How often a run shows that it is alive. */
export const PULSE_MS = 3000;
/** How many expected writes are announced to the cluster in one request. */
const BATCH_SIZE = 250;

export type Announcement = Omit<IntentRecord, 'type' | 'id' | 'time' | 'after'>;

/** A write that is going to be announced. */
interface Expected {
  id: number;
  time: string;
  announcement: () => Announcement;
  /** Set once it is on its way to the cluster's copy. Resolves when it is there. */
  ahead?: Promise<void>;
}

/**
 * The write-ahead record of one run, in a file and in the cluster. A write is in both before it is sent.
 * There is no copy for a user who may not write one, and no file for a run that another machine began.
 */
export class Journal {
  readonly id: string;
  /** Whether a write was announced, and so whether the journal is worth naming. */
  used = false;
  private readonly expected = new Map<Write, Expected>();
  private pulseTimer?: NodeJS.Timeout;
  private isWatching = false;

  constructor(
    readonly header: Header,
    readonly store: JournalStore,
    readonly file: JournalFile | undefined,
    readonly copy: ClusterCopy | undefined,
    private lastId: number,
    /** What the preview must say, such as that there is no copy. */
    readonly notices: string[] = [],
  ) {
    this.id = runIdOf(header);
  }

  /** Once this is set, no new write may start. */
  get failure(): JournalError | undefined {
    return this.file?.failure ?? this.copy?.failure;
  }

  /**
   * Says that a write is coming. A request to the cluster's copy for each write would slow a run down, so expected
   * writes are stored there ahead, in batches, with the entries as they were planned.
   */
  expect(write: Write, announcement: () => Announcement): void {
    if (this.copy)
      this.expected.set(write, { id: ++this.lastId, time: new Date().toISOString(), announcement });
  }

  /** Says that an expected write is not coming after all. Does nothing if it has been recorded. */
  cancel(write: Write): void {
    const expected = this.expected.get(write);
    this.expected.delete(write);
    if (expected?.ahead) this.copy?.add({ type: 'outcome', id: expected.id, outcome: 'unwritten' });
  }

  /** The recorder for one write, and the id that the write will have. */
  announce(announcement: Announcement, write?: Write): { id: number; record: Recorder } {
    const expected = write && this.expected.get(write);
    const id = expected?.id ?? ++this.lastId;
    const record: Recorder = async (after) => {
      const time = expected?.time ?? new Date().toISOString();
      const intent: IntentRecord = { type: 'intent', id, time, ...announcement, after };
      // A write that finishes or reverses an earlier one goes ahead even if the cluster's copy has failed.
      if (this.failure && (intent.reverts ?? intent.sweeps) === undefined) throw this.failure;
      await this.file?.append(intent);
      try {
        await (write && expected ? this.storeAhead(write, expected) : this.addToCopy(intent));
        if (intent.watched) await this.beginChecks();
      } catch (error) {
        this.file?.appendSoon({ type: 'outcome', id, outcome: 'unwritten' });
        throw error;
      }
      this.used = true;
      this.keepAlive();
      return (outcome, actual) => {
        this.file?.appendSoon({ type: 'outcome', id, outcome, after: actual });
        const wasPlannedOtherwise = write && expected && !jsonEqual(after, write.after);
        this.copy?.add({
          type: 'outcome',
          id,
          outcome,
          after: actual ?? (wasPlannedOtherwise ? after : undefined),
        });
      };
    };
    return { id, record };
  }

  /** Shows that this process is now responsible for the journal's health checks. Resolves to why it cannot be. */
  async takeOverChecks(): Promise<string | undefined> {
    if (!this.file && !this.copy)
      return `you may not write to its journal in namespace "${this.store.namespace}"`;
    await this.copy?.flush().catch(() => undefined);
    if (this.failure) return this.failure.message;
    await this.beginChecks();
    this.keepAlive();
    return undefined;
  }

  /** Ends the checks of a write. With a `failure`, the write has been put back as far as it can be. */
  async checked(id: number, failure?: string): Promise<void> {
    const record: Checked = { type: 'checked', id, failure };
    this.copy?.add(record);
    // A failure to store it shows in `failure`, and only leaves the check open.
    await Promise.allSettled([this.file?.append(record), this.copy?.flush()]);
  }

  async close(): Promise<void> {
    clearInterval(this.pulseTimer);
    for (const write of this.expected.keys()) this.cancel(write);
    await Promise.all([this.file?.close(), this.copy?.close()]);
  }

  /** A write waits for the cluster's copy if it can lead to a deletion. Any other goes with the next flush. */
  private async addToCopy(intent: IntentRecord): Promise<void> {
    this.copy?.add(intent);
    const onlyRepairs = (intent.reverts ?? intent.sweeps ?? intent.undoes) !== undefined;
    if (!onlyRepairs || !this.copy?.isStarted) await this.copy?.flush();
  }

  private async storeAhead(write: Write, expected: Expected): Promise<void> {
    if (!expected.ahead) this.storeBatch(write);
    this.expected.delete(write);
    await expected.ahead;
  }

  /** Stores the next batch of expected writes, and `due` with them. */
  private storeBatch(due: Write): void {
    const batch = [...this.expected]
      .filter(([, { ahead }]) => !ahead)
      .filter(([write], index) => index < BATCH_SIZE || write === due);
    for (const [{ after }, { id, announcement, time }] of batch)
      this.copy?.add({ type: 'intent', id, time, ...announcement(), after });
    const stored = this.copy?.flush();
    for (const [, expected] of batch) expected.ahead = stored;
  }

  private async beginChecks(): Promise<void> {
    if (this.isWatching) return;
    this.isWatching = true;
    await this.file?.pulse();
  }

  private keepAlive(): void {
    this.pulseTimer ??= setInterval(() => {
      if (this.isWatching) void this.file?.pulse();
      void this.copy?.flush();
    }, PULSE_MS).unref();
  }
}
