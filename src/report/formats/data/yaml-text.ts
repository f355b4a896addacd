import { Document, Scalar, visit } from 'yaml';

// What a terminal acts on, and what YAML 1.1 reads as a line break or refuses.
const UNPRINTABLE = /(?!\n)[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\ufffe\uffff]/gu;

// Readers of YAML 1.1 disagree on these: Go's takes more spellings for numbers than the standard has.
const AMBIGUOUS = /^(?:=|<<|[-+.]*\d\S*)$/;

// A block scalar cannot hold every arrangement of leading and trailing white space.
const ODD_LINES = /^\s|[^\S\n]\n|\n\s+$/;

/** YAML 1.1, which is what Kubernetes tools read, with no aliases, folded lines or raw control characters. */
export function yamlText(value: unknown): string {
  // Under `version: '1.1'` the library would write a key named `<<` as a merge.
  const document = new Document(value, { compat: 'yaml-1.1', aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string' && needsQuotes(node.value)) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }).replace(UNPRINTABLE, escapeCharacter);
}

function needsQuotes(text: string): boolean {
  return AMBIGUOUS.test(text) || ODD_LINES.test(text) || text.search(UNPRINTABLE) >= 0;
}

function escapeCharacter(character: string): string {
  const code = (character.codePointAt(0) ?? 0).toString(16);
  return code.length > 4 ? `\\U${code.padStart(8, '0')}` : `\\u${code.padStart(4, '0')}`;
}

/** Every line that is not empty, moved right. */
export function indented(text: string, spaces: number): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(spaces));
}
