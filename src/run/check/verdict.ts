import { messageOf } from '../../errors.js';
import type { DryRuns } from '../../forecast/index.js';
import { formatPath, type Path } from '../../model/fieldset/path.js';
import { qualifiedKind, type KubeObject } from '../../model/object/object.js';
import { shownValue } from '../../model/object/redact.js';
import { holdersAt } from '../../model/ownership/aliases.js';
import { entryId, parseEntries } from '../../model/ownership/entry.js';
import { shellCommand } from '../../model/text/shell.js';
import { isApplier, type Subject } from '../../plan/index.js';
import type { Owner } from '../../policy/index.js';
import {
  isFailing,
  type ApplyReport,
  type BlockerReport,
  type ObjectReport,
  type RemedyReport,
} from '../../report/index.js';
import { isOutOfDate } from '../attempts.js';
import type { Invocation, LoadedSubject } from '../load/subject.js';
import { diagnose, type Diagnosis } from './diagnose.js';
import { findRemedy, type Cure } from './remedy.js';

/** What the deployer's apply would do, and what to do about it. */
export interface Checked {
  report: Pick<ObjectReport, 'remedy' | 'hint'> & { apply: ApplyReport };
  cure?: Cure;
}

/** Undefined where the object has no manifest that will be applied server-side. */
export async function checkApply(
  subject: LoadedSubject,
  runs: DryRuns,
  invocation?: Invocation,
): Promise<Checked | undefined> {
  const { next, delivery } = subject;
  if (!next || delivery.skip || delivery.handsOff || delivery.clientSide) return undefined;
  const diagnosis = await diagnose(subject, next, runs);
  const apply = describeApply(subject, next, diagnosis);
  if (!isFailing(apply)) return { report: { apply } };
  const cure = await findRemedy(subject, next, runs, diagnosis);
  if (typeof cure === 'string') return { report: { apply, hint: cure } };
  return { report: { apply, hint: undefined, remedy: remedyOf(subject, cure, invocation) }, cure };
}

/** As `checkApply`, for a command that has other work to do even if the server will not say. */
export function checkApplyOrWarn(
  subject: LoadedSubject,
  runs: DryRuns,
  invocation: Invocation | undefined,
  warnings: string[],
): Promise<Checked | undefined> {
  return checkApply(subject, runs, invocation).catch((error: unknown) => {
    if (isOutOfDate(error)) throw error;
    warnings.push(`Whether its manifest applies could not be checked: ${messageOf(error)}`);
    return undefined;
  });
}

/** An object whose manifest does not pass is never clean. */
export function withVerdict(report: ObjectReport, checked: Checked | undefined): ObjectReport {
  const status = report.status === 'clean' && isFailing(checked?.report.apply) ? 'review' : report.status;
  return { ...report, ...checked?.report, status };
}

function describeApply(
  { live, delivery }: Subject,
  manifest: KubeObject,
  { verdict, named, held, tree, message, unmatched = [] }: Diagnosis,
): ApplyReport {
  const times = new Map(
    parseEntries(live.metadata.managedFields).map((entry) => [entryId(entry), entry.time]),
  );
  const rivalsAt = (path: Path) => holdersAt(live, tree, path).filter((owner) => !isApplier(owner, delivery));
  const rowsFor = (path: Path, holders: Owner[]): BlockerReport[] => {
    const values = { live: shownValue(live, path), wanted: shownValue(manifest, path) };
    const owners = holders.map((owner) => ({
      manager: owner.manager,
      subresource: owner.subresource,
      since: times.get(entryId(owner)),
    }));
    return (owners.length > 0 ? owners : [{}]).map((owner) => ({
      path: formatPath(path),
      ...owner,
      ...values,
    }));
  };
  return {
    verdict,
    blockers: [
      ...named.flatMap((path) => rowsFor(path, rivalsAt(path))),
      ...unmatched.map((path) => ({ path })),
    ],
    ...(held.length > 0 && {
      held: held.flatMap(({ path, holders, rule }) =>
        rowsFor(path, holders).map((row) => ({ ...row, rule })),
      ),
    }),
    ...(verdict === 'refused' && { message }),
  };
}

function remedyOf(
  { live, context }: LoadedSubject,
  { flags, notes }: Cure,
  invocation?: Invocation,
): RemedyReport {
  const { name, namespace } = live.metadata;
  const words = invocation?.words ?? [];
  const args = [
    ...[
      'migrate',
      `${qualifiedKind(live).toLowerCase()}/${name}`,
      ...(namespace ? ['-n', namespace] : []),
      '--unblock',
    ],
    ...words,
    ...flags,
    ...(invocation?.namesContext && context ? ['--context', context] : []),
  ];
  const isPiped = words.some((word, index) => word === '-' && words[index - 1] === '--source');
  const all = [
    ...notes,
    ...(isPiped ? ['Pipe the same manifests into it, and add --dry-run or --yes.'] : []),
  ];
  return { args, command: shellCommand(['fieldmend', ...args]), ...(all.length > 0 && { notes: all }) };
}
