import { guardNamed, type Rule } from '../../guards/index.js';
import { groupOf, qualifiedKind } from '../../model/object/object.js';
import type { ErrorReport, FieldReport, ObjectReport, Report, Status } from '../model.js';
import { isPruned, type ForecastTotals } from '../totals.js';

// The wording that the formats share. Nothing here is escaped: each format does that for itself.

/** With thousands separators. `toLocaleString` costs more to start than a whole table to print. */
export function number(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function count(value: number, singular: string, plural = `${singular}s`): string {
  return `${number(value)} ${value === 1 ? singular : plural}`;
}

export type Names = ReturnType<typeof namesIn>;

export function namesIn({ objects, contexts }: Pick<Report, 'objects' | 'contexts'>) {
  const groups = new Map<string, string>();
  const ambiguous = new Set<string>();
  for (const { kind, apiVersion } of objects) {
    const group = groupOf(apiVersion);
    if ((groups.get(kind) ?? group) !== group) ambiguous.add(kind);
    groups.set(kind, group);
  }
  const severalContexts = contexts.length > 1;
  // With its group only where the report has two kinds of that name.
  const kind = (object: ObjectReport) => (ambiguous.has(object.kind) ? qualifiedKind(object) : object.kind);
  const name = (object: ObjectReport) =>
    `${kind(object)} ${object.namespace ? `${object.namespace}/` : ''}${object.name}` +
    (severalContexts && object.context ? ` in ${object.context}` : '');
  const some = (listed: readonly ObjectReport[], limit = 2) =>
    listed.slice(0, limit).map(name).join(', ') +
    (listed.length > limit ? ` and ${number(listed.length - limit)} more` : '');
  return { severalContexts, kind, object: name, some };
}

const STATUS_ORDER: readonly Status[] = [
  ...(['migrated', 'restored', 'verified', 'fixable', 'restorable', 'pending', 'different'] as const),
  ...(['review', 'failed', 'skipped', 'clean'] as const),
];

export function statusCounts({ summary }: Report): { status: Status; objects: number }[] {
  return STATUS_ORDER.map((status) => ({ status, objects: summary[status] ?? 0 })).filter(
    ({ objects }) => objects > 0,
  );
}

/** `Read 12 objects: 3 fixable, 1 to review, 8 clean.` */
export function summarySentence(report: Report): string {
  const parts = statusCounts(report).map(
    ({ status, objects }) => `${number(objects)} ${status === 'review' ? 'to review' : status}`,
  );
  const read = `Read ${count(report.summary.scanned, 'object')}`;
  return parts.length > 0 ? `${read}: ${parts.join(', ')}.` : `${read}.`;
}

export function incompleteSentence({ errors }: Report): string {
  return `Incomplete: ${count(errors.length, 'resource')} could not be read, so there may be more to find.`;
}

export function describeError({ context, resource, message }: ErrorReport, names: Names): string {
  return `${resource}${names.severalContexts && context ? ` in ${context}` : ''}: ${message}`;
}

export const NO_FORECAST =
  'A scan reads no values: only "fieldmend migrate --dry-run" can tell which of them are deleted ' +
  'and which are defaults that come back as they were.';

export const PRUNE_NOTICE =
  'A migration changes only ownership. The controller prunes at its next reconcile, with no commit to review.';

export const UNCHECKED =
  'local forecast: the server could not check it, so defaults may come back and the apply may be refused';

/** `3 values deleted, 1 changed` */
export function describeValues({ deleted, changed, added }: ForecastTotals): string {
  const others = Object.entries({ changed, added }).filter(([, values]) => values > 0);
  return [
    `${count(deleted, 'value')} deleted`,
    ...others.map(([verb, values]) => `${number(values)} ${verb}`),
  ].join(', ');
}

export function whyKept(rule: Rule | undefined): string {
  return rule ? `${rule}: ${guardNamed(rule).reason}` : 'by request: --keep or an earlier run kept it';
}

export const WHY_DEFERRED: Record<NonNullable<ObjectReport['deferred']>, string> = {
  limit: 'beyond --limit',
  'safe-only': 'content would change, and --safe-only is set',
  'max-rollouts': 'beyond --max-rollouts',
  interrupted: 'the run was interrupted',
  declined: 'you declined',
  'needs-source': 'ownership may not show what Git declares',
  unhealthy: 'it is not healthy to begin with',
  halted: 'the run halted',
};

/** What becomes of a field. With a forecast, its diff has the last word on a pruned one. */
export function fateOf(field: FieldReport): string {
  if (field.action === 'keep') return `kept (${field.rule ?? 'by request'})`;
  if (field.action === 'leave') return whyLeft(field);
  if (isPruned(field)) return 'deleted or reset to its default';
  if (field.heldBy !== undefined) return `stays, held by ${field.heldBy}`;
  return field.bookkeeping && field.class !== 'shared' ? 'bookkeeping' : 'changes owner';
}

/** Why a field is left alone, and the flag that would take it. */
export function whyLeft({ class: kind, manager, suspected, takeWith }: FieldReport): string {
  const flag = takeWith ?? { edit: '--take-edits', orphan: '--orphans' }[kind as string];
  const owner = manager ?? 'an unnamed manager';
  let why = `also owned by ${owner}`;
  if (kind === 'edit') why = `edited by hand with ${owner}`;
  if (kind === 'orphan') why = suspected ? 'owned by nobody, if still there' : 'owned by nobody';
  return flag ? `${why}; take with ${flag}` : why;
}

export function describeRelabel(relabel: NonNullable<ObjectReport['relabels']>[number]): string {
  const { manager, from, to, removed } = relabel;
  const why = removed ? `; the CRD no longer has ${from}, which makes every apply fail` : '';
  return `the entry of ${manager} moves from ${from} to ${to}${why}`;
}

/** `kubectl-client-side-apply, helm -> kustomize-controller` */
export function describeHandover({ staleManagers, target }: ObjectReport): string {
  const from = staleManagers.join(', ');
  return target === undefined ? from : `${from} -> ${target}`.trimStart();
}
