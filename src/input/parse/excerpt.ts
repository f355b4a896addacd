import type { Json } from '../../model/json/value.js';
import { LIMITS, Malformed } from './malformed.js';

/**
 * A parsed part of the input. The items of a list come one by one, and then the document that held
 * them, less those items. A whole list may be longer than the longest string V8 can make.
 */
export interface Piece {
  role: 'item' | 'document';
  value: Json;
  line: number;
  /** The chart's file that Helm's latest `# Source:` comment names. */
  template?: string;
}

/** Text gathered for one parse, which remembers where in the file its lines were. */
export class Excerpt {
  text = '';
  private readonly gaps: { from: number; lines: number }[] = [];

  constructor(readonly line: number) {}

  add(text: string): void {
    this.text += text;
    if (this.text.length > LIMITS.excerptLength) throw tooLong(this.line);
  }

  /** Records that the file's lines `from` up to `to` were cut out. */
  skip(from: number, to: number): void {
    this.gaps.push({ from, lines: to - from });
  }

  /** The file's line number for a line of `text`, counted from 0. */
  lineInFile(index: number): number {
    return this.gaps.reduce((line, gap) => (line >= gap.from ? line + gap.lines : line), this.line + index);
  }
}

export function tooLong(line: number): Malformed {
  return new Malformed(
    line,
    `what starts here is over ${LIMITS.excerptLength / 2 ** 20} MiB and cannot be read item by item`,
    'Save the dump with -o json, or in several files.',
  );
}

export function countLineBreaks(text: string, end = text.length): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < end; at = text.indexOf('\n', at + 1)) count++;
  return count;
}
