import { deployerNamed } from '../deployers/index.js';
import type { Change, Forecast } from '../forecast/index.js';
import { riskOf, type Risk } from '../guards/index.js';
import { memoized } from '../model/fieldset/memo.js';
import { formatPath, type Path } from '../model/fieldset/path.js';
import { EMPTY } from '../model/fieldset/set.js';
import type { ObjectType } from '../model/object/object.js';
import { shownValue } from '../model/object/redact.js';
import { entryId, identityOf } from '../model/ownership/entry.js';
import { shellWord } from '../model/text/shell.js';
import { moves, type Decision, type Plan, type Subject } from '../plan/index.js';
import type { ChangeReport, FieldReport, ForecastReport, ObjectReport } from './model.js';

/** A subject, with what is known of it besides. */
export type Described = Subject & Partial<Pick<ObjectReport, 'context' | 'app' | 'release' | 'warnings'>>;

const CONTESTED =
  'Its release declares a field that only another manager owns, so its next upgrade may conflict or revert that. `fieldmend check` tells which.';
const REJECTED_EDIT =
  'The server refuses to remove a hand edit, so Git probably replaces it. Pass the rendered manifests with --source.';

/** A plan as the reports tell it. */
export function describePlan(
  subject: Described,
  plan: Plan,
  moreWarnings: readonly string[] = [],
): ObjectReport {
  const { live, context, basis, app, release, warnings = [] } = subject;
  const { status, skip, target, staleManagers, relabels, decisions, suspects } = plan;
  const fields = decisions
    .filter(({ kind }) => kind === 'value')
    .map((decision) => describeField(subject, decision));
  for (const path of suspects) fields.push(describeOrphan(path, plan));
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
  if (app) report.app = app;
  if (release) report.release = release;
  if (skip) Object.assign(report, status === 'skipped' ? skip : { hint: skip.hint });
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
    changes: changes.map(describe),
    ...(byController && { byController: byController.map(describe).map(saving) }),
    ...(later && { later: later.map(describe) }),
  };
}

function warningsAbout({ live, delivery }: Subject, { target, decisions }: Plan): string[] {
  const warnings = new Set<string | undefined>();
  const deployer = deployerNamed(target);
  for (const decision of decisions) {
    const { action, kind, owner } = decision;
    const left = moves(decision) ? deployerNamed(owner.manager) : undefined;
    if (left && left !== deployer && !(left.usesRelease && deployer?.usesRelease))
      warnings.add(left.whenLeft);
    if (action !== 'leave' || decision.class !== 'edit' || kind !== 'value') continue;
    if (
      deployer?.takeover?.takes({ ...owner, fields: EMPTY }, live.metadata, delivery.managers) &&
      delivery.takesOver
    )
      warnings.add(
        `${deployer.takeover.by} takes over kubectl* edits by itself and then deletes them. To hold one, name it with --keep.`,
      );
  }
  return [...warnings].filter((warning) => warning !== undefined);
}

/** A hand edit has its date, and its value where content was read. */
function describeField({ live, whole }: Subject, decision: Decision): FieldReport {
  const { path, owner } = decision;
  const row = describeDecision(
    decision,
    decision.class === 'shared' || decision.class === 'blocked' ? undefined : riskOf(live, path),
  );
  if (owner.role !== 'edit' || decision.class === 'shared') return row;
  const since = live.metadata.managedFields?.find((raw) => entryId(identityOf(raw)) === entryId(owner))?.time;
  return { ...row, since, value: whole ? shownValue(live, path) : undefined };
}

/** Objects mostly repeat each other's rows, and sharing those is what lets a large audit fit in memory. */
const rowsAt = memoized((path: Path) => ({ text: formatPath(path), seen: [] as [Decision, FieldReport][] }));
const MAX_ROWS_A_PATH = 16;

function describeDecision(decision: Decision, risk: Risk | undefined): FieldReport {
  const { text, seen } = rowsAt(decision.path);
  for (const [other, row] of seen) if (row.risk === risk && readsTheSame(decision, other)) return row;
  const { owner, action, rule, bookkeeping, heldBy, held, contested } = decision;
  const row: FieldReport = {
    path: text,
    ...(owner.role !== 'nobody' && { manager: owner.manager, operation: owner.operation }),
    class: decision.class,
    action,
    ...(rule && { rule }),
    ...(held && { held }),
    ...(risk && { risk }),
    ...(bookkeeping && { bookkeeping }),
    ...(heldBy !== undefined && { heldBy }),
    ...(owner.takeable && !rule && { takeWith: `--from ${shellWord(owner.manager)}` }),
    ...(contested && owner.role === 'edit' && { takeWith: '--unblock' }),
  };
  if (seen.length < MAX_ROWS_A_PATH) seen.push([decision, row]);
  return row;
}

function readsTheSame(a: Decision, b: Decision): boolean {
  return (
    a.class === b.class &&
    a.action === b.action &&
    a.rule === b.rule &&
    a.bookkeeping === b.bookkeeping &&
    a.heldBy === b.heldBy &&
    a.held === b.held &&
    a.contested === b.contested &&
    a.owner.manager === b.owner.manager &&
    a.owner.operation === b.owner.operation &&
    a.owner.takeable === b.owner.takeable
  );
}

function describeOrphan(path: Path, { suspectsConfirmed }: Plan): FieldReport {
  return {
    path: formatPath(path),
    class: 'orphan',
    action: 'leave',
    ...(!suspectsConfirmed && { suspected: true }),
  };
}
