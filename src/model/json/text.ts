import type { Json } from './value.js';

// The first test is much the faster, and seldom passes.
const SIXTEEN_DIGITS = /\d\d\d\d\d\d\d\d\d{8}/;
const LONG_INTEGER = /(?:^|[:,[])\s*-?\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;

// A long integer crosses JSON.parse and JSON.stringify as a string that starts with this tag.
const TAG = `bigint-${Math.random().toString(36).slice(2)}:`;
const TAGGED = new RegExp(`"${TAG}(-?\\d+)"`, 'g');

/** `JSON.parse`, except that integers which a double would round become `bigint`. */
export function parseJson(text: string): Json {
  const rounded = JSON.parse(text) as Json;
  if (!SIXTEEN_DIGITS.test(text) || !LONG_INTEGER.test(text)) return rounded;
  const tagged = text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${TAG}${token}"` : token,
  );
  return JSON.parse(tagged, (_, value: Json) =>
    typeof value === 'string' && value.startsWith(TAG) ? BigInt(value.slice(TAG.length)) : value,
  ) as Json;
}

/** Undefined if the text is not JSON. The parser's own error quotes the text, which may hold a Secret or a credential. */
export function tryParseJson(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** `JSON.stringify` that also writes `bigint`. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    // Only a bigint gets here; a replacer would slow every other call severalfold.
    const tag = (_: string, item: unknown) => (typeof item === 'bigint' ? TAG + item.toString() : item);
    return JSON.stringify(value, tag, indent).replace(TAGGED, '$1');
  }
}
