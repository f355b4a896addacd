import { SCALER } from '../../compare/index.js';
import { guardNamed, RISKS, type Risk } from '../../guards/index.js';
import { stringifyJson } from '../../model/json/text.js';
import type { Json } from '../../model/json/value.js';
import { groupOf, qualifiedKind, type ObjectType } from '../../model/object/object.js';
import { KEEPER } from '../../model/ownership/entry.js';
import { clip } from '../../model/text/printable.js';
import { shellWord } from '../../model/text/shell.js';
import { count, number, someOf } from '../../model/text/words.js';
import type { RunName } from '../../run/past/run-name.js';
import type { ErrorReport, FieldReport, ObjectReport, Report } from '../model.js';
import { isPruned, type ForecastTotals } from '../totals.js';

// The wording that the formats share. Nothing here is escaped: each format does that for itself.

/** `2 security, 5 config` */
export function riskTally(items: readonly { risk?: Risk }[]): string {
  return tally(RISKS.map((risk) => [risk, items.filter((item) => item.risk === risk).length]));
}

export const riskSuffix = (items: readonly { risk?: Risk }[]) => riskTally(items).replace(/.+/, ' ($&)');

export function tally(counts: [string, number][]): string {
  return counts.flatMap(([label, value]) => (value > 0 ? [`${number(value)} ${label}`] : [])).join(', ');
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
  'A scan reads no values. "fieldmend fix --dry-run" asks the server, and shows them.';

export const UNATTENDED_PRUNE =
  'The deployer prunes by itself, often within minutes and with no commit to review.';

export const PIPE_AGAIN = 'Pipe the same manifests into it, and add --dry-run or --yes.';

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
  return `${manager || 'an unnamed manager'}${subresource ? ` through the ${subresource} subresource` : ''}`;
}

/** The flag that removes a field which a guard holds. */
export const takeFlag = ({ kind }: ObjectType, path: string): string =>
  `--take ${shellWord(`${kind}:${path}`)}`;

type Keeping = Pick<FieldReport, 'rule' | 'held' | 'reason' | 'manager'>;

/** The guard's name, or else who decided. */
export function keptLabel({ rule, held, reason, manager }: Keeping): string {
  if (rule) return `by the guard "${rule}"`;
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
  return manager === KEEPER ? 'kept since an earlier run; `--unprotect kept` lets it go' : 'kept by --keep';
}

export const WHY_DEFERRED: Record<NonNullable<ObjectReport['deferred']>, string> = {
  limit: 'beyond --limit',
  'safe-only': 'content would change, and --safe-only is set',
  'max-rollouts': 'beyond --max-rollouts, which counts pending rollouts too',
  interrupted: 'the run was interrupted',
  declined: 'you declined',
  'needs-deploy': 'the manifests are not deployed yet',
  'needs-source': 'ownership cannot tell what is declared; give --source',
  unhealthy: 'unhealthy before any change',
  halted: 'the run halted after a failure',
  'other-run': 'another run is at work there',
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
export function whyLeft({ class: kind, by, manager, suspected, takeWith, displaced }: FieldReport): string {
  // It may well be a controller, and has a line for the config file instead.
  if (kind === 'foreign' && by === 'unknown' && !displaced) return `written by ${managerName(manager ?? '')}`;
  const flag = takeWith ?? { edit: '--take-edits', orphan: '--orphans' }[kind as string];
  const owner = manager ?? 'an unnamed manager';
  let why = `${takeWith === '--unblock' ? 'owned only' : 'also owned'} by ${owner}`;
  if (kind === 'leftover' && takeWith === '--take-edits') why = `in a map that ${owner} wrote last`;
  if (kind === 'foreign') why = `written by ${owner}`;
  if (kind === 'edit')
    why =
      by === 'restore'
        ? `brought back by ${owner}`
        : `edited by hand${manager === undefined ? '' : ` with ${owner}`}`;
  if (kind === 'orphan') why = suspected ? 'owned by nobody, if still there' : 'owned by nobody';
  return flag ? `${why}; take with ${flag}` : why;
}

export function describeRelabel(relabel: NonNullable<ObjectReport['relabels']>[number]): string {
  const { manager, from, to, removed } = relabel;
  const why = removed ? `; the CRD no longer has ${from}, which makes every apply fail` : '';
  return `the entry of ${manager} moves from ${from} to ${to}${why}`;
}

/** `kubectl-client-side-apply, helm -> kustomize-controller`. With `--now` there may be no handover. */
export function describeHandover({ staleManagers, target, forecast, differences }: ObjectReport): string {
  if (differences) return target === undefined ? '' : `deployer: ${target}`;
  // Before a switch to server-side apply, the deployer's own client-side entry counts as stale.
  const from = staleManagers.filter((manager) => manager !== target).join(', ');
  if (forecast?.now) return `deployer: ${target ?? ''}${from && `; stale: ${from}`}`;
  if (target === undefined) return from;
  return from ? `${from} -> ${target}` : `deployer: ${target}`;
}

/** `Run 3f9a1c2e: migrate -n shop, by alice at 2026-03-02T09:14:00Z` */
export function describeRunName({ id, command, invokedAs, scope, user, created }: RunName): string {
  const what = [invokedAs ?? command, scope].filter(Boolean).join(' ');
  return `Run ${id}: ${what},${user === undefined ? '' : ` by ${user}`} at ${created.replace(/\.\d+/, '')}`;
}

/** Ends a count of what only `-o wide` lists. */
export const seeWide = (size: number, isWide: boolean): string =>
  isWide ? '' : `; -o wide lists ${size === 1 ? 'it' : 'them'}`;
