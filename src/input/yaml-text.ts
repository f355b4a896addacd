import { DEFAULT_SCHEMA, dump, Type } from 'js-yaml';
import { stringifyJson } from '../model/json/text.js';

// What a terminal acts on, and what YAML 1.1 reads as a line break or refuses.
const UNPRINTABLE = /(?!\n)[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\ufffe\uffff]/gu;

// Readers of YAML 1.1 disagree on these: Go's takes more spellings for numbers than the standard has.
const AMBIGUOUS = /^(?:=|<<|[-+.]*\d\S*|\.\.\..*)$/;

// A block scalar cannot hold every arrangement of leading and trailing white space.
const ODD_LINES = /^\s|[^\S\n]\n|\n\s+$/;

/** What the library would refuse, or write ambiguously, is written as JSON. */
const AS_JSON = new Type('!json', {
  kind: 'scalar',
  resolve: () => false,
  predicate: (value: unknown) =>
    typeof value === 'bigint' || (typeof value === 'string' && needsQuotes(value)),
  represent: (value: unknown) => stringifyJson(value).replace(UNPRINTABLE, escapeCharacter),
});
const schema = DEFAULT_SCHEMA.extend({ implicit: [AS_JSON] });

/** YAML 1.1, which is what Kubernetes tools read, with no aliases, folded lines or raw control characters. */
export function yamlText(value: unknown): string {
  return dump(value, { schema, lineWidth: -1, noRefs: true, quotingType: '"' });
}

function needsQuotes(text: string): boolean {
  return AMBIGUOUS.test(text) || ODD_LINES.test(text) || text.search(UNPRINTABLE) >= 0;
}

function escapeCharacter(character: string): string {
  const code = (character.codePointAt(0) ?? 0).toString(16);
  return code.length > 4 ? `\\U${code.padStart(8, '0')}` : `\\u${code.padStart(4, '0')}`;
}
