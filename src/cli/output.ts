import type { Writable } from 'node:stream';
import { printable, type Terminal } from '../model/text/printable.js';

const BATCH_LENGTH = 64 * 1024;

/** The codes with which a write fails once its reader has gone. */
const READER_GONE = ['EPIPE', 'ECONNRESET', 'ERR_STREAM_DESTROYED'];

const ignore = () => undefined;

export class OutputError extends Error {
  override readonly name = 'OutputError';
}

/** FORCE_COLOR outranks NO_COLOR, as in Node itself. Either counts only when it is not empty. */
export function terminalOf(stream: { isTTY?: boolean; columns?: number }, env = process.env): Terminal {
  const color = env.FORCE_COLOR
    ? !['0', 'false'].includes(env.FORCE_COLOR)
    : stream.isTTY === true && !env.NO_COLOR && env.TERM !== 'dumb';
  // A pseudo-terminal that nobody gave a size has 0 columns.
  return stream.isTTY && stream.columns ? { color, columns: stream.columns } : { color };
}

/**
 * Writes no faster than the reader reads. If the reader goes away, as `head` does, the output just ends:
 * a migration may be under way. Any other failure, such as a full disk, rejects.
 */
export async function writeChunks(stream: Writable, chunks: Iterable<string>): Promise<void> {
  // A failed write is also emitted, and an 'error' that nobody listens for ends the process.
  if (!stream.listeners('error').includes(ignore)) stream.on('error', ignore);
  for (const batch of batches(chunks)) if (!(await write(stream, batch))) return;
}

/** Joins small chunks, which would each cost a system call. */
export function* batches(chunks: Iterable<string>): Iterable<string> {
  let batch = '';
  for (const chunk of chunks) {
    batch += chunk;
    if (batch.length < BATCH_LENGTH) continue;
    yield batch;
    batch = '';
  }
  if (batch) yield batch;
}

/** Resolves to whether anyone is still reading. */
function write(stream: Writable, text: string): Promise<boolean> {
  return new Promise((resolve, reject) => {
    stream.write(text, (error?: NodeJS.ErrnoException | null) => {
      if (!error) resolve(true);
      else if (READER_GONE.includes(error.code ?? '')) resolve(false);
      else reject(new OutputError(`The output could not be written: ${error.message}`, { cause: error }));
    });
  });
}

export function writeWarnings(warnings: readonly string[]): Promise<void> {
  const lines = warnings.map((warning) => `Warning: ${printable(warning)}\n`);
  return writeChunks(process.stderr, lines);
}
