import { printable } from '../../../model/text/printable.js';
import type { ObjectReport } from '../../model.js';
import type { Page, Style } from './page.js';
import { widthOf } from './width.js';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => string | number;
  style?: (row: Row) => Style | undefined;
}

interface Grid<Row> {
  columns: Column<Row>[];
  /** What to print instead on a terminal that the columns do not fit. */
  narrower?: () => Iterable<string, void>;
  /** Failing that, a row as a heading and a line of details. */
  stacked?: (row: Row) => [string, string];
  /** Lines to put under a row. */
  under?: (row: Row) => Iterable<string>;
  indent?: number;
}

const GAP = '  ';

/** Aligned columns. Nothing is ever cut: a name with its end missing is another object's name. */
export function* grid<Row>(page: Page, rows: readonly Row[], layout: Grid<Row>): Iterable<string, void> {
  const { columns, narrower, stacked, under, indent = 0 } = layout;
  const [first] = rows;
  if (first === undefined) return;
  const sized = columns.map((column) => {
    const texts = rows.map((row) => printable(String(column.cell(row))) || '-');
    const width = texts.reduce((widest, text) => Math.max(widest, widthOf(text)), column.title.length);
    return { ...column, texts, width, numeric: typeof column.cell(first) === 'number' };
  });
  const fits =
    sized.reduce((sum, { width }) => sum + GAP.length + width, indent - GAP.length) <= page.columns;
  if (!fits && narrower) return yield* narrower();

  const line = (cellOf: (column: (typeof sized)[number]) => [string, Style | undefined]) => {
    const cells = sized.map((column, index) => {
      const [text, style] = cellOf(column);
      const padding = ' '.repeat(column.width - widthOf(text));
      if (column.numeric) return padding + page.paint(text, style);
      return page.paint(text, style) + (index < sized.length - 1 ? padding : '');
    });
    return `${' '.repeat(indent)}${cells.join(GAP)}\n`;
  };

  if (fits) yield line(({ title }) => [title, 'dim']);
  for (const [index, row] of rows.entries()) {
    if (fits || !stacked) {
      yield line((column) => [column.texts[index] ?? '', column.style?.(row)]);
    } else {
      const [heading, details] = stacked(row);
      yield page.prose(heading, { indent, hang: 4 });
      if (details) yield page.prose(details, { indent: indent + 2, style: 'dim' });
    }
    if (under) yield* under(row);
  }
}

/** The columns that say which object a row is. */
export function identityColumns({ names }: Page, objects: readonly ObjectReport[]): Column<ObjectReport>[] {
  const columns: Column<ObjectReport>[] = [];
  if (names.severalContexts) columns.push({ title: 'CONTEXT', cell: ({ context }) => context ?? '' });
  if (objects.some(({ namespace }) => namespace)) {
    columns.push({ title: 'NAMESPACE', cell: ({ namespace }) => namespace ?? '' });
  }
  return [...columns, { title: 'OBJECT', cell: (object) => `${names.kind(object)}/${object.name}` }];
}
