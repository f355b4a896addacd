// The result of `inventory`, as the tables that every format for people has. Not escaped.
import { number, someOf } from '../../model/text/words.js';
import type { DeployerReport, ObjectReport, Report } from '../model.js';
import type { Names } from './words.js';

export interface InventoryTable {
  title: string;
  columns: string[];
  rows: (string | number)[][];
}

type Columns<Row> = Record<string, (row: Row) => string | number | undefined>;

const STANDING_TITLES = { contested: 'Contested', 'left-behind': 'Left behind', unmanaged: 'Unmanaged' };

export function inventoryTables({ deployers, objects }: Report, names: Names): InventoryTable[] {
  if (!deployers) return [];
  const lines = tableOf('Deployers', deployers, {
    Context: ({ context }) => (names.severalContexts ? context : undefined),
    Deployer: ({ id, title }) => (title.startsWith(id) ? title : id),
    Objects: (line) => line.objects,
    ...optionalCounts(deployers),
  });
  const named = Object.entries(STANDING_TITLES).map(([standing, title]) =>
    tableOf(
      title,
      objects.filter((object) => object.standing === standing),
      {
        Risk: ({ risk }) => risk,
        Object: names.object,
        [standing === 'contested' ? 'Between' : 'By']: ({ deployedBy }) => deployedBy?.join(', '),
        Creator: ({ creator }) => creator ?? 'unknown',
        Age: ({ created }) => created && ageOf(created),
        'Used by': ({ usedBy = [] }) => someOf(usedBy, 2),
        Note: noteOn,
      },
    ),
  );
  return [lines, ...named].filter(({ rows }) => rows.length > 0);
}

function optionalCounts(deployers: DeployerReport[]): Columns<DeployerReport> {
  const titles = { contested: 'Contested', leftBehind: 'Left behind', unknown: 'List unknown' } as const;
  const keys = (['contested', 'leftBehind', 'unknown'] as const).filter((key) =>
    deployers.some((line) => line[key] > 0),
  );
  return Object.fromEntries(keys.map((key) => [titles[key], (line: DeployerReport) => line[key]]));
}

function noteOn({ status, probably, known }: ObjectReport): string {
  return [
    probably && 'may be deployed from elsewhere',
    status === 'listed' && (known ? 'known' : 'kept on purpose'),
  ]
    .filter(Boolean)
    .join('; ');
}

/** Without the columns that would be empty. */
function tableOf<Row>(title: string, rows: Row[], columns: Columns<Row>): InventoryTable {
  const used = Object.entries(columns).filter(([, cell]) => rows.some((row) => (cell(row) ?? '') !== ''));
  return {
    title: `${title} (${number(rows.length)})`,
    columns: used.map(([name]) => name),
    rows: rows.map((row) => used.map(([, cell]) => cell(row) ?? '')),
  };
}

const SECONDS = { y: 365 * 86_400, d: 86_400, h: 3600, m: 60, s: 1 };

/** In the largest unit of which it has two, as kubectl prints an age. */
function ageOf(time: string): string {
  const seconds = Math.max(0, (Date.now() - Date.parse(time)) / 1000);
  const [unit, size] = Object.entries(SECONDS).find(([, each]) => seconds >= 2 * each) ?? ['s', 1];
  return `${Math.floor(seconds / size)}${unit}`;
}
