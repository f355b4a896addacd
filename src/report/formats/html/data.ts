import { memoized } from '../../../model/fieldset/memo.js';
import { printable } from '../../../model/text/printable.js';
import type { FieldReport, ObjectReport, Report } from '../../model.js';
import { changesOf, countFields, isWritten } from '../../totals.js';
import { diffLines } from '../diff.js';
import {
  count,
  describeHandover,
  describeRelabel,
  fateOf,
  UNCHECKED,
  WHY_DEFERRED,
  whyKept,
  type Names,
} from '../words.js';

/** What the page's script is given. Every string is ready to show. */
export type PageData = ReturnType<typeof pageData>;
export type ObjectData = PageData['objects'][number];

export function pageData({ objects, command }: Report, names: Names) {
  // Objects repeat the same few field rows, so they refer to them by index.
  const rows = new Map<string, number>();
  const rowOf = memoized((field: FieldReport) =>
    [field.path, field.manager ?? '', field.class, field.action, fateOf(field)].map(printable).join('\n'),
  );
  const indexOf = (field: FieldReport) => {
    const row = rowOf(field);
    if (!rows.has(row)) rows.set(row, rows.size);
    return rows.get(row) ?? 0;
  };
  const describe = (object: ObjectReport) => {
    const effects = effectsOf(object, command);
    const facets: Record<string, string[]> = {
      status: [object.status],
      effect: effects.map(([effect]) => effect),
      context: names.severalContexts ? [printable(object.context ?? '')] : [],
      namespace: [printable(object.namespace ?? '(cluster)')],
      kind: [printable(names.kind(object))],
      manager: object.staleManagers.map(printable),
    };
    return {
      title: printable(names.object(object)),
      status: object.status,
      handover: printable(describeHandover(object)),
      facets,
      badges: effects.map(([effect, badge]) => badge ?? effect),
      notes: notesOn(object).map(printable),
      diff: changesOf(object)
        .flatMap(diffLines)
        .map(({ sign, text }) => `${sign} ${text}`),
      fields: object.fields.map(indexOf),
    };
  };
  const described = objects.toSorted((a, b) => urgency(b) - urgency(a)).map(describe);
  return { objects: described, fields: [...rows.keys()].map((row) => row.split('\n')) };
}

function urgency(object: ObjectReport): number {
  if (object.status === 'failed' || object.status === 'different') return 4;
  if (!isWritten(object)) return 0;
  if (object.forecast?.rollout) return 3;
  return changesOf(object).length > 0 ? 2 : 1;
}

/** Each as the filter names it, and as its badge does if that differs. */
function effectsOf(object: ObjectReport, command: Report['command']): [string, string?][] {
  if (object.deferred) return [['left for later']];
  const { prune, keep } = countFields(object.fields);
  const changes = changesOf(object).length;
  const effects: [string, string?][] = [];
  if (isWritten(object)) {
    if (changes > 0) effects.push(['content changes', count(changes, 'change')]);
    else if (command === 'scan' && prune > 0)
      effects.push(['deletes or resets', `${prune} deleted or reset`]);
    else effects.push(['owner only']);
    if (object.forecast?.rollout) effects.push(['pods restart']);
    if (object.forecast?.checked === 'local') effects.push(['local forecast']);
  }
  if (keep > 0) effects.push(['fields kept', `${keep} kept`]);
  return effects;
}

function notesOn(object: ObjectReport): string[] {
  const { reason, hint, deferred, forecast, fields, relabels, warnings, app } = object;
  return [
    reason,
    hint,
    deferred && `Left for later: ${WHY_DEFERRED[deferred]}.`,
    forecast?.checked === 'local' ? `This is a ${UNCHECKED}.` : undefined,
    ...fields
      .filter(({ action }) => action === 'keep')
      .map(({ path, rule }) => `${path} is kept (${whyKept(rule)}).`),
    ...(relabels ?? []).map((relabel) => `Relabel: ${describeRelabel(relabel)}.`),
    ...(warnings ?? []),
    app && `${app.kind} ${app.namespace}/${app.name} prunes ${app.prune}.`,
  ].filter((note) => note !== undefined);
}
