import { accessSync, appendFileSync } from 'node:fs';
import { mkdir, open, readFile, stat, type FileHandle } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { messageOf, UsageError } from '../../errors.js';
import type { Recorder } from '../../kube/index.js';
import { stringifyJson } from '../../model/json/text.js';
import { describeCluster, isSameCluster, type ClusterStamp } from '../stored.js';
import { journalFolder, newJournalPath, noteJournal } from './folder.js';
import {
  JOURNAL_FORMAT,
  JOURNAL_VERSION,
  type Header,
  type HealthChecked,
  type Intent,
  type Settlement,
} from './format.js';

const OUTCOME_DELAY_MS = 50;

export type Announcement = Omit<Intent, 'type' | 'id' | 'time' | 'after'>;

/** Nothing more may be written to the cluster. */
export class JournalError extends Error {
  override readonly name = 'JournalError';
}

/** The write-ahead record of one run. The file is made when the first write is announced. */
export class Journal {
  readonly path: string;
  readonly warnings: string[] = [];
  /** Whether a write was announced, and so whether the file is worth naming. */
  used = false;
  failure?: JournalError;
  private readonly header: Header;
  /** The user chose the path. */
  private isNamed: boolean;
  private file?: FileHandle;
  private lastId = 0;
  private existing?: { torn: boolean; size: number; version: number };
  private queued: string[] = [];
  private nextFlush?: Promise<void>;
  private lastFlush = Promise.resolve();
  private outcomeTimer?: NodeJS.Timeout;

  private constructor(
    command: Header['command'],
    cluster: ClusterStamp,
    path: string | undefined,
    deletes: boolean,
  ) {
    const created = new Date().toISOString();
    this.header = {
      format: JOURNAL_FORMAT,
      version: deletes ? JOURNAL_VERSION : 1,
      command,
      created,
      cluster,
    };
    this.isNamed = path !== undefined;
    this.path = path === undefined ? newJournalPath(this.header) : resolve(path);
  }

  /** A journal of the same cluster that is already at `path` is continued. No other file is touched. */
  static async prepare(
    command: Header['command'],
    cluster: ClusterStamp,
    path?: string,
    deletes = false,
  ): Promise<Journal> {
    const journal = new Journal(command, cluster, path, deletes);
    const { flag } = journal;
    const found = await stat(journal.path).catch(() => undefined);
    if (found && !found.isFile()) {
      throw new UsageError(
        `Cannot write the journal ${journal.path}: it is not a regular file.`,
        journal.advice,
      );
    }
    if (!found || found.size === 0) return journal;
    const { readJournal } = await import('./read.js');
    const { header, lastId, torn } = await readJournal(journal.path).catch((error: unknown) => {
      throw new UsageError(
        `${flag} names a file that cannot be continued. ${messageOf(error)}`,
        'Give it a new path.',
      );
    });
    if (header.command !== command || !isSameCluster(header.cluster, cluster)) {
      const other = `a run of ${header.command} on ${describeCluster(header.cluster)}`;
      throw new UsageError(`The journal ${journal.path} belongs to ${other}.`, `Give ${flag} a new path.`);
    }
    journal.lastId = lastId;
    journal.existing = { torn, size: found.size, version: header.version };
    return journal;
  }

  /** An earlier run's journal, to finish its health checks in. It keeps its place among the runs. */
  static async reopen(cluster: ClusterStamp, path: string): Promise<Journal> {
    const journal = await Journal.prepare('migrate', cluster, path, true);
    journal.isNamed = false;
    return journal;
  }

  /** The recorder for one write, and the id that the write will have. */
  announce(announcement: Announcement): { id: number; record: Recorder } {
    const id = ++this.lastId;
    const record: Recorder = async (after) => {
      await this.append({ type: 'intent', id, time: new Date().toISOString(), ...announcement, after });
      this.used = true;
      return (outcome, actual) => this.appendSoon({ type: 'outcome', id, outcome, after: actual });
    };
    return { id, record };
  }

  /** Ends the health check of a write that stands. */
  checked(id: number): Promise<void> {
    return this.append({ type: 'checked', id });
  }

  /** What to do if it cannot be written. */
  get advice(): string {
    return `Nothing was written. Give ${this.flag} a path that can be written.`;
  }

  private get flag(): string {
    return this.header.command === 'undo' ? '--record' : '--journal';
  }

  async close(): Promise<void> {
    this.flushOutcomes();
    await this.lastFlush;
    await this.file?.close().catch(() => undefined);
  }

  /** Resolves once the line is on disk. Lines that arrive during a flush share the next one. */
  private append(line: Intent | HealthChecked): Promise<void> {
    this.queued.push(`${stringifyJson(line)}\n`);
    return this.requestFlush();
  }

  /**
   * Nothing waits for an outcome, so it goes with the next write's intent if that comes in time. One that is never
   * stored leaves the write as `unknown`, which undo handles; `failure` tells of it.
   */
  private appendSoon(line: Settlement): void {
    this.queued.push(`${stringifyJson(line)}\n`);
    this.outcomeTimer ??= setTimeout(() => this.flushOutcomes(), OUTCOME_DELAY_MS);
  }

  private flushOutcomes(): void {
    clearTimeout(this.outcomeTimer);
    this.outcomeTimer = undefined;
    if (this.queued.length > 0) void this.requestFlush();
  }

  private requestFlush(): Promise<void> {
    if (!this.nextFlush) {
      this.nextFlush = this.lastFlush.then(() => this.flush());
      this.lastFlush = this.nextFlush.catch(() => undefined);
    }
    return this.nextFlush;
  }

  private async flush(): Promise<void> {
    const lines = this.queued.join('');
    this.queued = [];
    this.nextFlush = undefined;
    // After a failed write the file may end in half a line, and anything added would corrupt it.
    if (this.failure) throw this.failure;
    try {
      this.file ??= await this.create();
      // Only the sync waits for the disk. Handing the other two to a thread costs more than they do.
      appendFileSync(this.file.fd, lines);
      await this.file.datasync();
      // Writes to a deleted file succeed, and nobody could ever read them.
      accessSync(this.path);
    } catch (error) {
      throw (this.failure = new JournalError(`Cannot write the journal ${this.path}: ${messageOf(error)}`));
    }
  }

  private async create(): Promise<FileHandle> {
    await mkdir(dirname(this.path), { recursive: true, mode: 0o700 });
    const file = await open(this.path, 'a', 0o600);
    try {
      // Two runs in one file would give their writes the same ids.
      if ((await file.stat()).size !== (this.existing?.size ?? 0))
        throw new Error('something else has written to it since this run began');
      await file.chmod(0o600);
      await (this.existing ? this.endLastLine(file) : file.appendFile(`${JSON.stringify(this.header)}\n`));
      await syncFolder(dirname(this.path));
    } catch (error) {
      await file.close();
      throw error;
    }
    if (this.isNamed) {
      await noteJournal(this.header, this.path).catch(() => {
        this.warnings.push(
          `${journalFolder()} cannot be written, so undo and verify must be given this journal by name.`,
        );
      });
    }
    return file;
  }

  private async endLastLine(file: FileHandle): Promise<void> {
    const bytes = await readFile(this.path);
    if (this.header.version > (this.existing?.version ?? 1)) await raiseVersion(this.path, bytes);
    const wholeLines = bytes.lastIndexOf('\n') + 1;
    if (this.existing?.torn) await file.truncate(wholeLines);
    else if (wholeLines < bytes.length) await file.appendFile('\n');
  }
}

/** One digit, in place, so that the file is whole at every moment. */
async function raiseVersion(path: string, bytes: Buffer): Promise<void> {
  const { 0: found = '', index = 0 } =
    /"version":\s*1/.exec(bytes.toString('latin1', 0, bytes.indexOf('\n'))) ?? {};
  if (!found) throw new Error('its first line has no version');
  const file = await open(path, 'r+');
  await file.write(String(JOURNAL_VERSION), index + found.length - 1).finally(() => file.close());
}

/** Makes a new file's name as durable as its content. Windows cannot sync a folder, and need not. */
async function syncFolder(path: string): Promise<void> {
  const folder = await open(path, 'r').catch(() => undefined);
  await folder?.sync().catch(() => undefined);
  await folder?.close();
}
