import { isApplier, lastHas, nextValue, SCALER, type DeployerFacts, type Subject } from '../compare/index.js';
import { moves, type Decision, type Plan } from '../decide/index.js';
import { deployerNamed } from '../deployers/index.js';
import { mapChanges, type Forecast } from '../forecast/index.js';
import { riskOf } from '../guards/index.js';
import { fieldPath, formatPath } from '../model/fieldset/path.js';
import { resolve } from '../model/fieldset/resolve.js';
import { EMPTY, has, overlaps, setOf } from '../model/fieldset/set.js';
import { jsonEqual } from '../model/json/value.js';
import { weaklyMemoized } from '../model/memo.js';
import { contextWords, objectWords } from '../model/object/names.js';
import { refOf, type ObjectType } from '../model/object/object.js';
import { isApplyOf, parseEntries } from '../model/ownership/entry.js';
import { shellCommand, shellWord } from '../model/text/shell.js';
import type { Explained } from '../run/explain/explanation.js';
import type { LoadedSubject } from '../run/load/subject.js';
import type { ObjectResult } from '../run/result.js';
import { describeApply, describeRemedy, type Invocation } from './describe-apply.js';
import { describeDifferences } from './describe-differences.js';
import { describeFields } from './describe-fields.js';
import { describeReversal } from './describe-reversal.js';
import type { ChangeReport, Explanation, ForecastReport, ObjectReport } from './model.js';

const CONTESTED =
  'Its release declares a field that only another manager owns, so its next upgrade may conflict or revert that. `fieldmend check` tells which.';
export const TAKES_OVER_EDITS =
  'takes over kubectl* edits by itself and then deletes them. To hold one, name it with --keep.';
const REJECTED_EDIT =
  'The server refuses to remove a hand edit, so the manifest probably replaces it. Pass the rendered manifests with --source.';

/** One object's result as the reports tell it. */
export function describeResult(result: ObjectResult, invocation?: Invocation): ObjectReport {
  const { subject, differences, apply, plan, forecast, leftToDeploy, reversal, ...outcome } = result;
  const report: ObjectReport = Object.assign(outcome, {
    staleManagers: plan?.staleManagers ?? [],
    fields: subject && plan ? describeFields(subject, plan) : [],
  });
  if (subject && plan)
    addPlan(report, subject, plan, apply?.cure ? undefined : hintFor(subject, plan, invocation));
  if (subject?.lacksNamespace && result.namespace) report.lacksNamespace = true;
  if (differences) report.differences = describeDifferences(result, differences);
  if (apply) report.apply = describeApply(result, apply);
  if (apply?.cure) report.remedy = describeRemedy(result, apply.cure, invocation);
  if (leftToDeploy) report.leftToDeploy = describeDifferences(result, leftToDeploy);
  if (forecast)
    report.forecast = describeForecast(result, withDroppedByManifest(forecast, result), subject?.deployer);
  return reversal ? Object.assign(report, describeReversal(result, reversal)) : report;
}

export function describeExplanation(
  { result, ...explained }: Explained,
  invocation?: Invocation,
): Explanation {
  return { ...explained, report: describeResult(result, invocation) };
}

function addPlan(report: ObjectReport, subject: Subject, plan: Plan, hint: string | undefined): void {
  const { skip, relabels, decisions } = plan;
  const scaledByHand = skip && decisions.length === 0 ? undefined : scalingOf(subject);
  if (scaledByHand) report.scaledByHand = scaledByHand;
  if (hint !== undefined) report.hint ??= hint;
  if (relabels.length > 0) report.relabels = relabels.map(({ id, ...relabel }) => relabel);
  const warnings = skip ? [] : warningsAbout(subject, plan);
  if (warnings.length > 0) report.warnings = [...(report.warnings ?? []), ...warnings];
}

function hintFor(
  subject: LoadedSubject,
  { needsConsent, decisions }: Plan,
  invocation?: Invocation,
): string | undefined {
  return needsConsent && decisions.length > 0 ? consentHint(subject, invocation) : digestOf(decisions).hint;
}

/** What hints and warnings need to know of the decisions, which like objects share. */
const digestOf = weaklyMemoized((decisions: Decision[]) => {
  const ownersOf = (test: (each: Decision) => boolean) => [
    ...new Set(decisions.filter(test).map(({ owner }) => owner)),
  ];
  const isRejected = decisions.some(({ action, rule }) => action === 'leave' && rule === 'rejected');
  return {
    hint: decisions.some(({ contested }) => contested) ? CONTESTED : isRejected ? REJECTED_EDIT : undefined,
    losing: ownersOf(moves),
    editors: ownersOf(
      ({ action, role, isDeployers, kind }) =>
        action === 'leave' && role === 'hand-edit' && !isDeployers && kind === 'value',
    ),
  };
});

/** Helm's switch to server-side apply deletes what the chart drops, with or without this run. So that is the manifest's change. */
function withDroppedByManifest(forecast: Forecast, { subject, plan }: ObjectResult): Forecast {
  if (forecast.now || !plan || !subject?.deployer.absorbs) return forecast;
  const byRun = setOf(
    plan.decisions
      .filter(
        ({ kind, isDeployers, owner }) =>
          kind !== 'container' && !(isDeployers && isApplier(owner, subject.deployer)),
      )
      .filter(moves)
      .map(({ path }) => path),
  );
  const changes = forecast.changes.map((change) =>
    overlaps(byRun, change.path) || !lastHas(subject, change.path)
      ? change
      : { ...change, byManifest: true as const },
  );
  return { ...forecast, changes };
}

function describeForecast(type: ObjectType, forecast: Forecast, deployer?: DeployerFacts): ForecastReport {
  const described = mapChanges(forecast, ({ path, index, ...values }): ChangeReport => {
    const risk = values.bookkeeping ? 'metadata' : riskOf(type, path, values.from ?? values.to);
    return { path: formatPath(path), elements: path, ...values, risk };
  });
  for (const change of described.byController ?? [])
    change.keepWith = `--keep ${shellWord(`${type.kind}:${change.path}`)}`;
  if (!deployer) return described;
  return {
    ...described,
    nextDeploy: deployer.nextApply,
    awaitsDeploy: deployer.prunes !== 'by-itself' || undefined,
  };
}

/** The evidence is enough to report on, but a write needs the user's word. */
function consentHint(
  { live, context, deployer: { manager = '' } }: LoadedSubject,
  invocation?: Invocation,
): string {
  const [command = 'fix', ...flags] = invocation?.rerun ?? [];
  const where = invocation?.namesContext ? contextWords(context) : [];
  const words = ['fieldmend', command, ...objectWords(refOf(live)), ...flags, ...where, '--to', manager];
  return `${manager} seems to be its deployer. If it is, run: ${shellCommand(words)}`;
}

function warningsAbout({ deployer: facts }: Subject, { deployer: target, decisions }: Plan): string[] {
  const { losing, editors } = digestOf(decisions);
  const deployer = deployerNamed(target);
  const warnings = losing.flatMap(({ manager }) => {
    const left = deployerNamed(manager);
    return (left !== deployer && !(left?.usesRelease && deployer?.usesRelease) && left?.whenLeft) || [];
  });
  const takeover = facts.takesOver && deployer?.takeover;
  if (takeover && editors.some((owner) => takeover.takes({ ...owner, fields: EMPTY }, facts.ignoredManagers)))
    warnings.push(`${takeover.by} ${TAKES_OVER_EDITS}`);
  return [...new Set(warnings)];
}

const REPLICAS = fieldPath('spec', 'replicas');

function scalingOf(subject: Subject): ObjectReport['scaledByHand'] {
  const { live, whole, next, deployer } = subject;
  const { managedFields = [] } = live.metadata;
  const scaler = managedFields.find(
    ({ manager, subresource }) => manager === SCALER && subresource === 'scale',
  );
  if (!scaler) return undefined;
  const isInGit =
    next && whole
      ? jsonEqual(nextValue(subject, REPLICAS), resolve(live, REPLICAS))
      : parseEntries(managedFields).some(
          (entry) => isApplyOf(entry, deployer.manager) && has(entry.fields, REPLICAS),
        );
  return isInGit ? undefined : { since: scaler.time, replicas: whole ? resolve(live, REPLICAS) : undefined };
}
