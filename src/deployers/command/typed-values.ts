import { HIDDEN } from '../../model/object/redact.js';
import { named, type Flag } from './command-line.js';

/** A value on a command line, which may be a password. `key` is what the command calls it. */
export interface TypedValue {
  key: string;
  text: string;
}

/** A value this short is looked for only as a whole word, or no message could be read. */
const SHORT = 3;

export function typedValuesIn(flags: Flag[]): TypedValue[] {
  const values = [
    ...named(flags, ['password', 'token', 'kube-token']).map(({ name, value = '' }) => ({
      key: name,
      text: value,
    })),
    ...named(flags, ['set-literal']).map(({ value = '' }) => assignment(value)),
    ...named(flags, ['set', 'set-string']).flatMap(({ value = '' }) => plainValues(value)),
    ...named(flags, ['set-json']).flatMap(({ value = '' }) => jsonValues(value)),
  ];
  return values.filter(({ text }) => !/^(?:|true|false|null)$/.test(text));
}

/** Without an `=` all of it is a value, as the end of a password with a comma in it is. */
function assignment(text: string): TypedValue {
  const at = text.indexOf('=');
  return { key: text.slice(0, Math.max(at, 0)), text: text.slice(at + 1) };
}

/** `a=1,b={2,3},c=4\,5`, each as it was typed and as Helm reads it. */
function plainValues(list: string): TypedValue[] {
  let lastKey = '';
  return (list.match(/(?:\\.|[^,])+/gs) ?? []).flatMap((part) => {
    const { key, text } = assignment(part);
    lastKey = key || lastKey;
    const read = text.replace(/^\{|\}$/g, '').replace(/\\(.)/gs, '$1');
    // Helm takes what has no `=` for a key, and names only the part that it stumbles over.
    const pieces = key ? [] : read.split(/[.[]/);
    return [text, read, ...pieces].map((each) => ({ key: lastKey, text: each }));
  });
}

/** The JSON may be malformed, which is just when Helm repeats it. */
function jsonValues(list: string): TypedValue[] {
  const { key, text } = list.startsWith('{') ? { key: '', text: list } : assignment(list);
  const values = [{ key, text }];
  let member = '';
  for (const [, quoted, bare, sign] of text.matchAll(
    /(?:"((?:\\.|[^"\\])*)"|([^\s"{}[\],:=]+))\s*([:=])?/gs,
  )) {
    const word = quoted?.replace(/\\(["\\/])/g, '$1') ?? bare ?? '';
    if (sign) member = word;
    else values.push({ key: `${key}.${member}`, text: word });
  }
  return values;
}

/** Returns a function that takes the values out of a text, also where they are quoted, cut short or in base64. */
export function concealer(values: TypedValue[]): (text: string) => string {
  const forms = values.flatMap(({ text }) => [
    text,
    JSON.stringify(text).slice(1, -1),
    ...(text.length > SHORT ? [Buffer.from(text).toString('base64')] : []),
    // Go's YAML parser quotes the first seven characters.
    ...(text.length > 10 ? [`${text.slice(0, 7)}...`] : []),
  ]);
  if (forms.length === 0) return (text) => text;
  const patterns = [...new Set(forms)]
    .sort((a, b) => b.length - a.length)
    .map((form) => {
      const literal = form.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+');
      return form.length > SHORT ? literal : `(?<![\\w.-])${literal}(?![\\w-])`;
    });
  const anyValue = new RegExp(patterns.join('|'), 'gi');
  return (text) => text.replace(anyValue, HIDDEN);
}

/**
 * Takes the values out of a message, and every part of them too: a parser names only the word or the character that it
 * stumbles over. A part counts if it is in quotes, or is one of the value's words and not a short one.
 */
export function withoutAnyPart(message: string, values: TypedValue[]): string {
  const words = values.flatMap(({ key, text }) =>
    (text.match(/[\p{L}\d]+/gu) ?? [])
      .filter(({ length }) => length > SHORT)
      .map((word) => ({ key, text: word })),
  );
  const withoutQuoted = message.replace(
    /(?<!\w)(['"`])(.+?)(?:\.\.\.)?\1(?!\w)/gs,
    (quoted, _, part: string) => (values.some(({ text }) => text.includes(part)) ? HIDDEN : quoted),
  );
  return concealer([...values, ...words])(withoutQuoted);
}
