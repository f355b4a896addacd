import { spawn } from 'node:child_process';
import { UsageError } from '../../errors.js';

export interface Outcome {
  succeeded: boolean;
  stdout: Buffer;
  stderr: string;
}

interface Running {
  env: NodeJS.ProcessEnv;
  input?: Buffer | string;
  /** Open files of this process, beyond the standard three, that the program gets too. */
  descriptors?: number[];
  /** What to do if the program cannot be started. */
  whenMissing?: string;
}

/** Runs one of the user's own programs, with no shell. */
export async function runProgram(
  program: string,
  args: string[],
  { env, input, descriptors = [], whenMissing = 'Install it, and put it on the PATH.' }: Running,
): Promise<Outcome> {
  const stdio = Array.from({ length: Math.max(2, ...descriptors) + 1 }, (_, index) =>
    index <= 2 ? 'pipe' : descriptors.includes(index) ? index : 'ignore',
  );
  const child = spawn(program, args, { env, stdio });
  const stop = () => child.kill();
  process.once('exit', stop);
  // A program that fails early closes its input, and its own message says why.
  child.stdin?.on('error', () => undefined).end(input);
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  child.stdout?.on('data', (chunk: Buffer) => stdout.push(chunk));
  child.stderr?.on('data', (chunk: Buffer) => stderr.push(chunk));
  const cannotStart = ({ code = 'unknown error' }: NodeJS.ErrnoException) =>
    new UsageError(
      `The program ${program} ${code === 'ENOENT' ? 'was not found' : `could not be started (${code})`}.`,
      whenMissing,
    );
  const code = await new Promise<number | null>((resolve, reject) => {
    child.on('close', resolve).on('error', (error) => reject(cannotStart(error)));
  }).finally(() => process.off('exit', stop));
  return { succeeded: code === 0, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() };
}
