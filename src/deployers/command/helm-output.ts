import { UsageError } from '../../errors.js';
import { tryParseJson } from '../../model/json/text.js';
import type { Json } from '../../model/json/value.js';
import { plainMessage } from './messages.js';
import type { Outcome } from './run-program.js';

/** Lines of progress may come before it. */
export function jsonIn(stdout: Buffer): Json | undefined {
  return tryParseJson(lastLineOf(stdout));
}

export const lastLineOf = (stdout: Buffer): string => stdout.toString().trimEnd().split('\n').at(-1) ?? '';

/** Warnings may come before it. */
export function errorOf({ stderr }: Outcome): string {
  return plainMessage(/^Error: (.*)/ms.exec(stderr)?.[1] ?? stderr);
}

export function helmFailure(error: string): UsageError {
  return new UsageError(
    `Helm's dry run failed: ${error || 'it gave no reason'}`,
    error.includes('"--dry-run" flag')
      ? 'A deploy command needs Helm 3.13 or later. With an older one, pipe `helm template` into fieldmend.'
      : 'Correct the command or the chart. Nothing was deployed.',
  );
}
