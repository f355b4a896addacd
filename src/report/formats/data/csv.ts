import { stringify } from 'csv-stringify/sync';
import { memoized } from '../../../model/memo.js';
import { stringifyJson } from '../../../model/json/text.js';
import type { Json } from '../../../model/json/value.js';
import { printable } from '../../../model/text/printable.js';
import type {
  ApplyReport,
  BlockerReport,
  ChangeReport,
  DifferenceReport,
  FieldReport,
  ObjectReport,
  Report,
} from '../../model.js';
import { describeRelabel, fateOf, UNCHECKED, WHY_DEFERRED } from '../words.js';

const OBJECT_COLUMNS = [
  'context',
  'apiVersion',
  'kind',
  'namespace',
  'name',
  'status',
  'target',
  'staleManagers',
] as const;
const DETAIL_COLUMNS = [
  'record',
  'path',
  'manager',
  'operation',
  'class',
  'action',
  'rule',
  'from',
  'to',
  'detail',
  'risk',
  'basis',
] as const;

type Details = Partial<Record<(typeof DETAIL_COLUMNS)[number], string>>;

/** A row for each object, field, blocker, change, warning and so on; the `record` column says which. */
export function* renderCsv(report: Report): Iterable<string> {
  const fieldCells = memoized((field: FieldReport) =>
    detailCells({
      ...field,
      record: 'field',
      from: jsonCell(field.value),
      detail: [fateOf(field), field.since, field.reason].filter(Boolean).join('; '),
    }),
  );
  yield `${cells([...OBJECT_COLUMNS, ...DETAIL_COLUMNS])}\n`;
  // First, where nobody can miss that the rest is partial.
  for (const { context, resource, message } of report.errors) {
    yield `${objectCells({ context })},${detailCells({ record: 'error', detail: `${resource}: ${message}` })}\n`;
  }
  for (const detail of report.warnings)
    yield `${objectCells({})},${detailCells({ record: 'warning', detail })}\n`;
  for (const app of report.failing) {
    const detail = `${app.message} (${app.check})`;
    yield `${objectCells(app)},${detailCells({ record: 'failing', detail })}\n`;
  }
  for (const { context, id, objects, contested, leftBehind, unknown } of report.deployers ?? []) {
    const detail = `${objects} objects; ${contested} contested; ${leftBehind} left behind; ${unknown} unknown`;
    yield `${objectCells({ context, name: id })},${detailCells({ record: 'deployer', detail })}\n`;
  }
  for (const { rule, until, reason } of report.expired) {
    const detail = [rule, `until ${until}`, reason].filter(Boolean).join('; ');
    yield `${objectCells({})},${detailCells({ record: 'expired', detail })}\n`;
  }
  for (const object of report.objects) {
    const { apply, remedy, forecast } = object;
    const identity = objectCells(object);
    const rows = [
      detailCells({
        record: 'object',
        detail: describeObject(object),
        basis: object.basis,
        class: object.standing,
        manager: object.creator,
        risk: object.risk,
      }),
      ...object.fields.map(fieldCells),
      ...((object.differences ?? object.leftToDeploy)?.map(differenceCells) ?? []),
      ...(apply ? applyCells(apply) : []),
      ...(remedy
        ? [detailCells({ record: 'remedy', detail: [remedy.command, ...(remedy.notes ?? [])].join('; ') })]
        : []),
      ...(forecast?.changes.map((change) => changeCells('change', change)) ?? []),
      ...(forecast?.byController?.map((change) => changeCells('by-controller', change)) ?? []),
      ...(forecast?.later?.map((change) => changeCells('later', change)) ?? []),
      ...(object.warnings?.map((detail) => detailCells({ record: 'warning', detail })) ?? []),
    ];
    yield rows.map((row) => `${identity},${row}\n`).join('');
  }
}

function describeObject(object: ObjectReport): string {
  const { reason, hint, deferred, forecast, relabels = [], leftBehind, scaledByHand } = object;
  return [
    reason,
    hint,
    object.command,
    deferred && `left for later: ${WHY_DEFERRED[deferred]}`,
    leftBehind && 'left behind',
    object.deployedBy?.length && `deployed by ${object.deployedBy.join(', ')}`,
    object.created && `created ${object.created}`,
    object.usedBy?.length && `used by ${object.usedBy.join(', ')}`,
    scaledByHand && 'scaled by hand',
    forecast?.now && 'deleted by fieldmend itself',
    forecast?.rollout && 'pods restart',
    forecast?.checked === 'local' && UNCHECKED,
    ...relabels.map(describeRelabel),
  ]
    .filter(Boolean)
    .join('; ');
}

const jsonCell = (value: Json | undefined) => (value === undefined ? '' : stringifyJson(value));

function differenceCells(difference: DifferenceReport): string {
  const { path, kind, live, wanted, by, manager, since, risk, nextApply, attention, mayBeDefault } =
    difference;
  const notes = [since, mayBeDefault && 'may be only a default', !attention && 'needs no attention'];
  return detailCells({
    ...{ record: 'difference', path, manager, risk },
    ...{ class: kind, action: nextApply, from: jsonCell(live), to: jsonCell(wanted) },
    detail: [`by ${by}`, ...notes].filter(Boolean).join('; '),
  });
}

function applyCells(apply: ApplyReport): string[] {
  const {
    verdict,
    message,
    blockers,
    held = [],
    overwritten = [],
    hazard,
    because,
    allowed,
    recreates,
  } = apply;
  const rowOf = (record: string) => (blocker: BlockerReport) =>
    detailCells({
      ...blocker,
      record,
      from: jsonCell(blocker.live),
      to: jsonCell(blocker.wanted),
      detail: blocker.since,
    });
  const notes = [
    message,
    recreates && 'deleted and made anew',
    because && `because of ${because}`,
    allowed && 'allowed',
  ];
  const own = detailCells({
    record: 'apply',
    action: verdict,
    class: hazard,
    detail: notes.filter(Boolean).join('; '),
  });
  return [
    own,
    ...blockers.map(rowOf('blocker')),
    ...held.map(rowOf('held')),
    ...overwritten.map(rowOf('overwrite')),
  ];
}

function changeCells(record: string, change: ChangeReport): string {
  const { path, from, to, risk, bookkeeping, byManifest, unforecast, keepWith } = change;
  const action = to === undefined ? 'delete' : from === undefined ? 'add' : 'change';
  const notes = [
    bookkeeping && 'bookkeeping',
    byManifest && 'by the manifest',
    unforecast && 'unforecast',
    keepWith,
  ];
  const detail = notes.filter(Boolean).join('; ');
  return detailCells({ record, path, action, from: jsonCell(from), to: jsonCell(to), detail, risk });
}

function objectCells(object: Partial<ObjectReport>): string {
  const values = { ...object, staleManagers: object.staleManagers?.join(',') };
  return cells(OBJECT_COLUMNS.map((column) => values[column]));
}

function detailCells(details: Details): string {
  return cells(DETAIL_COLUMNS.map((column) => details[column]));
}

function cells(values: (string | undefined)[]): string {
  // A spreadsheet may trim a cell before it looks for a formula; the library looks only at the first character.
  const texts = values.map((value = '') => printable(value).replace(/^(?=\s+[-=+@])/, "'"));
  return stringify([texts], { escape_formulas: true, quoted_match: ';', eof: false });
}
