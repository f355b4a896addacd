import { deployerNamed, takenOverBy, type AppReport } from '../deployers/index.js';
import type { Forecast } from '../forecast/index.js';
import { memoized } from '../model/fieldset/memo.js';
import { formatPath, type Path } from '../model/fieldset/path.js';
import type { KubeObject } from '../model/object/object.js';
import { shellWord } from '../model/text/shell.js';
import { moves, type Decision, type Plan } from '../plan/index.js';
import type { FieldReport, ForecastReport, ObjectReport } from './model.js';

export interface Surroundings {
  context?: string;
  app?: AppReport;
  warnings?: readonly string[];
}

/** A plan as the reports tell it. */
export function describePlan(
  object: KubeObject,
  plan: Plan,
  { context, app, warnings = [] }: Surroundings = {},
): ObjectReport {
  const { status, skip, target, staleManagers, relabels, decisions, suspects } = plan;
  const fields = decisions.filter(({ kind }) => kind === 'value').map(describeDecision);
  for (const path of suspects) fields.push(describeOrphan(path, plan));
  const { name, namespace } = object.metadata;
  const report: ObjectReport = {
    context,
    apiVersion: plan.apiVersion,
    kind: object.kind,
    namespace: namespace || undefined,
    name,
    target,
    status,
    staleManagers,
    fields,
  };
  if (app) report.app = app;
  if (skip) Object.assign(report, status === 'skipped' ? skip : { hint: skip.hint });
  if (relabels.length > 0) report.relabels = relabels.map(({ id, ...relabel }) => relabel);
  const allWarnings = [...warnings, ...warningsAbout(plan)];
  if (allWarnings.length > 0) report.warnings = allWarnings;
  return report;
}

export function describeForecast({ checked, rollout, changes }: Forecast): ForecastReport {
  return {
    checked,
    rollout,
    changes: changes.map(({ path, index, ...values }) => ({
      path: formatPath(path),
      elements: path,
      ...values,
    })),
  };
}

function warningsAbout({ target, decisions }: Plan): string[] {
  const warnings = new Set<string | undefined>();
  for (const decision of decisions) {
    const { action, kind, owner } = decision;
    if (moves(decision) && owner.manager !== target) warnings.add(deployerNamed(owner.manager)?.whenLeft);
    const by =
      action === 'leave' &&
      decision.class === 'edit' &&
      kind === 'value' &&
      takenOverBy(target, owner.manager);
    if (by)
      warnings.add(
        `${by} takes over kubectl* edits by itself and then deletes them. To hold one, name it with --keep.`,
      );
  }
  return [...warnings].filter((warning) => warning !== undefined);
}

/** Objects mostly repeat each other's rows, and sharing those is what lets a large audit fit in memory. */
const rowsAt = memoized((path: Path) => ({ text: formatPath(path), seen: [] as [Decision, FieldReport][] }));
const MAX_ROWS_A_PATH = 16;

function describeDecision(decision: Decision): FieldReport {
  const { text, seen } = rowsAt(decision.path);
  for (const [other, row] of seen) if (readsTheSame(decision, other)) return row;
  const { owner, action, rule, bookkeeping, heldBy } = decision;
  const row: FieldReport = {
    path: text,
    ...(owner.role !== 'nobody' && { manager: owner.manager, operation: owner.operation }),
    class: decision.class,
    action,
    ...(rule && { rule }),
    ...(bookkeeping && { bookkeeping }),
    ...(heldBy !== undefined && { heldBy }),
    ...(owner.takeable && !rule && { takeWith: `--from ${shellWord(owner.manager)}` }),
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
