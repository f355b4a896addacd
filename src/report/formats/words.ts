import { guardNamed } from '../../guards/index.js';
import { stringifyJson } from '../../model/json/text.js';
import type { Json } from '../../model/json/value.js';
import { groupOf, qualifiedKind } from '../../model/object/object.js';
import { KEEPER } from '../../model/ownership/entry.js';
import { clip } from '../../model/text/printable.js';
import { SCALER } from '../../policy/index.js';
import type { ErrorReport, FieldReport, ObjectReport, Report } from '../model.js';
import { isPruned, type ForecastTotals } from '../totals.js';

// The wording that the formats share. Nothing here is escaped: each format does that for itself.

/** With thousands separators. `toLocaleString` costs more to start than a whole table to print. */
export function number(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function count(value: number, singular: string, plural = `${singular}s`): string {
  return `${number(value)} ${value === 1 ? singular : plural}`;
}

/** The first few, and how many more there are. */
export function someOf<Item>(
  items: readonly Item[],
  limit: number,
  nameOf: (item: Item) => string = String,
): string {
  const more = items.length > limit ? ` and ${number(items.length - limit)} more` : '';
  return items.slice(0, limit).map(nameOf).join(', ') + more;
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
  const some = (listed: readonly ObjectReport[], limit = 2) => someOf(listed, limit, name);
  return { severalContexts, kind, object: name, some };
}

export function incompleteSentence({ errors }: Report): string {
  return `Incomplete: ${count(errors.length, 'resource')} could not be read, so there may be more to find.`;
}

export function describeError({ context, resource, message }: ErrorReport, names: Names): string {
  return `${resource}${names.severalContexts && context ? ` in ${context}` : ''}: ${message}`;
}

export const NO_FORECAST =
  'A scan reads no values. "fieldmend migrate --dry-run" asks the server, and shows them.';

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

const LONGEST_VALUE = 120;

export const shortValue = (value: Json | undefined): string => clip(stringifyJson(value), LONGEST_VALUE);

export const dayOf = (time: string): string => time.replace(/T.*/, '');

export function managerName(manager: string, subresource?: string): string {
  if (manager === SCALER && subresource === 'scale') return 'kubectl scale';
  return `${manager || 'an unnamed manager'}${subresource ? ` (through the ${subresource} subresource)` : ''}`;
}

type Keeping = Pick<FieldReport, 'rule' | 'held' | 'reason' | 'manager'>;

/** The guard's name, or else who decided. */
export function keptLabel({ rule, held, reason, manager }: Keeping): string {
  if (rule) return rule;
  if (reason !== undefined) return 'by the config file';
  if (held) return 'held since an earlier run';
  return manager === KEEPER ? 'since an earlier run' : 'by --keep';
}

export function whyKept(field: Keeping): string {
  const { rule, held, reason, manager } = field;
  const decided = reason ? `; the config file says: ${reason}` : '';
  if (rule) return `${held ? 'held' : 'kept'} by the guard "${rule}": ${guardNamed(rule).reason}${decided}`;
  if (reason !== undefined) return `kept by the config file${reason && `: ${reason}`}`;
  if (held)
    return 'held since an earlier run; "fieldmend migrate --dry-run" checks whether it still has to be';
  return manager === KEEPER ? 'kept since an earlier run; --unprotect kept lets it go' : 'kept by --keep';
}

export const WHY_DEFERRED: Record<NonNullable<ObjectReport['deferred']>, string> = {
  limit: 'beyond --limit',
  'safe-only': 'content would change, and --safe-only is set',
  'max-rollouts': 'beyond --max-rollouts',
  interrupted: 'the run was interrupted',
  declined: 'you declined',
  'needs-source': 'ownership cannot tell what Git declares; give --source',
  unhealthy: 'unhealthy before any change',
  halted: 'the run halted after a failure',
};

/** What becomes of a field. With a forecast, its diff has the last word on a pruned one. */
export function fateOf(field: FieldReport): string {
  if (field.action === 'keep') return `${field.held ? 'held' : 'kept'} (${keptLabel(field)})`;
  if (field.action === 'leave') return whyLeft(field);
  if (isPruned(field)) return field.default ? 'reset to its default' : 'deleted or reset to its default';
  if (field.heldBy !== undefined) return `stays, held by ${field.heldBy}`;
  return field.bookkeeping && field.class !== 'shared' ? 'bookkeeping' : 'changes owner';
}

/** Why a field is left alone, and the flag that would take it. */
export function whyLeft({ class: kind, manager, suspected, takeWith }: FieldReport): string {
  const flag = takeWith ?? { edit: '--take-edits', orphan: '--orphans' }[kind as string];
  const owner = manager ?? 'an unnamed manager';
  let why = `${takeWith === '--unblock' ? 'owned only' : 'also owned'} by ${owner}`;
  if (kind === 'edit') why = `edited by hand with ${owner}`;
  if (kind === 'orphan') why = suspected ? 'owned by nobody, if still there' : 'owned by nobody';
  return flag ? `${why}; take with ${flag}` : why;
}

export function describeRelabel(relabel: NonNullable<ObjectReport['relabels']>[number]): string {
  const { manager, from, to, removed } = relabel;
  const why = removed ? `; the CRD no longer has ${from}, which makes every apply fail` : '';
  return `the entry of ${manager} moves from ${from} to ${to}${why}`;
}

/** `kubectl-client-side-apply, helm -> kustomize-controller`. With `--now` there may be no handover. */
export function describeHandover({ staleManagers, target, forecast }: ObjectReport): string {
  const from = staleManagers.join(', ');
  if (forecast?.now) return `deployer: ${target ?? ''}${from && `; stale: ${from}`}`;
  if (target === undefined) return from;
  return from ? `${from} -> ${target}` : `to ${target}`;
}
