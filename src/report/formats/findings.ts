import type { AppReport } from '../../deployers/index.js';
import type { FieldReport, ObjectReport, Report } from '../model.js';
import { collect, groupBy, groupFields, isWritten, subtotals, type Shared } from '../totals.js';
import { describeRelabel, WHY_DEFERRED, whyLeft, type Names } from './words.js';

// What a report has to say besides its objects, each thing once. Not escaped.

/** Objects that share a reason, split by their next step. */
export interface Cause {
  reason: string;
  objects: ObjectReport[];
  hints: Map<string | undefined, ObjectReport[]>;
}

export function causes(objects: readonly ObjectReport[], status: ObjectReport['status']): Cause[] {
  return collect(objects, (object) => (object.status === status ? [object.reason ?? status] : [])).map(
    ({ item: reason, objects }) => ({ reason, objects, hints: groupBy(objects, ({ hint }) => hint) }),
  );
}

export function deferrals(objects: readonly ObjectReport[]): Shared<string>[] {
  return collect(objects, ({ deferred }) => (deferred ? [WHY_DEFERRED[deferred]] : []));
}

/** Fields that stay with their owner, by why, then by path. */
export function leftAlone(objects: readonly ObjectReport[]): { why: string; paths: Shared<FieldReport>[] }[] {
  return groupFields(objects, 'leave', whyLeft).map(({ cause, paths }) => ({ why: cause, paths }));
}

export function relabels(objects: readonly ObjectReport[]): Shared<string>[] {
  return collect(objects.filter(isWritten), (object) => object.relabels?.map(describeRelabel) ?? []);
}

/** The apps that have something to prune, or have yet to. */
export function apps(objects: readonly ObjectReport[]): Shared<AppReport>[] {
  return collect(
    objects.filter((object) => isWritten(object) || object.status === 'pending'),
    ({ app }) => (app ? [app] : []),
    ({ kind, namespace, name }, { context }) => `${kind}/${namespace}/${name}/${context ?? ''}`,
  );
}

export function describeApp({ item: app, objects: [first] }: Shared<AppReport>, names: Names): string {
  const context = names.severalContexts && first?.context ? ` in ${first.context}` : '';
  return `${app.kind} ${app.namespace}/${app.name}${context} prunes ${app.prune}`;
}

/** The run's warnings, then its objects', less those that an earlier report has shown. */
export function warnings(report: Report, names: Names, shown?: Report): string[] {
  const old = new Set([
    ...(shown?.warnings ?? []),
    ...(shown?.objects.flatMap((object) => object.warnings ?? []) ?? []),
  ]);
  const general = new Set(report.warnings.filter((warning) => !old.has(warning)));
  const particular = collect(report.objects, (object) => object.warnings ?? [])
    .filter(({ item }) => !old.has(item) && !general.has(item))
    .map(({ item, objects }) => `${names.some(objects)}: ${item}`);
  return [...general, ...particular];
}

/** Totals of the listed objects by namespace, kind and stale manager, and by context if there are several. */
export function breakdowns(objects: readonly ObjectReport[], names: Names) {
  const byContext = () => subtotals(objects, ({ context }) => [context ?? '']);
  return [
    ...(names.severalContexts ? [{ title: 'Context', rows: byContext() }] : []),
    { title: 'Namespace', rows: subtotals(objects, ({ namespace }) => [namespace ?? '(cluster)']) },
    { title: 'Kind', rows: subtotals(objects, (object) => [names.kind(object)]) },
    {
      title: 'Stale manager',
      rows: subtotals(
        objects,
        ({ staleManagers }) => staleManagers,
        ({ manager }, name) => manager === name,
      ),
    },
  ];
}
