import { timeOf, type StayingValue, type Subject } from '../compare/index.js';
import { formatPath } from '../model/fieldset/path.js';
import { contextWords, objectWords } from '../model/object/names.js';
import { shownValue } from '../model/object/redact.js';
import { shellCommand } from '../model/text/shell.js';
import type { ApplyCheck, Cure } from '../repair/index.js';
import type { ObjectResult } from '../run/result.js';
import { describeDifferences } from './describe-differences.js';
import { PIPE_AGAIN } from './formats/words.js';
import type { ApplyReport, BlockerReport, RemedyReport } from './model.js';

/** The flags of this run that a printed remedy must repeat. */
export interface Invocation {
  /** The command that clears the way for an apply, and its flag. */
  unblock: string[];
  words: string[];
  /** The command that would write with this run's flags, less its scope. */
  rerun: string[];
  namesContext: boolean;
}

export function describeApply(result: ObjectResult, apply: ApplyCheck): ApplyReport {
  const { subject } = result;
  const { oldEntries = [], overwrites = [], because, hazard, allowed } = apply;
  const edits = overwrites.map((each) => ({ ...each, nextApply: 'resets' as const, attention: true }));
  const overwritten = describeDifferences(result, edits).map(({ elements, ...edit }) => edit);
  const { verdict, inTheWay, held = [], unmatched = [], message, scalesDown, recreates } = apply;
  return {
    verdict,
    blockers: [
      ...inTheWay.flatMap((value) => blockerRows(subject, value)),
      ...unmatched.map((path) => ({ path })),
      ...oldEntries.map(({ manager, subresource, apiVersion }) => ({
        path: '.metadata.managedFields',
        manager,
        subresource,
        apiVersion,
      })),
    ],
    ...(held.length > 0 && {
      held: held.flatMap((value) => blockerRows(subject, value).map((row) => ({ ...row, rule: value.rule }))),
    }),
    ...(verdict === 'refused' && { message }),
    volatile: apply.volatile && { ...apply.volatile, paths: apply.volatile.paths.map(formatPath) },
    scalesDown,
    recreates,
    because,
    hazard,
    allowed,
    ...(edits.length > 0 && { overwrites: overwritten.map(({ path }) => path), overwritten }),
    conflictsOnSwitch: apply.conflictsOnSwitch?.map(formatPath),
  };
}

function blockerRows(subject: Subject | undefined, { path, holders }: StayingValue): BlockerReport[] {
  const owners = holders.map((owner) => ({
    manager: owner.manager,
    subresource: owner.subresource,
    since: subject && timeOf(subject.live, { owner }),
  }));
  const values = {
    live: subject && shownValue(subject.live, path),
    wanted: subject?.next && shownValue(subject.next, path),
  };
  return (owners.length > 0 ? owners : [{}]).map((owner) => ({
    path: formatPath(path),
    ...owner,
    ...values,
  }));
}

export function describeRemedy(
  result: ObjectResult,
  { flags, notes }: Cure,
  invocation?: Invocation,
): RemedyReport {
  const { context, subject } = result;
  const words = invocation?.words ?? [];
  const [command = 'migrate', ...unblocking] = invocation?.unblock ?? ['migrate', '--unblock'];
  const args = [
    ...[command, ...objectWords(result), ...unblocking],
    ...words,
    ...(subject?.deployer.inferred && result.target ? ['--to', result.target] : []),
    ...flags,
    ...contextWords(invocation?.namesContext ? context : undefined),
  ];
  const isPiped = words.some((word, index) => word === '-' && words[index - 1] === '--source');
  const all = [...notes, ...(isPiped ? [PIPE_AGAIN] : [])];
  return {
    args,
    command: shellCommand(['fieldmend', ...args]),
    ...(flags.length > 0 && { flags }),
    ...(all.length > 0 && { notes: all }),
  };
}
