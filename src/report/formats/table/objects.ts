import { memoized } from '../../../model/memo.js';
import { groupBy } from '../../../model/group.js';
import type { FieldReport, ObjectReport } from '../../model.js';
import { countFields, isPruned, type FieldCounts } from '../../totals.js';
import { fateOf } from '../words.js';
import { grid, identityColumns, type Column } from './grid.js';
import { statusStyle, type Page } from './page.js';

interface Options {
  counts?: readonly (keyof FieldCounts)[];
  indent?: number;
  /** False under a heading that names them. */
  managers?: boolean;
}

const standingOf = ({ status, standing, deferred }: ObjectReport) =>
  standing ?? (deferred ? `${status}, later` : status);

/** A line for each object, and in a wide report a line for each of its fields. */
export function objectRows(page: Page, objects: readonly ObjectReport[], options: Options): Iterable<string> {
  const { counts = [], indent = 0 } = options;
  const managers = options.managers ?? objects.some(({ staleManagers }) => staleManagers.length > 0);
  const tallies = new Map(counts.length > 0 ? objects.map((row) => [row, countFields(row.fields)]) : []);
  const tally = (row: ObjectReport, name: keyof FieldCounts) => tallies.get(row)?.[name] ?? 0;
  const shown = counts.filter((name) => objects.some((row) => tally(row, name) > 0));

  const columns: Column<ObjectReport>[] = identityColumns(page, objects);
  columns.push({ title: 'STATUS', cell: standingOf, style: (row) => statusStyle(row.status) });
  if (objects.some(({ apply }) => apply))
    columns.push({ title: 'APPLY', cell: ({ apply }) => apply?.verdict ?? '' });
  if (objects.some(({ deployedBy }) => deployedBy))
    columns.push({ title: 'DEPLOYER', cell: ({ deployedBy = [] }) => deployedBy.join(', ') });
  if (managers) {
    columns.push({ title: 'STALE MANAGERS', cell: ({ staleManagers }) => staleManagers.join(',') });
  }
  columns.push(
    ...shown.map((name) => ({ title: name.toUpperCase(), cell: (row: ObjectReport) => tally(row, name) })),
  );
  if (page.wide && objects.some(({ target }) => target)) {
    columns.push({ title: 'DEPLOYER', cell: ({ target }) => target ?? '' });
  }

  const stacked = (row: ObjectReport): [string, string] => {
    const numbers = shown.filter((name) => tally(row, name) > 0).map((name) => `${name} ${tally(row, name)}`);
    return [`${page.names.object(row)} (${standingOf(row)})`, numbers.join(', ')];
  };
  const narrower = managers ? () => byManager(page, objects, options) : undefined;
  return grid(page, objects, { columns, narrower, stacked, indent, under: fieldRows(page, indent + 4) });
}

/** Managers' names are long and repeat, so making headings of them saves the most room. */
function* byManager(page: Page, objects: readonly ObjectReport[], options: Options): Iterable<string> {
  const { indent = 0 } = options;
  for (const [managers, group] of groupBy(objects, ({ staleManagers }) => staleManagers.join(', '))) {
    yield page.prose(managers ? `Stale: ${managers}` : 'No stale manager', { indent, hang: 2 });
    yield* objectRows(page, group, { ...options, indent: indent + 2, managers: false });
  }
}

/** Gives an object's field rows, which only a wide report has. */
function fieldRows(page: Page, indent: number): (object: ObjectReport) => string[] {
  const row = memoized((field: FieldReport) => {
    const owner = field.manager === undefined || field.action === 'leave' ? '' : `${field.manager}; `;
    const text = `${field.action.padEnd(6)}${field.class.padEnd(9)}${field.path}  (${owner}${fateOf(field)})`;
    const quiet = field.action === 'take' ? 'dim' : 'cyan';
    return page.line(text, { indent, style: isPruned(field) ? 'yellow' : quiet });
  });
  return ({ fields }) => (page.wide ? fields.map(row) : []);
}
