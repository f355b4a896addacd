import { RISKS, type Risk } from '../../../guards/index.js';
import { memoized } from '../../../model/memo.js';
import { printable } from '../../../model/text/printable.js';
import { count } from '../../../model/text/words.js';
import type { ChangeReport, FieldReport, ObjectReport, Report } from '../../model.js';
import {
  byRisk,
  countFields,
  deletionsOf,
  driftOf,
  isBlocked,
  isWritten,
  leftoversOf,
  manifestChangesOf,
  needsAllowing,
  takeoversOf,
} from '../../totals.js';
import { diffLines } from '../diff.js';
import { differenceText } from '../differences.js';
import { describeOverwrite } from '../topics/deletions.js';
import { blockageLines } from '../topics/failures.js';
import {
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
      status: [object.standing ?? object.status],
      risk: risksOf(object),
      effect: effects.map(([effect]) => effect),
      context: names.severalContexts ? [printable(object.context ?? '')] : [],
      namespace: [printable(object.namespace ?? '(cluster)')],
      kind: [printable(names.kind(object))],
      manager: [
        ...object.staleManagers,
        ...new Set(driftOf(object).flatMap(({ manager }) => manager ?? [])),
      ].map(printable),
    };
    return {
      title: printable(names.object(object)),
      status: object.standing ?? object.status,
      handover: printable(describeHandover(object)),
      facets,
      badges: [...risksOf(object), ...effects.map(([effect, badge]) => badge ?? effect)],
      notes: notesOn(object).map(printable),
      diff: diffOf(object),
      fields: object.fields.map(indexOf),
    };
  };
  const riskiestFirst = byRisk(objects, (object) => risksOf(object)[0]);
  const described = riskiestFirst.sort((a, b) => urgency(b) - urgency(a)).map(describe);
  return { objects: described, fields: [...rows.keys()].map((row) => row.split('\n')) };
}

function urgency(object: ObjectReport): number {
  if (
    object.status === 'failed' ||
    object.status === 'different' ||
    isBlocked(object) ||
    needsAllowing(object)
  )
    return 2;
  return isWritten(object) ? 1 : 0;
}

function risksOf(object: ObjectReport): Risk[] {
  const losses = object.deferred ? [] : object.forecast ? leftoversOf(object) : deletionsOf(object);
  return RISKS.filter((risk) => [object, ...losses, ...driftOf(object)].some((loss) => loss.risk === risk));
}

/** Each line starts with its sign. */
function diffOf(object: ObjectReport): string[] {
  const part = (changes: ChangeReport[], title?: string) => [
    ...(title && changes.length > 0 ? [`# ${title}`] : []),
    ...changes.flatMap((change) => diffLines(change)).map(({ sign, text }) => `${sign} ${text}`),
  ];
  const own = leftoversOf(object);
  return [
    ...differenceText(object).map(({ sign, text }) => `${sign} ${text}`),
    ...part(own.filter(({ unforecast }) => !unforecast)),
    ...part(
      own.filter(({ unforecast }) => unforecast),
      'went without being forecast',
    ),
    ...part(takeoversOf(object), "by the deployer's own takeover"),
    ...part(manifestChangesOf(object), 'brought by the deploy itself'),
  ];
}

/** Each as the filter names it, and as its badge does if that differs. */
function effectsOf(object: ObjectReport, command: Report['command']): [string, string?][] {
  if (object.deferred) return [['left for later']];
  const { keep } = countFields(object.fields);
  const prune = deletionsOf(object).length;
  const changes = leftoversOf(object).length;
  const effects: [string, string?][] = [];
  if (object.apply) effects.push([`apply: ${object.apply.verdict}`]);
  if (object.apply?.hazard) effects.push([`hazard: ${object.apply.hazard}`]);
  if (object.apply?.overwrites) effects.push(['overwrites a hand edit']);
  const drift = driftOf(object);
  for (const kind of new Set(drift.map((difference) => difference.kind))) effects.push([kind]);
  if (drift.some(({ nextApply }) => nextApply === 'conflicts')) effects.push(['next apply conflicts']);
  if (isWritten(object)) {
    if (changes > 0) effects.push(['content changes', count(changes, 'change')]);
    else if (command === 'scan' && prune > 0) effects.push(['deletes', `${prune} deleted`]);
    else effects.push(['owner only']);
    if (object.forecast?.rollout) effects.push(['pods restart']);
    if (object.forecast?.checked === 'local') effects.push(['local forecast']);
  }
  if (keep > 0) effects.push(['fields kept', `${keep} kept`]);
  return effects;
}

function notesOn(object: ObjectReport): string[] {
  const { reason, hint, deferred, forecast, fields, relabels, warnings, app, apply } = object;
  return [
    reason,
    ...(isBlocked(object) ? blockageLines(object) : [hint, object.command]),
    apply?.because && `It goes along with ${apply.because}.`,
    ...(apply?.overwritten ?? []).map(
      (edit) => `The deploy overwrites ${edit.path}: ${describeOverwrite(edit)}`,
    ),
    deferred && `Left for later: ${WHY_DEFERRED[deferred]}.`,
    forecast?.checked === 'local' ? `This is a ${UNCHECKED}.` : undefined,
    ...fields.filter(({ action }) => action === 'keep').map((field) => `${field.path} is ${whyKept(field)}`),
    ...(relabels ?? []).map((relabel) => `Relabel: ${describeRelabel(relabel)}.`),
    ...(warnings ?? []),
    forecast?.now
      ? 'fieldmend deletes these values itself.'
      : app && `${app.kind} ${app.namespace}/${app.name} prunes ${app.prune}.`,
  ].filter((note) => note !== undefined);
}
