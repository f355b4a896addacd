import jsonDiff from 'json-diff';
import { stringifyJson } from '../../model/json/text.js';
import { differingFields, getField, isObject, jsonEqual, type Json } from '../../model/json/value.js';
import { clip } from '../../model/text/printable.js';
import { shortValue } from './words.js';

// Shows two long values by what differs in them: a file's changed lines, a list's added item. Not escaped.

export interface DiffLine {
  sign: '-' | '+' | ' ';
  text: string;
}

/** One place at which the values differ. `at` leads there from the values' own path. */
export interface Hunk {
  at: string;
  lines: DiffLine[];
  /** The lines are those of a file. */
  isFile?: boolean;
}

const LONGEST_SHORT_VALUE = 80;
/** A changed list item is shown whole up to this length, since the rest of it tells which one it is. */
const LONGEST_WHOLE_ITEM = 200;
/** Of a long line, this much is kept on each side of what differs. */
const MARGIN = 30;
/** Matching takes quadratic time, so a longer stretch of changes is shown whole. */
const MOST_MATCHED = 3000;
const DEEPEST = 20;

/** On one line, without quotes around keys. */
export function inline(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`;
  if (!isObject(value)) return stringifyJson(value);
  const members = Object.entries(value).map(([name, part]) => `${name}: ${inline(part)}`);
  return `{${members.join(', ')}}`;
}

export const hasLines = (value: Json | undefined): value is string =>
  typeof value === 'string' && value.trimEnd().includes('\n');

export const isLong = (value: Json): boolean => hasLines(value) || inline(value).length > LONGEST_SHORT_VALUE;

/** Undefined where the two are best shown whole. */
export function differingParts(from: Json | undefined, to: Json | undefined): Hunk[] | undefined {
  if (from === undefined || to === undefined || jsonEqual(from, to)) return undefined;
  const isAlike = typeof from === typeof to && Array.isArray(from) === Array.isArray(to);
  return isAlike && (isLong(from) || isLong(to)) ? hunksOf(from, to, '', 0) : undefined;
}

/** Both values for use in a sentence. Long ones are cut down to what differs. */
export function shortPair(from: Json | undefined, to: Json | undefined): [string, string] {
  const hunks = differingParts(from, to);
  if (!hunks) return [shortValue(from ?? null), shortValue(to ?? null)];
  const partsWith = (sign: DiffLine['sign']) => {
    const parts = hunks.flatMap(({ at, lines }) =>
      lines.filter((line) => line.sign === sign).map(({ text }) => (at ? `${at}: ` : '') + text.trim()),
    );
    return clip(parts.join(' | '), LONGEST_WHOLE_ITEM);
  };
  const describe = (value: Json | undefined, own: string, others: string) => {
    const noun = Array.isArray(value) ? 'a list' : isObject(value) ? 'a map' : 'a text';
    return own ? `${noun} with ${own}` : `${noun} without ${others}`;
  };
  const [removed, added] = [partsWith('-'), partsWith('+')];
  return [describe(from, removed, added), describe(to, added, removed)];
}

function hunksOf(from: Json | undefined, to: Json | undefined, at: string, depth: number): Hunk[] {
  if (typeof from === 'string' && typeof to === 'string') {
    // Quotes show a difference in the white space at the end.
    const isFile = (hasLines(from) || hasLines(to)) && from.trimEnd() !== to.trimEnd();
    return [
      { at, isFile, lines: isFile ? textLines(from, to) : narrowed(stringifyJson(from), stringifyJson(to)) },
    ];
  }
  if (depth < DEEPEST && isObject(from) && isObject(to)) {
    return differingFields(from, to).flatMap((name) =>
      hunksOf(getField(from, name), getField(to, name), `${at}.${name}`, depth + 1),
    );
  }
  if (depth < DEEPEST && Array.isArray(from) && Array.isArray(to)) return listHunks(from, to, at, depth);
  const whole = (sign: DiffLine['sign'], value?: Json) =>
    value === undefined ? [] : [{ sign, text: inline(value) }];
  return [{ at, lines: [...whole('-', from), ...whole('+', to)] }];
}

function listHunks(from: Json[], to: Json[], at: string, depth: number): Hunk[] {
  const lines: DiffLine[] = [];
  const inItems: Hunk[] = [];
  for (const { start, removed, added } of editsBetween(from, to)) {
    const isOneLongItem =
      removed.length === 1 &&
      added.length === 1 &&
      [...removed, ...added].some((item) => hasLines(item) || inline(item).length > LONGEST_WHOLE_ITEM);
    if (isOneLongItem) {
      inItems.push(...hunksOf(removed[0], added[0], `${at}[${start}]`, depth + 1));
      continue;
    }
    for (const item of removed) lines.push({ sign: '-', text: inline(item) });
    for (const item of added) lines.push({ sign: '+', text: inline(item) });
  }
  return [...(lines.length > 0 ? [{ at, lines }] : []), ...inItems];
}

/** The changed lines, each stretch after the line that comes before it. */
function textLines(from: string, to: string): DiffLine[] {
  const before = from.split('\n');
  return editsBetween(before, to.split('\n')).flatMap(({ start, removed, added }): DiffLine[] => [
    ...before
      .slice(Math.max(start - 1, 0), start)
      .map((text) => ({ sign: ' ' as const, text: clip(text, LONGEST_SHORT_VALUE) })),
    ...(removed.length === 1 && added.length === 1
      ? narrowed(removed.join(), added.join())
      : [
          ...removed.map((text) => ({ sign: '-' as const, text })),
          ...added.map((text) => ({ sign: '+' as const, text })),
        ]),
  ]);
}

/** Two lines, without most of what they have in common at either end if they are very long. */
function narrowed(from: string, to: string): DiffLine[] {
  const [head, tail] = Math.max(from.length, to.length) > LONGEST_WHOLE_ITEM ? commonEnds(from, to) : [0, 0];
  const cut = (text: string) =>
    (head > MARGIN ? '...' : '') +
    text.slice(Math.max(head - MARGIN, 0), text.length - Math.max(tail - MARGIN, 0)) +
    (tail > MARGIN ? '...' : '');
  return [
    { sign: '-', text: cut(from) },
    { sign: '+', text: cut(to) },
  ];
}

/** How many elements are the same at the start, and how many of the others at the end. */
function commonEnds(a: ArrayLike<string>, b: ArrayLike<string>): [number, number] {
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (head + tail < shorter && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  return [head, tail];
}

/** A stretch of one list, from `start`, and what the other has in its place. */
interface Edit<Item> {
  start: number;
  removed: Item[];
  added: Item[];
}

function editsBetween<Item extends Json>(from: Item[], to: Item[]): Edit<Item>[] {
  // json-diff gives some data a meaning of its own, so it sees only a token for each distinct item.
  const tokens = new Map<string, string>();
  const tokenOf = (item: Item) => {
    const text = stringifyJson(item);
    if (!tokens.has(text)) tokens.set(text, `#${tokens.size}`);
    return tokens.get(text) ?? '';
  };
  const [before, after] = [from.map(tokenOf), to.map(tokenOf)];
  const [head, tail] = commonEnds(before, after);
  const middleOf = <Each>(list: Each[]) => list.slice(head, list.length - tail);
  if (middleOf(from).length + middleOf(to).length > MOST_MATCHED)
    return [{ start: head, removed: middleOf(from), added: middleOf(to) }];

  const steps = (jsonDiff.diff(middleOf(before), middleOf(after)) ?? []) as [DiffLine['sign']][];
  const edits: Edit<Item>[] = [];
  let [inFrom, inTo] = [head, head];
  for (const [index, [sign]] of steps.entries()) {
    if (sign !== ' ' && (steps[index - 1]?.[0] ?? ' ') === ' ')
      edits.push({ start: inFrom, removed: [], added: [] });
    if (sign === '-') edits.at(-1)?.removed.push(...from.slice(inFrom, inFrom + 1));
    if (sign === '+') edits.at(-1)?.added.push(...to.slice(inTo, inTo + 1));
    if (sign !== '+') inFrom++;
    if (sign !== '-') inTo++;
  }
  return edits;
}
