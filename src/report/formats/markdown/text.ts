import { printable } from '../../../model/text/printable.js';

// A word that no Markdown dialect or code host makes anything of: no markup, link, mention, reference or emoji.
const INERT_WORD = /^(?!-|\d+[.)]$|.*www\.)[\p{L}\p{N}.,;'"()/-]+:?$/iu;

// A command as messages quote it, which is a code span as it stands.
const QUOTED_COMMAND = /^`\w[\w ./=:-]*`[.,;:]?$/;

/** Text that stays text, in a table cell too. Words that could be more than that are set as code. */
export function prose(text: string): string {
  const words = printable(text).match(/`[\w ./=:-]+`[^ ]*|-o wide(?= )|[^ ]+/g) ?? [];
  return words
    .map((word) => (INERT_WORD.test(word) || QUOTED_COMMAND.test(word) ? word : codeWord(word)))
    .join(' ');
}

/** A comma or semicolon at the end of a word belongs to the sentence. */
function codeWord(word: string): string {
  return /.[,;]$/.test(word) ? code(word.slice(0, -1)) + word.slice(-1) : code(word);
}

export function code(text: string): string {
  const shown = printable(text);
  if (shown.trim() === '') return '';
  if (!/[`|<]/.test(shown)) return `\`${shown}\``;
  // Dialects disagree on backticks and pipes inside a code span, and agree on character references.
  return `<code>${shown.replace(/[^\w\s]|_/gu, (character) => `&#${character.codePointAt(0) ?? 0};`)}</code>`;
}

/** A block that nothing in its printable lines can close. */
export function fenced(language: string, lines: string[]): string {
  const body = lines.join('\n');
  const longest = (body.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${body}\n${fence}\n`;
}
