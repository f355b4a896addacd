import type { Json } from '../../model/json/value.js';
import { clip, printable } from '../../model/text/printable.js';
import type { ChangeReport } from '../model.js';
import { differingParts, hasLines, inline, isLong, type DiffLine, type Hunk } from './long-values.js';

export type { DiffLine };

/** What a line shows of a value, after its path. */
const LONGEST_VALUE = 120;

/** A change as printable lines, the first of which starts with its path. Long lines are cut, unless it `isWhole`. */
export function diffLines(change: Pick<ChangeReport, 'path' | 'from' | 'to'>, isWhole = false): DiffLine[] {
  const path = printable(change.path);
  return wholeLines(change).map(({ sign, text }) => {
    const room = LONGEST_VALUE + (text.startsWith(path) ? path.length : LONGEST_VALUE);
    return { sign, text: isWhole ? text : clip(text, room) };
  });
}

function wholeLines({ path, from, to }: Pick<ChangeReport, 'path' | 'from' | 'to'>): DiffLine[] {
  const hunks = differingParts(from, to) ?? wholeText(from, to);
  if (hunks) {
    return hunks.flatMap(({ at, lines, isFile }) => [
      { sign: to === undefined ? '-' : from === undefined ? '+' : ' ', text: printable(`${path}${at}:`) },
      // The bar keeps a line of a file from passing for one of the report.
      ...lines.map(({ sign, text }) => ({ sign, text: `  ${isFile ? '| ' : ''}${printable(text)}` })),
    ]);
  }
  const whole = (sign: DiffLine['sign'], value: Json | undefined) =>
    (value === undefined ? [] : linesOf(`${path}: `, value)).map((text) => ({
      sign,
      text: printable(text),
    }));
  return [...whole('-', from), ...whole('+', to)];
}

/** A short value takes one line. A long one takes a line for each of its parts. */
function linesOf(label: string, value: Json): string[] {
  if (!isLong(value) || typeof value !== 'object' || value === null) return [label + inline(value)];
  const [open, close] = Array.isArray(value) ? (['[', ']'] as const) : (['{', '}'] as const);
  const parts = Object.entries(value).flatMap(([name, part]) =>
    linesOf(open === '[' ? '' : `${name}: `, part),
  );
  return [label + open, ...parts.map((line) => `  ${line}`), close];
}

/** The lines of a file that comes or goes whole. */
function wholeText(from: Json | undefined, to: Json | undefined): Hunk[] | undefined {
  const [sign, text] = to === undefined ? (['-', from] as const) : (['+', to] as const);
  if (!hasLines(text) || (from !== undefined && to !== undefined)) return undefined;
  const lines = text.trimEnd().split('\n');
  return [{ at: '', isFile: true, lines: lines.map((line) => ({ sign, text: line })) }];
}
