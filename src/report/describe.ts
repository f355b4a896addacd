import { deployerNamed } from '../deployers/index.js';
import type { Change, Forecast } from '../forecast/index.js';
import { riskOf } from '../guards/index.js';
import { memoized } from '../model/fieldset/memo.js';
import { fieldPath, formatPath, type Path } from '../model/fieldset/path.js';
import { resolve } from '../model/fieldset/resolve.js';
import { covers, EMPTY, has, setOf } from '../model/fieldset/set.js';
import { groupBy } from '../model/group.js';
import { jsonEqual } from '../model/json/value.js';
import type { ObjectType } from '../model/object/object.js';
import { shownValue } from '../model/object/redact.js';
import { isServerDefault } from '../model/object/server-defaults.js';
import { entryId, identityOf, isApplyOf, parseEntries } from '../model/ownership/entry.js';
import { shellWord } from '../model/text/shell.js';
import { moves, prunes, type Decision, type Plan, type Subject } from '../plan/index.js';
import { reach, SCALER, type KeepRule } from '../policy/index.js';
import type { ChangeReport, FieldReport, ForecastReport, ObjectReport } from './model.js';

/** A subject, with what is known of it besides. */
export type Described = Subject &
  Partial<Pick<ObjectReport, 'context' | 'app' | 'release' | 'warnings'>> & { keepRules?: KeepRule[] };

const CONTESTED =
  'Its release declares a field that only another manager owns, so its next upgrade may conflict or revert that. `fieldmend check` tells which.';
export const TAKES_OVER_EDITS =
  'takes over kubectl* edits by itself and then deletes them. To hold one, name it with --keep.';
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
  const rows = describeFields(subject, decisions);
  const fields =
    suspects.length > 0 ? [...rows, ...suspects.map((path) => describeOrphan(path, plan))] : rows;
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
  const scaledByHand = skip && decisions.length === 0 ? undefined : scalingOf(subject);
  if (scaledByHand) report.scaledByHand = scaledByHand;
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
      warnings.add(`${deployer.takeover.by} ${TAKES_OVER_EDITS}`);
  }
  return [...warnings].filter((warning) => warning !== undefined);
}

const REPLICAS = fieldPath('spec', 'replicas');

function scalingOf({ live, whole, next, delivery }: Subject): ObjectReport['scaledByHand'] {
  const { managedFields = [] } = live.metadata;
  const scaler = managedFields.find(
    ({ manager, subresource }) => manager === SCALER && subresource === 'scale',
  );
  if (!scaler) return undefined;
  const isInGit =
    next && whole
      ? jsonEqual(resolve(next, REPLICAS), resolve(live, REPLICAS))
      : parseEntries(managedFields).some(
          (entry) => isApplyOf(entry, delivery.target) && has(entry.fields, REPLICAS),
        );
  return isInGit ? undefined : { since: scaler.time, replicas: whole ? resolve(live, REPLICAS) : undefined };
}

/**
 * For each value that goes with its whole map, the outermost such map. A forecast shows that as one deletion, so a
 * scan must count it as one. A map that holds only defaults, or is itself a default, comes back.
 */
function mapsThatGo(type: ObjectType, decisions: Decision[]): Map<Decision, string> | undefined {
  const maps = decisions.filter((each) => each.emptied && prunes(each) && !isServerDefault(type, each.path));
  if (maps.length === 0) return undefined;
  const going = setOf(maps.map(({ path }) => path));
  const outermost = ({ path }: Decision) =>
    formatPath(path.slice(0, path.findIndex((_, index) => has(going, path.slice(0, index + 1))) + 1));
  const values = decisions.filter(({ kind, path }) => kind === 'value' && covers(going, path));
  const groups = [...groupBy(values, outermost)].filter(
    ([, parts]) =>
      parts.some(({ path }) => !isServerDefault(type, path)) && !parts.some(({ bookkeeping }) => bookkeeping),
  );
  return new Map(groups.flatMap(([map, parts]) => parts.map((part) => [part, map])));
}

const sharedRows = new WeakMap<Decision[], FieldReport[]>();

/** Objects that share their decisions share their rows, unless those tell of values, dates or the config file's rules. */
function describeFields(subject: Described, decisions: Decision[]): FieldReport[] {
  const mayShare = !subject.whole && !subject.keepRules?.length;
  const shared = mayShare ? sharedRows.get(decisions) : undefined;
  if (shared) return shared;
  const maps = subject.whole ? undefined : mapsThatGo(subject.live, decisions);
  const rows = decisions
    .filter(({ kind }) => kind === 'value')
    .map((decision) => describeField(subject, decision, maps?.get(decision)));
  if (mayShare && !decisions.some(({ owner }) => owner.role === 'edit')) sharedRows.set(decisions, rows);
  return rows;
}

/** What a row has besides its decision. */
type RowNotes = Pick<FieldReport, 'risk' | 'default' | 'within' | 'reason'>;

/** A hand edit has its date, and its value where content was read. */
function describeField(
  { live, whole, keepRules }: Described,
  decision: Decision,
  within?: string,
): FieldReport {
  const { path, owner, action } = decision;
  const isUndeclared = decision.class !== 'shared' && decision.class !== 'blocked';
  const rule =
    action === 'keep' ? keepRules?.find((each) => reach('keep', each.path, live, path) > 0) : undefined;
  const row = describeDecision(decision, {
    risk: isUndeclared ? riskOf(live, path) : undefined,
    default:
      (isUndeclared &&
        !whole &&
        (owner.role === 'deployer' || prunes(decision)) &&
        isServerDefault(live, path)) ||
      undefined,
    within,
    reason: rule && (rule.reason ?? ''),
  });
  if (owner.role !== 'edit' || decision.class === 'shared') return row;
  const since = live.metadata.managedFields?.find((raw) => entryId(identityOf(raw)) === entryId(owner))?.time;
  return { ...row, since, value: whole ? shownValue(live, path) : undefined };
}

/** Objects mostly repeat each other's rows, and sharing those is what lets a large audit fit in memory. */
const rowsAt = memoized((path: Path) => ({ text: formatPath(path), seen: [] as [Decision, FieldReport][] }));
const MAX_ROWS_A_PATH = 16;

function describeDecision(decision: Decision, marks: RowNotes): FieldReport {
  const { risk, within, reason } = marks;
  const { text, seen } = rowsAt(decision.path);
  for (const [other, row] of seen) {
    const isAlike =
      row.risk === risk && row.default === marks.default && row.within === within && row.reason === reason;
    if (isAlike && readsTheSame(decision, other)) return row;
  }
  const { owner, action, rule, bookkeeping, heldBy, held, contested } = decision;
  const row: FieldReport = {
    path: text,
    ...(owner.role !== 'nobody' && { manager: owner.manager, operation: owner.operation }),
    class: decision.class,
    action,
    ...(rule && { rule }),
    ...(held && { held }),
    ...(risk && { risk }),
    ...(marks.default && { default: true }),
    ...(within && { within }),
    ...(reason !== undefined && { reason }),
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
