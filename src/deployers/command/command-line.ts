import { UsageError } from '../../errors.js';
import type { Destination } from './cluster.js';

/** A switch that stands alone has no value. */
export interface Flag {
  name: string;
  value?: string;
}

export interface CommandLine {
  program: string;
  verb: string;
  flags: Flag[];
  /** The words after the verb that are no flags. */
  operands: string[];
}

/** What must be known of a program to tell its flags from their values. */
export interface Syntax {
  title: string;
  verbs: string[];
  shorthands: Partial<Record<string, string>>;
  /** Undefined for an unknown flag. `verb` is undefined for a flag that comes before it. */
  takesValue(name: string, verb: string | undefined): boolean | undefined;
}

export const SUPPORTED_COMMANDS =
  'Give `helm install`, `helm upgrade` or `kubectl apply`, with no alias or plugin. Or render the manifests yourself, and pipe them in.';

/**
 * Reads a command line as Go's pflag does. What fieldmend runs is written afresh from the result, so no word can mean
 * one thing here and another to the program. Errors never quote a value or an operand, which may be a password.
 */
export function parseCommandLine([program = '', ...words]: string[], syntax: Syntax): CommandLine {
  const flags: Flag[] = [];
  const operands: string[] = [];
  let verb: string | undefined;

  function add(name: string, attached: string | undefined): void {
    if (name === 'dry-run') {
      throw new UsageError(
        'The deploy command has a --dry-run of its own.',
        'Leave it out. fieldmend runs the command as a dry run, and never deploys.',
      );
    }
    const takesValue = syntax.takesValue(name, verb);
    if (takesValue === undefined && attached === undefined) {
      throw new UsageError(
        `fieldmend does not know ${syntax.title}'s flag --${name}, so it cannot make the command safe.`,
        `Check its spelling. If it is right, write it as --${name}=VALUE, or leave it out.`,
      );
    }
    const value = attached ?? (takesValue ? words.shift() : undefined);
    if (takesValue && value === undefined)
      throw new UsageError(
        `The deploy command's --${name} lacks its value.`,
        'Give it one, or leave it out.',
      );
    flags.push({ name, value });
  }

  /** In `-if values.yaml` and `-nshop`, the first letter that takes a value ends the run of letters. */
  function addShorthands(letters: string): void {
    const [letter, rest] = [letters.charAt(0), letters.slice(1)];
    const name = syntax.shorthands[letter];
    if (name === undefined) {
      throw new UsageError(
        `fieldmend does not know ${syntax.title}'s flag -${letter}, so it cannot make the command safe.`,
        'Write it by its long name, or leave it out.',
      );
    }
    if (/^=./s.test(rest)) {
      add(name, rest.slice(1));
    } else if (syntax.takesValue(name, verb)) {
      add(name, rest || undefined);
    } else {
      add(name, undefined);
      if (rest) addShorthands(rest);
    }
  }

  const unsupported = (suggestion = SUPPORTED_COMMANDS) =>
    new UsageError(`fieldmend cannot take this ${syntax.title} command.`, suggestion);

  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, name, value] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (word === '--') operands.push(...words.splice(0));
    // kubectl reads --dry_run as --dry-run.
    else if (name !== undefined) add(name.replaceAll('_', '-'), value);
    else if (word.startsWith('-') && word !== '-') addShorthands(word.slice(1));
    else if (verb !== undefined) operands.push(word);
    else if (syntax.verbs.includes(word)) verb = word;
    else if (word === 'uninstall')
      throw unsupported('For an uninstall, use `fieldmend check --remove release/NAMESPACE/NAME`.');
    else throw unsupported();
  }
  if (verb === undefined) throw unsupported();
  return { program, verb, flags, operands };
}

/** Each flag is one word, so none can take the next for its value. After `--`, no operand can pass for a flag. */
export function spell(flags: Flag[], operands: string[] = []): string[] {
  const words = flags.map(({ name, value }) => (value === undefined ? `--${name}` : `--${name}=${value}`));
  return [...words, '--', ...operands];
}

export const named = (flags: Flag[], names: string[]) => flags.filter(({ name }) => names.includes(name));
export const without = (flags: Flag[], names: string[]) => flags.filter(({ name }) => !names.includes(name));

/** Where a flag is repeated, the last counts. */
export function valueOf(flags: Flag[], name: string): string | undefined {
  return flags.findLast((flag) => flag.name === name)?.value;
}

export function isOn(flags: Flag[], name: string): boolean {
  const flag = flags.findLast((each) => each.name === name);
  if (!flag) return false;
  if (/^(?:1|t|T|true|True|TRUE)$/.test(flag.value ?? 'true')) return true;
  if (/^(?:0|f|F|false|False|FALSE)$/.test(flag.value ?? '')) return false;
  throw new UsageError(`The deploy command's --${name} is neither true nor false.`, 'Correct its value.');
}

/** Reads a table of flags, with white space between their names. */
export const names = (table: string) => table.trim().split(/\s+/);

/** The flags that aim a program at the destination. `spelling` has its names for them. */
export function flagsAimedAt(
  { context, namespace, as, asGroups = [] }: Destination,
  spelling: Record<'context' | 'as' | 'asGroup', string>,
): Flag[] {
  return [
    { name: spelling.context, value: context },
    { name: 'namespace', value: namespace },
    { name: spelling.as, value: as },
    ...asGroups.map((value) => ({ name: spelling.asGroup, value })),
  ].filter(({ value }) => value);
}
