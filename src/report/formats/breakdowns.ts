import type { ObjectReport } from '../model.js';
import { collect, countFields, type FieldCounts } from '../totals.js';
import type { Names } from './words.js';

export type Subtotal = FieldCounts & { name: string; objects: number };

/** Totals of the listed objects by namespace, kind and stale manager, and by context if there are several. */
export function breakdowns(listed: readonly ObjectReport[], names: Names) {
  const objects = listed.filter(({ status, differences }) => !differences || status === 'different');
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
