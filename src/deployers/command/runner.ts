import { buffer } from 'node:stream/consumers';
import { named, type CommandLine, type Flag } from './command-line.js';
import { runProgram, type Outcome } from './run-program.js';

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
    const { program, env, descriptors } = this;
    const whenMissing =
      'Install it, or give its path. fieldmend starts no shell, so aliases and functions do not count.';
    return runProgram(program, args, { env, input, descriptors, whenMissing });
  }
}
