import type { AppReport } from '../../deployers/index.js';
import type { ObjectReport, Report } from '../model.js';
import {
  collect,
  countFields,
  groupBy,
  groupFields,
  isWritten,
  type FieldCounts,
  type Shared,
} from '../totals.js';
import { describeRelabel, WHY_DEFERRED, whyKept, whyLeft, type Names } from './words.js';

// What a report has to say besides its objects, each thing once. Not escaped.

/** Objects that share a reason, split by their next step. */
export function causes(objects: readonly ObjectReport[], status: ObjectReport['status']) {
  return collect(objects, (object) => (object.status === status ? [object.reason ?? status] : [])).map(
    ({ item: reason, objects }) => ({ reason, objects, hints: groupBy(objects, ({ hint }) => hint) }),
  );
}

export function deferrals(objects: readonly ObjectReport[]): Shared<string>[] {
  return collect(objects, ({ deferred }) => (deferred ? [WHY_DEFERRED[deferred]] : []));
}

export const keptFields = (objects: readonly ObjectReport[]) =>
  groupFields(objects, 'keep', ({ rule }) => whyKept(rule));

export const leftAlone = (objects: readonly ObjectReport[]) => groupFields(objects, 'leave', whyLeft);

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
  const old = new Set(shown && [shown, ...shown.objects].flatMap((each) => each.warnings ?? []));
  const general = new Set(report.warnings.filter((warning) => !old.has(warning)));
  const particular = collect(report.objects, (object) => object.warnings ?? [])
    .filter(({ item }) => !old.has(item) && !general.has(item))
    .map(({ item, objects }) => `${names.some(objects)}: ${item}`);
  return [...general, ...particular];
}

export type Subtotal = FieldCounts & { name: string; objects: number };

/** Totals of the listed objects by namespace, kind and stale manager, and by context if there are several. */
export function breakdowns(objects: readonly ObjectReport[], names: Names) {
  const by = (title: string, namesOf: (object: ObjectReport) => string[], isManager = false) => {
    const rows = collect(objects, namesOf).map(({ item: name, objects }): Subtotal => {
      const fields = objects.flatMap(({ fields }) =>
        fields.filter(({ manager }) => !isManager || manager === name),
      );
      return { name, objects: objects.length, ...countFields(fields) };
    });
    return { title, rows };
  };
  return [
    ...(names.severalContexts ? [by('Context', ({ context }) => [context ?? ''])] : []),
    by('Namespace', ({ namespace }) => [namespace ?? '(cluster)']),
    by('Kind', (object) => [names.kind(object)]),
    by('Stale manager', ({ staleManagers }) => staleManagers, true),
  ];
}
