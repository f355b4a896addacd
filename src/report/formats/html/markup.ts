import { printable } from '../../../model/text/printable.js';

/** HTML that is safe as it stands. */
export class Markup {
  constructor(readonly text: string) {}
}

type Insertion = string | number | Markup | Markup[] | false | undefined;

/** A template tag that escapes everything put into it, except other markup. */
export function markup(literals: TemplateStringsArray, ...insertions: Insertion[]): Markup {
  return new Markup(literals.map((literal, index) => literal + textOf(insertions[index])).join(''));
}

function textOf(insertion: Insertion): string {
  if (insertion === false || insertion === undefined) return '';
  if (insertion instanceof Markup) return insertion.text;
  if (Array.isArray(insertion)) return insertion.map(textOf).join('');
  return printable(String(insertion)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
