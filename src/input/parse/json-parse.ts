import { parseJson, type Json } from '../../model/json/index.js';
import { countLineBreaks, type Excerpt } from './excerpt.js';
import { DUMP_AGAIN, Malformed } from './malformed.js';

export function parseJsonExcerpt(excerpt: Excerpt): Json {
  try {
    return parseJson(excerpt.text());
  } catch {
    throw jsonFault(excerpt);
  }
}

/** JSON.parse often gives no position, and its message quotes the text, so the fault is found again. */
export function jsonFault(excerpt: Excerpt): Malformed {
  const text = excerpt.text();
  const { at, expected } = findFault(text);
  const cutShort = text.slice(at).trim() === '';
  const line = excerpt.lineInFile(countLineBreaks(text, cutShort ? text.trimEnd().length : at));
  const problem = cutShort ? `it ends where ${expected} should follow` : `expected ${expected}`;
  return new Malformed(line, `not valid JSON: ${problem}`, DUMP_AGAIN);
}

const SPACE = /[ \t\n]*/y;
// eslint-disable-next-line no-control-regex -- JSON forbids exactly these in a string
const STRING_PART = /[^"\\\x00-\x1f]+|\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const LITERAL = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

function findFault(text: string): { at: number; expected: string } {
  let at = 0;
  const closers: string[] = [];
  const fault = (expected: string) => ({ at, expected });
  const match = (pattern: RegExp): boolean => {
    pattern.lastIndex = at;
    if (!pattern.test(text)) return false;
    at = pattern.lastIndex;
    return true;
  };
  const take = (char: string): boolean => match(SPACE) && text[at] === char && ++at > 0;
  const restOfString = (): boolean => {
    while (match(STRING_PART));
    return text[at] === '"' && ++at > 0;
  };

  for (;;) {
    if (closers.at(-1) === '}') {
      if (!take('"')) return fault('a key in double quotes');
      if (!restOfString()) return fault('a closing quote');
      if (!take(':')) return fault('a colon');
    }
    const closer = take('{') ? '}' : take('[') ? ']' : undefined;
    if (closer) {
      if (!take(closer)) {
        closers.push(closer);
        continue;
      }
    } else if (take('"')) {
      if (!restOfString()) return fault('a closing quote or a valid escape');
    } else if (!match(LITERAL)) {
      return fault('a value');
    }
    while (closers.length > 0 && take(closers.at(-1) ?? '')) closers.pop();
    match(SPACE);
    if (closers.length === 0) return fault('a comma or a closing bracket');
    if (!take(',')) return fault(`a comma or ${closers.at(-1) ?? ''}`);
  }
}
