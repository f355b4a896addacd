import { isMadeByCluster, SCALER, type DeployerFacts } from '../compare/index.js';
import { moves, type Plan } from '../decide/index.js';
import { deployerNamed } from '../deployers/index.js';
import type { Change, Forecast } from '../forecast/index.js';
import { riskOf } from '../guards/index.js';
import { fieldPath, formatPath } from '../model/fieldset/path.js';
import { resolve } from '../model/fieldset/resolve.js';
import { EMPTY, has } from '../model/fieldset/set.js';
import { jsonEqual } from '../model/json/value.js';
import { qualifiedKind, refOf, type ObjectRef, type ObjectType } from '../model/object/object.js';
import { isApplyOf, parseEntries } from '../model/ownership/entry.js';
import { shellCommand, shellWord } from '../model/text/shell.js';
import { describeFields, type Describable } from './describe-fields.js';
import type { ChangeReport, ForecastReport, ObjectReport } from './model.js';

/** A subject, with what is known of it besides. */
export type Described = Describable &
  Partial<Pick<ObjectReport, 'context' | 'app' | 'release' | 'warnings'>> & {
    /** The command that would write with this run's flags, less its scope. */
    rerun?: string[];
  };

const CONTESTED =
  'Its release declares a field that only another manager owns, so its next upgrade may conflict or revert that. `fieldmend check` tells which.';
export const TAKES_OVER_EDITS =
  'takes over kubectl* edits by itself and then deletes them. To hold one, name it with --keep.';
const REJECTED_EDIT =
  'The server refuses to remove a hand edit, so the manifest probably replaces it. Pass the rendered manifests with --source.';

/** A plan as the reports tell it. */
export function describePlan(
  subject: Described,
  plan: Plan,
  moreWarnings: readonly string[] = [],
): ObjectReport {
  const { live, context, basis, app, release, warnings = [] } = subject;
  const { status, skip, deployer: target, staleManagers, relabels, decisions } = plan;
  const fields = describeFields(subject, plan);
  const { name, namespace } = live.metadata;
  const report: ObjectReport = {
    context,
    apiVersion: plan.apiVersion,
    kind: live.kind,
    namespace: namespace || undefined,
    name,
    target,
    basis: target === undefined ? undefined : basis,
    status,
    staleManagers,
    fields,
  };
  if (plan.needsConsent || (subject.deployer.inferred && !subject.deployer.listed)) report.inferred = true;
  if (status === 'skipped' && target === undefined && isMadeByCluster(live)) report.generated = true;
  if (app) report.app = app;
  if (release) report.release = release;
  const scaledByHand = skip && decisions.length === 0 ? undefined : scalingOf(subject);
  if (scaledByHand) report.scaledByHand = scaledByHand;
  if (skip) Object.assign(report, status === 'skipped' ? skip : { hint: skip.hint });
  else if (plan.needsConsent) report.hint = consentHint(subject);
  else if (decisions.some(({ contested }) => contested)) report.hint = CONTESTED;
  else if (decisions.some(({ action, rule }) => action === 'leave' && rule === 'rejected'))
    report.hint = REJECTED_EDIT;
  if (relabels.length > 0) report.relabels = relabels.map(({ id, ...relabel }) => relabel);
  const allWarnings = [...moreWarnings, ...warnings, ...(skip ? [] : warningsAbout(subject, plan))];
  if (allWarnings.length > 0) report.warnings = allWarnings;
  return report;
}

export function describeForecast(
  type: ObjectType,
  { checked, rollout, now, changes, byController, later }: Forecast,
  deployer?: DeployerFacts,
): ForecastReport {
  const describe = ({ path, index, ...values }: Change): ChangeReport => ({
    path: formatPath(path),
    elements: path,
    ...values,
    risk: values.bookkeeping ? 'metadata' : riskOf(type, path, values.from ?? values.to),
  });
  const saving = (change: ChangeReport) => ({
    ...change,
    keepWith: `--keep ${shellWord(`${type.kind}:${change.path}`)}`,
  });
  return {
    checked,
    rollout,
    ...(now && { now }),
    ...(deployer && { nextDeploy: deployer.nextApply }),
    ...(deployer && deployer.prunes !== 'by-itself' && { awaitsDeploy: true }),
    changes: changes.map(describe),
    ...(byController && { byController: byController.map(describe).map(saving) }),
    ...(later && { later: later.map(describe) }),
  };
}

/** The evidence is enough to report on, but a write needs the user's word. */
function consentHint({ live, deployer: { manager = '' }, rerun = ['fix'] }: Described): string {
  const [command = '', ...flags] = rerun;
  const words = ['fieldmend', command, ...objectWords(refOf(live)), ...flags, '--to', manager];
  return `${manager} seems to be its deployer. If it is, run: ${shellCommand(words)}`;
}

/** How a command line names one object. */
export function objectWords(ref: ObjectRef): string[] {
  return [typeAndName(ref), ...(ref.namespace ? ['-n', ref.namespace] : [])];
}

export function typeAndName(ref: ObjectRef): string {
  return `${qualifiedKind(ref).toLowerCase()}/${ref.name}`;
}

function warningsAbout({ deployer: facts }: Described, { deployer: target, decisions }: Plan): string[] {
  const warnings = new Set<string | undefined>();
  const deployer = deployerNamed(target);
  for (const decision of decisions) {
    const { action, kind, owner } = decision;
    const left = moves(decision) ? deployerNamed(owner.manager) : undefined;
    if (left && left !== deployer && !(left.usesRelease && deployer?.usesRelease))
      warnings.add(left.whenLeft);
    if (action !== 'leave' || decision.role !== 'hand-edit' || decision.isDeployers || kind !== 'value')
      continue;
    if (deployer?.takeover?.takes({ ...owner, fields: EMPTY }, facts.ignoredManagers) && facts.takesOver)
      warnings.add(`${deployer.takeover.by} ${TAKES_OVER_EDITS}`);
  }
  return [...warnings].filter((warning) => warning !== undefined);
}

const REPLICAS = fieldPath('spec', 'replicas');

function scalingOf({ live, whole, next, deployer }: Described): ObjectReport['scaledByHand'] {
  const { managedFields = [] } = live.metadata;
  const scaler = managedFields.find(
    ({ manager, subresource }) => manager === SCALER && subresource === 'scale',
  );
  if (!scaler) return undefined;
  const isInGit =
    next && whole
      ? jsonEqual(resolve(next, REPLICAS), resolve(live, REPLICAS))
      : parseEntries(managedFields).some(
          (entry) => isApplyOf(entry, deployer.manager) && has(entry.fields, REPLICAS),
        );
  return isInGit ? undefined : { since: scaler.time, replicas: whole ? resolve(live, REPLICAS) : undefined };
}
