import stringWidth from 'string-width';
import { isStale } from '../../../decide/index.js';
import { yamlText } from '../../../input/index.js';
import { fieldName } from '../../../model/fieldset/path.js';
import { isDeclarable } from '../../../model/ownership/unowned.js';
import { printable } from '../../../model/text/printable.js';
import type { Outline, Party } from '../../../run/explain/outline.js';
import type { Page } from '../table/page.js';
import { ROLES } from './words.js';

interface Line {
  text: string;
  /** Absent on a line that needs no comment. */
  owners?: Party[];
}

/** Comments line up in one column, unless that would push them all right for a few long lines. */
const MAX_COLUMN = 64;

export function ownerLabel({ manager, role, subresource }: Party): string {
  const note = isStale(role) ? 'stale' : subresource;
  return `${manager || 'an unnamed manager'}${note ? ` (${note})` : ''}`;
}

/** Valid YAML, in which each field's owners are a comment. */
export function annotatedYaml(page: Page, outline: Outline, indent = 0): string {
  const lines = outline.path.length === 0 ? outline.children.flatMap(linesOf) : linesOf(outline);
  const column = lines
    .map(({ text, owners }) => (owners ? stringWidth(text) : 0))
    .reduce((widest, width) => (width > MAX_COLUMN ? widest : Math.max(widest, width)), 0);
  const comment = (owners: Party[]) =>
    owners.map((owner) => page.paint(printable(ownerLabel(owner)), ROLES[owner.role].style)).join(', ') ||
    page.paint('no owner', 'dim');
  return lines
    .map(({ text, owners }) => {
      const tail = owners
        ? `${' '.repeat(Math.max(column - stringWidth(text), 0))}  # ${comment(owners)}`
        : '';
      return `${text && ' '.repeat(indent)}${text}${tail}\n`;
    })
    .join('');
}

function linesOf(node: Outline): Line[] {
  const name = fieldName(node.path.at(-1));
  const isLeaf = node.children.length === 0;
  const isUnowned = isLeaf && isDeclarable(node.path) && typeof node.value !== 'object';
  const owners = !node.within && (node.owners.length > 0 || isUnowned) ? node.owners : undefined;

  const value = isLeaf ? node.value : 0;
  const written = yamlText(name === undefined ? [value] : { [name]: value }).slice(0, -1);
  const [first = '', ...rest] = (isLeaf ? written : written.slice(0, -' 0'.length)).split('\n');
  const own = [{ text: first, owners }, ...rest.map((text) => ({ text }))];
  const beneath = node.children
    .flatMap(linesOf)
    .map((line) => ({ ...line, text: line.text && `  ${line.text}` }));

  // A list item's dash needs a line of its own only to show other owners than its first field's.
  const [top, ...others] = beneath;
  if (name !== undefined || !top || (owners && !sameOwners(owners, top.owners ?? [])))
    return [...own, ...beneath];
  return [{ ...top, text: `-${top.text.slice(1)}` }, ...others];
}

function sameOwners(a: Party[], b: Party[]): boolean {
  return a.length === b.length && a.every((owner) => b.includes(owner));
}
