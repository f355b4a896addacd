import { changedValues, namesManager } from '../../compare/index.js';
import { needsConsent, planObject } from '../../decide/index.js';
import type { DryRuns } from '../../forecast/index.js';
import { shellCommand } from '../../model/text/shell.js';
import { planRepair, type Repair } from '../../repair/index.js';
import {
  describePlan,
  differenceRows,
  isFailing,
  PIPE_AGAIN,
  type ObjectReport,
  type RemedyReport,
} from '../../report/index.js';
import { failed, isOutOfDate } from '../attempts.js';
import type { Instructions, LoadedSubject } from '../load/subject.js';
import { checkApply, checkApplyOrWarn, withVerdict } from '../verdicts/verdict.js';

/** What a command has found for one object. */
export interface Planned {
  report: ObjectReport;
  repair?: Repair;
  /** The repair clears the way for the deployer's apply. */
  unblocks?: boolean;
}

/** What the run's command does about one object. */
export function planFor(
  subject: LoadedSubject,
  runs: DryRuns,
  instructions: Instructions,
  known: ObjectReport,
): Promise<Planned> {
  const { unblock, fix } = subject.policy;
  if (fix)
    return planFix(subject, runs, instructions, known).then((planned) =>
      withChangedValues(planned, subject, runs),
    );
  return unblock
    ? planUnblock(subject, runs, instructions)
    : planMigration(subject, runs, instructions, known);
}

async function planMigration(
  subject: LoadedSubject,
  runs: DryRuns,
  { invocation }: Instructions,
  known: ObjectReport,
): Promise<Planned> {
  const warnings: string[] = [];
  const verdict = await checkApplyOrWarn(subject, runs, invocation, warnings);
  try {
    const repair = await planRepair(subject, runs);
    const report = describePlan(subject, repair.plan, [...warnings, ...repair.warnings]);
    return { repair, report: withVerdict(report, verdict) };
  } catch (error) {
    // An apply that is blocked has no forecast, and its remedy is the next step.
    if (isOutOfDate(error) || !isFailing(verdict?.report.apply)) throw error;
    return { report: { ...failed(known, error), ...verdict?.report } };
  }
}

/** Writes only a cure that needs no flag beyond this run's. Any other is shown as the remedy. */
async function planUnblock(
  subject: LoadedSubject,
  runs: DryRuns,
  { invocation }: Instructions,
): Promise<Planned> {
  const verdict = await checkApply(subject, runs, invocation);
  const cure = verdict?.cure;
  if (!cure || cure.flags.length > 0 || needsConsent(subject))
    return { report: withVerdict(describePlan(subject, planObject(subject)), verdict) };
  const { checked: repair } = cure;
  const report = { ...describePlan(subject, repair.plan, repair.warnings), apply: verdict.report.apply };
  return { report, repair, unblocks: true };
}

/** Clears the way for the deployer's apply, makes it the sole owner and removes the leftovers, in one write. */
async function planFix(
  subject: LoadedSubject,
  runs: DryRuns,
  instructions: Instructions,
  known: ObjectReport,
): Promise<Planned> {
  if (subject.policy.unblock || onlyAppliesBeside(subject)) {
    const planned = await planUnblock(
      { ...subject, policy: { ...subject.policy, unblock: true } },
      runs,
      instructions,
    );
    const { remedy, hint = subject.deployer.appliesBeside?.hint, ...report } = planned.report;
    return { ...planned, report: { ...report, hint: remedy?.flags ? flagsHint(remedy) : hint } };
  }

  const warnings: string[] = [];
  const verdict = await checkApplyOrWarn(subject, runs, instructions.invocation, warnings);
  const { apply, remedy, hint } = verdict?.report ?? {};
  const advice = remedy?.flags ? flagsHint(remedy) : hint;
  const withoutRepair = (): Planned => ({
    report: {
      ...describePlan(subject, planObject(subject), warnings),
      status: 'review',
      fields: [],
      apply,
      hint: advice,
    },
  });
  // A server-side apply that fails whatever is handed over would prune nothing, so nothing can be promised.
  const isHopeless = apply?.verdict === 'refused' && !verdict?.blockers;
  if (subject.deployer.refusal ?? (isHopeless && !subject.deployer.clientSide)) return withoutRepair();

  let repair: Repair;
  try {
    repair = await planRepair(subject, runs, verdict?.blockers);
  } catch (error) {
    if (isOutOfDate(error) || !isFailing(apply)) throw error;
    return advice === undefined ? { report: { ...failed(known, error), apply } } : withoutRepair();
  }

  const report = { ...describePlan(subject, repair.plan, [...warnings, ...repair.warnings]), apply };
  if (!isFailing(apply)) return { repair, report };
  if (verdict?.blockers && repair.plan.stillBlocking?.length === 0) return { repair, report, unblocks: true };
  const status = report.status === 'fixable' ? 'fixable' : 'review';
  return { repair, report: { ...report, status, stillBlocked: true, hint: advice ?? report.hint } };
}

/**
 * `fix` only ever removes. So it lists the values that someone has changed, and that the next deploy has to put right.
 * One that is in that deploy's way is listed as a blocker instead.
 */
async function withChangedValues(planned: Planned, subject: LoadedSubject, runs: DryRuns): Promise<Planned> {
  const { report } = planned;
  if (!subject.next || report.status === 'skipped' || report.status === 'failed') return planned;
  const blockers = report.apply?.blockers.map(({ path }) => path) ?? [];
  const leftToDeploy = differenceRows(subject, await changedValues(subject, runs)).filter(
    ({ attention, by, path }) => attention && by !== 'deployer' && !blockers.includes(path),
  );
  if (leftToDeploy.length === 0) return planned;
  const status = report.status === 'clean' ? 'review' : report.status;
  return { ...planned, report: { ...report, status, leftToDeploy } };
}

/** A deploy command displaces an object's deployer only if `--from` names that deployer. */
function onlyAppliesBeside({ deployer, current, policy }: LoadedSubject): boolean {
  const isDisplaced = current !== undefined && policy.from.some((glob) => namesManager(glob, current));
  return deployer.appliesBeside !== undefined && !isDisplaced;
}

function flagsHint({ flags = [], notes = [] }: RemedyReport): string {
  const explanations = notes.filter((note) => note !== PIPE_AGAIN);
  return [`To clear the way, add ${shellCommand(flags)}.`, ...explanations].join(' ');
}
