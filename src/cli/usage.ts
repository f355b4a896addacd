import { UsageError } from '../errors.js';

/**
 * oclif reads kubectl's `--yes=false` as `--yes` and an argument "false", which is the opposite of what was meant.
 */
export function refuseValuedSwitches(
  argv: readonly string[],
  flags: Record<string, { type: string; char?: string }>,
): void {
  const end = argv.indexOf('--');
  for (const word of end < 0 ? argv : argv.slice(0, end)) {
    const [, typed] = /^(-[^=]+)=/.exec(word) ?? [];
    const isSwitch = Object.entries(flags).some(
      ([name, { type, char }]) => type === 'boolean' && [`--${name}`, char && `-${char}`].includes(typed),
    );
    if (typed && isSwitch) {
      throw new UsageError(
        `${typed} takes no value.`,
        `Write ${typed} alone to turn it on, or leave it out.`,
      );
    }
  }
}

/**
 * The parser's complaint on one line, less its preamble and its advice on flags that are greedy, as ours are not.
 * Of words that it does not know, only flags' names are repeated: the rest may be another program's passwords.
 */
export function parserComplaint(message: string): string {
  return message
    .replace(/(?<=^Nonexistent flags?: ).*/s, (words) =>
      (words.match(/(?<=^|, )(?:--[\w-]+|-\w)/g) ?? []).join(', '),
    )
    .replace(/^Unexpected arguments?: .*/s, 'There are more arguments than this command takes.')
    .replace(/^The following errors? occurred:|Note: --[^]*|See more help with --help/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}
