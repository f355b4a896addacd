import jsonDiff from 'json-diff';
import { stringifyJson } from '../../model/json/text.js';
import { isEmptyCollection, isObject, type Json } from '../../model/json/value.js';
import { printable } from '../../model/text/printable.js';
import type { ChangeReport } from '../model.js';
import { differingParts, hasLines, inline, type DiffLine, type Hunk } from './long-values.js';

export type { DiffLine };

// json-diff compares every pair of list items, at every level. Past these, both sides are shown whole.
const MAX_COMPARED_NODES = 600;
const MAX_COMPARED_DEPTH = 8;

/** A value that comes or goes whole takes one line if it is this short. */
const LONGEST_INLINE = 80;

/** A change as printable lines, the first of which starts with its path. */
export function diffLines({ path, from, to }: Pick<ChangeReport, 'path' | 'from' | 'to'>): DiffLine[] {
  const hunks = differingParts(from, to) ?? wholeText(from, to);
  if (hunks) {
    return hunks.flatMap(({ at, lines, isFile }) => [
      { sign: to === undefined ? '-' : from === undefined ? '+' : ' ', text: printable(`${path}${at}:`) },
      // The bar keeps a line of a file from passing for one of the report.
      ...lines.map(({ sign, text }) => ({ sign, text: `  ${isFile ? '| ' : ''}${printable(text)}` })),
    ]);
  }
  const whole = from === undefined || to === undefined ? inline(from ?? to ?? null) : undefined;
  if (whole !== undefined && whole.length <= LONGEST_INLINE) {
    return [{ sign: to === undefined ? '-' : '+', text: printable(`${path}: ${whole}`) }];
  }
  const mask = new Mask();
  const key = mask.token(path);
  const [before, after] = [from, to].map((value) => (value === undefined ? {} : { [key]: mask.hide(value) }));
  const compared =
    mask.nodes <= MAX_COMPARED_NODES && mask.depth <= MAX_COMPARED_DEPTH ? compare(before, after) : [];
  // Two redacted values are equal as text, and are a change all the same.
  const lines = compared.length > 0 ? compared : [...compare(before, {}), ...compare({}, after)];
  return lines.map(({ sign, text }) => ({ sign, text: mask.reveal(text) }));
}

/** The lines of a file that comes or goes whole. */
function wholeText(from: Json | undefined, to: Json | undefined): Hunk[] | undefined {
  const [sign, text] = to === undefined ? (['-', from] as const) : (['+', to] as const);
  if (!hasLines(text) || (from !== undefined && to !== undefined)) return undefined;
  const lines = text.trimEnd().split('\n');
  return [{ at: '', isFile: true, lines: lines.map((line) => ({ sign, text: line })) }];
}

function compare(before: unknown, after: unknown): DiffLine[] {
  const lines = jsonDiff.diffString(before, after, { color: false, maxElisions: 2 }).split('\n');
  // Drop the braces around the whole, and the indentation that they bring.
  return lines.slice(1, -2).map((line) => ({ sign: line[0] as DiffLine['sign'], text: line.slice(3) }));
}

/**
 * json-diff gives some data a meaning of its own (`__proto__`, `constructor`, `x__deleted`, `[["-", 1]]`)
 * and cannot print a bigint. So it only ever sees tokens, one for each distinct key or scalar.
 */
class Mask {
  nodes = 0;
  depth = 0;
  private readonly texts: string[] = [];
  private readonly tokens = new Map<string, string>();

  token(text: string): string {
    let token = this.tokens.get(text);
    if (token === undefined) this.tokens.set(text, (token = `#${this.texts.push(text) - 1}`));
    return token;
  }

  hide(value: Json, depth = 0): Json {
    this.nodes++;
    this.depth = Math.max(this.depth, depth);
    if (isEmptyCollection(value)) return this.token(stringifyJson(value));
    if (Array.isArray(value)) return value.map((item) => this.hide(item, depth + 1));
    if (!isObject(value)) return this.token(stringifyJson(value));
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => [this.token(name), this.hide(item, depth + 1)]),
    );
  }

  reveal(line: string): string {
    return printable(line.replace(/"?#(\d+)"?/g, (_, index: string) => this.texts[Number(index)] ?? ''));
  }
}
