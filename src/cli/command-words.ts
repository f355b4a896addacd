// Tells a deploy command from fieldmend's own words. A command line can hold passwords, and the parser or a reader of
// files would repeat it in their complaint. So one that is out of place is refused first, and never quoted.
import { existsSync } from 'node:fs';
import { programOf } from '../deployers/command/program.js';
import { UsageError } from '../errors.js';

const DEPLOY_VERBS = ['install', 'upgrade', 'apply'];
/** What marks some other program's command line, which fieldmend must refuse and not take for file names. */
const VERBS = [...DEPLOY_VERBS, 'build', 'template', 'sync'];

const EXAMPLE = 'For example: fieldmend check -- helm upgrade web ./chart';

/** `--` also ends the flags before names of files, and a folder may well be called helm. */
export function splitAtDeployCommand(argv: string[]): { own: string[]; command?: string[] } {
  const dashes = argv.indexOf('--');
  const [own, rest] = dashes < 0 ? [argv, []] : [argv.slice(0, dashes), argv.slice(dashes + 1)];
  const areFiles = rest.every((word) => word === '-' || existsSync(word));
  const isCommand = programOf(rest[0] ?? '') !== undefined || hasVerb(rest, VERBS) || rest.some(isSetting);
  return !areFiles && isCommand ? { own, command: rest } : { own: argv };
}

export function refuseMisplacedCommand(argv: string[], takesDeployCommand: boolean): void {
  const { own, command } = splitAtDeployCommand(argv);
  if ([...own, command?.[0] ?? ''].some(isQuotedCommand)) {
    throw new UsageError(
      'A whole command line was given as one word.',
      `Give it after --, with no quotes around it. ${EXAMPLE}`,
    );
  }
  const isInOwn = own.some((word, index) => programOf(word) && hasVerb(own.slice(index), DEPLOY_VERBS));
  if (!takesDeployCommand && (command ?? isInOwn))
    throw new UsageError('Only diff, check and fix take a deploy command.', EXAMPLE);
  if (isInOwn) throw new UsageError('A deploy command goes after --.', EXAMPLE);
}

function isQuotedCommand(word: string): boolean {
  const parts = word.trim().split(/\s+/);
  if (parts.length < 2 || existsSync(word)) return false;
  // The word may be a flag with its value, as in --source="helm template web".
  const isProgram = (part: string) => programOf(part.replace(/^--[\w-]+=/, '')) !== undefined;
  return parts.slice(0, -1).some(isProgram) || parts.slice(1).some((part) => part.startsWith('--'));
}

function hasVerb([, ...words]: string[], verbs: string[]): boolean {
  return words.some((word) => verbs.includes(word) && !existsSync(word));
}

/** A flag or an assignment, which no type or file is likely to be called. */
const isSetting = (word: string) => /^(-.|\w[\w.-]*=)/.test(word) && !existsSync(word);
