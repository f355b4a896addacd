/* eslint-disable @typescript-eslint/no-require-imports -- the bundler turns `require` into a lazy, synchronous load */
import type stringWidth from 'string-width';
import type wrapAnsi from 'wrap-ansi';
import { isPlainAscii } from '../../../model/text/printable.js';

// These two take longer to load than most reports take to print, and plain text that fits needs neither.
let measure: typeof stringWidth | undefined;
let fold: typeof wrapAnsi | undefined;

/** In terminal cells. */
export function widthOf(text: string): number {
  if (isPlainAscii(text)) return text.length;
  measure ??= (require('string-width') as { default: typeof stringWidth }).default;
  return measure(text);
}

/** Breaks at spaces only, so that a long path or name can still be copied. */
export function wrap(text: string, width: number): string[] {
  if (widthOf(text) <= width) return [text];
  fold ??= (require('wrap-ansi') as { default: typeof wrapAnsi }).default;
  return fold(text, Math.max(width, 1)).split('\n').filter(Boolean);
}
