import { stringify } from 'csv-stringify/sync';
import { memoized } from '../../../model/fieldset/memo.js';
import { stringifyJson } from '../../../model/json/text.js';
import { printable } from '../../../model/text/printable.js';
import type { ChangeReport, FieldReport, ObjectReport, Report } from '../../model.js';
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
] as const;

type Details = Partial<Record<(typeof DETAIL_COLUMNS)[number], string>>;

/** A row for each object, field, change, warning and error; the `record` column says which. */
export function* renderCsv(report: Report): Iterable<string> {
  const fieldCells = memoized((field: FieldReport) =>
    detailCells({ ...field, record: 'field', detail: fateOf(field) }),
  );
  yield `${cells([...OBJECT_COLUMNS, ...DETAIL_COLUMNS])}\n`;
  // First, where nobody can miss that the rest is partial.
  for (const { context, resource, message } of report.errors) {
    yield `${objectCells({ context })},${detailCells({ record: 'error', detail: `${resource}: ${message}` })}\n`;
  }
  for (const detail of report.warnings)
    yield `${objectCells({})},${detailCells({ record: 'warning', detail })}\n`;
  for (const object of report.objects) {
    const identity = objectCells(object);
    const rows = [
      detailCells({ record: 'object', detail: describeObject(object) }),
      ...object.fields.map(fieldCells),
      ...(object.forecast?.changes.map(changeCells) ?? []),
      ...(object.warnings?.map((detail) => detailCells({ record: 'warning', detail })) ?? []),
    ];
    yield rows.map((row) => `${identity},${row}\n`).join('');
  }
}

function describeObject({ reason, hint, deferred, forecast, relabels = [] }: ObjectReport): string {
  return [
    reason,
    hint,
    deferred && `left for later: ${WHY_DEFERRED[deferred]}`,
    forecast?.rollout && 'pods restart',
    forecast?.checked === 'local' && UNCHECKED,
    ...relabels.map(describeRelabel),
  ]
    .filter(Boolean)
    .join('; ');
}

function changeCells({ path, from, to, bookkeeping }: ChangeReport): string {
  const [before, after] = [from, to].map((value) => (value === undefined ? '' : stringifyJson(value)));
  const action = to === undefined ? 'delete' : from === undefined ? 'add' : 'change';
  return detailCells({
    record: 'change',
    path,
    action,
    from: before,
    to: after,
    detail: bookkeeping && 'bookkeeping',
  });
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
