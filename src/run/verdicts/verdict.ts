import {
  FreshInstall,
  isApplier,
  isTakenOver,
  type Blockers,
  type Owner,
  type Subject,
} from '../../compare/index.js';
import { messageOf } from '../../errors.js';
import { UNMERGEABLE, type DryRuns } from '../../forecast/index.js';
import { fieldPath, formatPath, type Path } from '../../model/fieldset/path.js';
import { resolve, resolves } from '../../model/fieldset/resolve.js';
import { refOf, type KubeObject } from '../../model/object/object.js';
import { shownValue } from '../../model/object/redact.js';
import { holdersAt } from '../../model/ownership/aliases.js';
import { entryId, parseEntries } from '../../model/ownership/entry.js';
import { isBuiltIn } from '../../model/ownership/versions.js';
import { shellCommand } from '../../model/text/shell.js';
import {
  diagnose,
  diagnoseClientSide,
  findRemedy,
  withoutUnknownFields,
  type Cure,
  type Diagnosis,
} from '../../repair/index.js';
import {
  count,
  isFailing,
  objectWords,
  PIPE_AGAIN,
  type ApplyReport,
  type BlockerReport,
  type ObjectReport,
  type RemedyReport,
} from '../../report/index.js';
import { isOutOfDate } from '../attempts.js';
import type { Invocation, LoadedSubject } from '../load/subject.js';

/** What the deployer's apply would do, and what to do about it. */
export interface Checked {
  report: Pick<ObjectReport, 'remedy' | 'hint'> & { apply: ApplyReport };
  /** What a passing apply does that its user may not expect. */
  warnings?: string[];
  blockers?: Blockers;
  cure?: Cure;
}

/** Undefined where the object has no manifest, or no deployer to apply it. */
export async function checkApply(
  given: LoadedSubject,
  runs: DryRuns,
  invocation?: Invocation,
): Promise<Checked | undefined> {
  const { next, deployer } = given;
  if (deployer.handsOff) return undefined;
  if (deployer.refusal) {
    const { message, hint } = deployer.refusal;
    return { report: { apply: { verdict: 'refused', blockers: [], message }, hint: `${message}. ${hint}` } };
  }
  if (!next || deployer.skip) return undefined;

  const { subject, manifest, diagnosis, warnings } = await diagnoseAsSent(given, next, runs);
  const apply = describeApply(subject, manifest, diagnosis);
  if (apply.scalesDown) {
    const { from, to } = apply.scalesDown;
    warnings.push(`Its apply scales it down from ${from} to ${count(to, 'replica')}.`);
  }
  if (!isFailing(apply)) return { report: { apply }, warnings };

  const { blockers } = diagnosis;
  if (!blockers && deployer.recreates && (await new FreshInstall(manifest, runs).object())) {
    warnings.push(
      `It will be deleted and made anew, since the server refuses the change: ${apply.message ?? ''}`,
    );
    return { report: { apply: { verdict: 'passes', blockers: [], recreates: true } }, warnings };
  }
  const cure = await findRemedy(subject, manifest, runs, diagnosis);
  if (typeof cure === 'string') return { report: { apply, hint: cure }, warnings, blockers };
  const remedy = remedyOf(subject, cure, invocation);
  return { report: { apply, hint: undefined, remedy }, warnings, blockers, cure };
}

/** Diagnoses the request that the deployer would really send. */
async function diagnoseAsSent(subject: LoadedSubject, manifest: KubeObject, runs: DryRuns) {
  const { clientSide, dropsUnknownFields, manager = '' } = subject.deployer;
  const warnings: string[] = [];
  const diagnosis = await (clientSide ? diagnoseClientSide : diagnose)(subject, manifest, runs);
  if (!dropsUnknownFields || !UNMERGEABLE.test(diagnosis.message ?? ''))
    return { subject, manifest, diagnosis, warnings };

  const sent = await withoutUnknownFields(manifest, (each) => runs.apply(each, manager, true));
  warnings.push(...describeUnknownFields(sent.unknown));
  const pruned = { ...subject, next: sent.manifest };
  return {
    subject: pruned,
    manifest: sent.manifest,
    diagnosis: await diagnose(pruned, sent.manifest, runs),
    warnings,
  };
}

export function describeUnknownFields(paths: string[]): string[] {
  return paths.map((path) => `Its type has no field ${path}, so its deployer leaves that out.`);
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

const REPLICAS = fieldPath('spec', 'replicas');

function describeApply(
  subject: Subject,
  manifest: KubeObject,
  { verdict, named, held, tree, message, unmatched = [], result }: Diagnosis,
): ApplyReport {
  const { live, deployer } = subject;
  const times = new Map(
    parseEntries(live.metadata.managedFields).map((entry) => [entryId(entry), entry.time]),
  );
  const rivalsAt = (path: Path) => holdersAt(live, tree, path).filter((owner) => !isApplier(owner, deployer));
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
  const from = resolve(live, REPLICAS);
  // No dry run shows a takeover. A count that goes with one falls back to the default.
  const scalers = rivalsAt(REPLICAS);
  const isReset =
    !resolves(manifest, REPLICAS) &&
    scalers.length > 0 &&
    scalers.every((owner) => isTakenOver(owner, subject));
  const to = result && isReset && isBuiltIn(live.apiVersion) ? 1 : resolve(result, REPLICAS);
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
    ...(typeof from === 'number' && typeof to === 'number' && to < from && { scalesDown: { from, to } }),
  };
}

function remedyOf(
  { live, context, deployer }: LoadedSubject,
  { flags, notes }: Cure,
  invocation?: Invocation,
): RemedyReport {
  const words = invocation?.words ?? [];
  const args = [
    ...['migrate', ...objectWords(refOf(live)), '--unblock'],
    ...words,
    ...(deployer.inferred && deployer.manager ? ['--to', deployer.manager] : []),
    ...flags,
    ...(invocation?.namesContext && context ? ['--context', context] : []),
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
