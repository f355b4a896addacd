import { spawn } from 'node:child_process';
import { buffer } from 'node:stream/consumers';
import { UsageError } from '../../errors.js';
import { named, type CommandLine, type Flag } from './command-line.js';

export interface Outcome {
  succeeded: boolean;
  stdout: Buffer;
  stderr: string;
}

const FILE_FLAGS = ['filename', 'values', 'set-file'];
const STANDARD_INPUT = /(?:^|[,=])-(?:$|,)/;
/** A child's input is a socket, which cannot be opened by these names. Both programs take `-` for the same. */
const INPUT_BY_PATH = /(?<=^|[,=])\/(?:dev\/stdin|(?:dev|proc\/self)\/fd\/0)(?=$|,)/g;
/** How a shell spells `<(...)`. */
const DESCRIPTOR = /\/(?:dev|proc\/self)\/fd\/(\d+)/g;

export function withInputAsDash(line: CommandLine): CommandLine {
  const respelled = (flag: Flag) => ({ ...flag, value: flag.value?.replace(INPUT_BY_PATH, '-') });
  return {
    ...line,
    flags: line.flags.map((flag) => (FILE_FLAGS.includes(flag.name) ? respelled(flag) : flag)),
  };
}

/** Runs the user's own program, with no shell, and gives it the input that its command line names. */
export class Runner {
  private readonly program: string;
  private readonly descriptors: number[];
  private readonly readsStandardInput: boolean;
  private input?: Promise<Buffer>;

  constructor(
    { program, flags }: CommandLine,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    const files = named(flags, FILE_FLAGS);
    const paths = files.map(({ value = '' }) => value);
    this.program = program;
    this.descriptors = paths.flatMap((path) =>
      [...path.matchAll(DESCRIPTOR)].map(([, each]) => Number(each)),
    );
    this.readsStandardInput = paths.some((path) => STANDARD_INPUT.test(path));
  }

  /** A `<(...)` can be read only once: a second run would find it empty. */
  get canRepeat(): boolean {
    return this.descriptors.length === 0;
  }

  /** `ownInput` takes the place of fieldmend's standard input. */
  async run(args: string[], ownInput?: string): Promise<Outcome> {
    const input =
      ownInput ?? (this.readsStandardInput ? await (this.input ??= buffer(process.stdin)) : undefined);
    const stdio = Array.from({ length: Math.max(2, ...this.descriptors) + 1 }, (_, index) =>
      index <= 2 ? 'pipe' : this.descriptors.includes(index) ? index : 'ignore',
    );
    const child = spawn(this.program, args, { env: this.env, stdio });
    const stop = () => child.kill();
    process.once('exit', stop);
    // A program that fails early closes its input, and its own message says why.
    child.stdin?.on('error', () => undefined).end(input);

    const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
    child.stdout?.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr?.on('data', (chunk: Buffer) => stderr.push(chunk));
    const code = await new Promise<number | null>((resolve, reject) => {
      child.on('close', resolve).on('error', (error) => reject(this.cannotStart(error)));
    }).finally(() => process.off('exit', stop));
    return { succeeded: code === 0, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() };
  }

  private cannotStart({ code = 'unknown error' }: NodeJS.ErrnoException): UsageError {
    return new UsageError(
      `The program ${this.program} ${code === 'ENOENT' ? 'was not found' : `could not be started (${code})`}.`,
      'Install it, or give its path. fieldmend starts no shell, so aliases and functions do not count.',
    );
  }
}
