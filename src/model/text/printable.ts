export interface Terminal {
  color: boolean;
  /** Undefined for a pipe, where nothing is cut or wrapped. */
  columns?: number;
}

const NOT_PLAIN = /[^ -~]/;

// Controls, line separators, lone surrogates and invisible formatting, bidi overrides among it.
// The two joiners stay: Persian, Indic scripts and emoji are spelled with them.
const UNPRINTABLE = /(?!\u200c|\u200d)[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

export function isPlainAscii(text: string): boolean {
  return !NOT_PLAIN.test(text);
}

/** The text on one line, with whatever could steer a terminal or mislead a reader spelled as a JSON escape. */
export function printable(text: string): string {
  return isPlainAscii(text) ? text : text.replace(UNPRINTABLE, escapeCharacter);
}

/** `printable` for each line. JSON stays JSON and keeps its meaning. */
export function printableLines(text: string): string {
  return /[^\n -~]/.test(text) ? text.split('\n').map(printable).join('\n') : text;
}

function escapeCharacter(character: string): string {
  const escapeUnit = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return SHORT_ESCAPES[character] ?? character.split('').map(escapeUnit).join('');
}

/** At most `length` characters of the text, and how many more there are. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  const start = text.slice(0, length).replace(/\p{Cs}$/u, '');
  return `${start}... (${text.length - start.length} more characters)`;
}
