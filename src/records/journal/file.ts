import { accessSync, appendFileSync } from 'node:fs';
import { mkdir, open, readFile, rm, stat, writeFile, type FileHandle } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf } from '../../errors.js';
import { stringifyJson } from '../../model/json/text.js';
import { Flushes } from './flushes.js';
import { journalFolder, noteJournal } from './folder.js';
import { JOURNAL_VERSION, JournalError, type Header, type JournalRecord } from './format.js';

const OUTCOME_DELAY_MS = 50;

/** The state of a file that is to be continued. */
export interface ExistingFile {
  size: number;
  torn: boolean;
}

/** The flag that names the file of a command's journal. */
export const flagOf = (command: Header['command']): string => (command === 'undo' ? '--record' : '--journal');

export const unwritableAdvice = (command: Header['command']): string =>
  `Give ${flagOf(command)} a path that can be written.`;

/** While a run has health checks, it keeps touching this file to show that it is alive. */
const pulsePathOf = (path: string) => `${path}.alive`;

/** When the run that writes to this file last showed that it is alive, in milliseconds. Undefined once it has ended. */
export async function lastPulseOf(path: string): Promise<number | undefined> {
  return (await stat(pulsePathOf(path)).catch(() => undefined))?.mtimeMs;
}

/** Appends to a journal on disk. The file is made when the first record is added. */
export class JournalFile {
  readonly warnings: string[] = [];
  failure?: JournalError;
  private handle?: FileHandle;
  private version: Header['version'];
  private holdsDeletions = false;
  private queued: string[] = [];
  private readonly flushes = new Flushes(() => this.flush());
  private outcomeTimer?: NodeJS.Timeout;
  private lastPulse?: Promise<void>;

  constructor(
    readonly path: string,
    private readonly header: Header,
    private readonly existing: ExistingFile | undefined,
    /** The user chose the path, so the data folder needs a note of it. */
    private readonly needsNote: boolean,
  ) {
    this.version = header.version;
  }

  /** Resolves once the record is on disk. */
  append(record: JournalRecord): Promise<void> {
    this.holdsDeletions ||= record.type === 'intent' && record.forecast?.now === true;
    this.queued.push(`${stringifyJson(record)}\n`);
    return this.flushes.request();
  }

  /**
   * For a record that nothing waits for. It shares the next flush if one comes in time.
   * An outcome that is never stored leaves its write as `unknown`, which undo handles.
   */
  appendSoon(record: JournalRecord): void {
    this.queued.push(`${stringifyJson(record)}\n`);
    this.outcomeTimer ??= setTimeout(() => this.flushQueued(), OUTCOME_DELAY_MS);
  }

  async pulse(): Promise<void> {
    this.lastPulse = writeFile(pulsePathOf(this.path), '', { mode: 0o600 }).catch((error: unknown) => {
      this.failure ??= this.errorFrom(error);
    });
    await this.lastPulse;
  }

  async close(): Promise<void> {
    this.flushQueued();
    await Promise.all([this.flushes.idle(), this.lastPulse]);
    await this.handle?.close().catch(() => undefined);
    if (this.lastPulse) await rm(pulsePathOf(this.path), { force: true }).catch(() => undefined);
  }

  private flushQueued(): void {
    clearTimeout(this.outcomeTimer);
    this.outcomeTimer = undefined;
    if (this.queued.length > 0) void this.flushes.request();
  }

  private async flush(): Promise<void> {
    const lines = this.queued.splice(0).join('');
    // After a failed write the file may end in half a line, and anything added would corrupt it.
    if (this.failure) throw this.failure;
    try {
      this.handle ??= await this.open();
      if (this.holdsDeletions && this.version < JOURNAL_VERSION) await this.raiseVersion();
      // Only the sync waits for the disk. Handing the other two calls to a thread costs more than they do.
      appendFileSync(this.handle.fd, lines);
      await this.handle.datasync();
      // Writes to a deleted file succeed, and nobody could ever read them.
      accessSync(this.path);
    } catch (error) {
      throw (this.failure = this.errorFrom(error));
    }
  }

  private errorFrom(error: unknown): JournalError {
    const message = `Cannot write the journal ${this.path}: ${messageOf(error)}`;
    return new JournalError(message, unwritableAdvice(this.header.command));
  }

  private async open(): Promise<FileHandle> {
    await mkdir(dirname(this.path), { recursive: true, mode: 0o700 });
    const file = await open(this.path, 'a', 0o600);
    try {
      // Two runs in one file would give their writes the same ids.
      if ((await file.stat()).size !== (this.existing?.size ?? 0))
        throw new Error('something else has written to it since this run began, probably another run');
      await file.chmod(0o600);
      await (this.existing ? this.endLastLine(file) : file.appendFile(`${JSON.stringify(this.header)}\n`));
      await syncFolder(dirname(this.path));
    } catch (error) {
      await file.close();
      throw error;
    }
    if (this.needsNote) {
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
    const wholeLines = bytes.lastIndexOf('\n') + 1;
    if (this.existing?.torn) await file.truncate(wholeLines);
    else if (wholeLines < bytes.length) await file.appendFile('\n');
  }

  /** Changes one digit in place, so that the file is whole at every moment. */
  private async raiseVersion(): Promise<void> {
    const bytes = await readFile(this.path);
    const found = /"version":\s*1/.exec(bytes.toString('latin1', 0, bytes.indexOf('\n')));
    if (!found) throw new Error('its first line has no version');
    const file = await open(this.path, 'r+');
    await file.write(String(JOURNAL_VERSION), found.index + found[0].length - 1).finally(() => file.close());
    this.version = JOURNAL_VERSION;
  }
}

/** Makes a new file's name as durable as its content. Windows cannot sync a folder, and need not. */
async function syncFolder(path: string): Promise<void> {
  const folder = await open(path, 'r').catch(() => undefined);
  await folder?.sync().catch(() => undefined);
  await folder?.close();
}
