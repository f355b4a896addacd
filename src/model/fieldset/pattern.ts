import { stringifyJson } from '../json/text.js';
import type { Json } from '../json/value.js';
import { fieldName, formatElement, parseElement, type Element, type Path } from './path.js';

/**
 * A path as a person types it: as reports print it, or with the leading dot left off and list items
 * shortened to `[web]`, `[name=web]` or `[*]`. Field names may hold dots, so a pattern cannot be
 * parsed by itself; it is read against a path.
 */
export type Pattern = string;

export interface Match {
  /** How many of the path's elements the pattern names. */
  depth: number;
  /** What the pattern goes on to name beneath the path's end; empty if it names the path or a parent. */
  rest: string;
}

export function matchPattern(pattern: Pattern, path: Path): Match | undefined {
  let rest = /^[.[]/.test(pattern) ? pattern : `.${pattern}`;
  let depth = 0;
  for (const element of path) {
    if (rest === '') break;
    const length = spellingLength(rest, element);
    if (length === undefined) return undefined;
    rest = rest.slice(length);
    depth += 1;
  }
  return { depth, rest };
}

/** How much of the start of `text` spells `element`. */
function spellingLength(text: string, element: Element): number | undefined {
  const name = fieldName(element);
  const exact = name === undefined ? [formatElement(element)] : [`.${name}`, `["${name}"]`, `['${name}']`];
  const spelled = exact.find((form) => text.startsWith(form) && /^$|^[.[]/.test(text.slice(form.length)));
  if (spelled !== undefined) return spelled.length;
  const loose = name === undefined ? /^\[([^\]]*)\](?=$|[.[])/.exec(text) : null;
  return loose && namesItem(loose[1] ?? '', element) ? loose[0].length : undefined;
}

function namesItem(text: string, element: Element): boolean {
  if (text === '*') return true;
  const step = parseElement(element);
  if (step.type === 'value') return spells(text.replace(/^=/, ''), step.value);
  if (step.type !== 'keys') return false;
  const keys = Object.entries(step.keys);
  const namesAKey = (part: string) =>
    keys.some(([name, value]) =>
      spells(part.startsWith(`${name}=`) ? part.slice(name.length + 1) : part, value),
    );
  return namesAKey(text) || text.split(',').every((part) => namesAKey(part.trim()));
}

function spells(text: string, value: Json): boolean {
  return text === value || text === stringifyJson(value) || text.replace(/^'(.*)'$/, '$1') === value;
}
