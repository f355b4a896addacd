import { YAMLException } from 'js-yaml';
import { tryParseJson } from '../../model/json/text.js';
import { isObject, type Json } from '../../model/json/value.js';
import type { Excerpt } from './excerpt.js';
import { DUMP_AGAIN, LIMITS, Malformed, tooDeep, tooManyItems } from './malformed.js';
import { loadYaml, TOO_MANY_ITEMS } from './yaml-load.js';

export interface ParsedYaml {
  value: Json;
  /** Later text may refer to an anchor, and then cannot be parsed apart from this. */
  hasAnchors: boolean;
}

export function parseYamlExcerpt(excerpt: Excerpt): ParsedYaml {
  const text = excerpt.text;
  const budget = LIMITS.aliasAllowance + LIMITS.aliasFactor * text.length;
  try {
    const { documents, hasAnchors } = loadYaml(text, budget);
    const [value = null, second] = documents;
    if (second !== undefined)
      throw new Malformed(excerpt.line, 'not valid YAML: a stray --- or ...', DUMP_AGAIN);
    return { value: hasAnchors ? expandAliases(value, budget, excerpt.line) : value, hasAnchors };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // JSON allows a few characters that YAML does not.
    return { value: tryParseJson(text) ?? throwFault(error, excerpt), hasAnchors: false };
  }
}

const LIKELY_CAUSES: [RegExp, string][] = [
  [/\0/, 'Give text: UTF-8, or UTF-16 with a byte order mark. Unpack an archive first.'],
  [/^```/m, 'Remove the ``` lines that came with it from Markdown.'],
  [/^\/\//m, 'Remove the // comments: JSON has none, and YAML writes them with #.'],
  [/[:\n]\u00a0/, 'Replace the no-break spaces, which come from pasting a web page, with plain ones.'],
  [/\{\{[- ]*[.$a-z]/, 'If this is a template, render it first, as with helm template.'],
];

function throwFault({ reason, mark }: YAMLException, excerpt: Excerpt): never {
  const lastLine = excerpt.text.trimEnd().split('\n').length - 1;
  const line = excerpt.lineInFile(Math.min((mark as typeof mark | undefined)?.line ?? 0, lastLine));
  if (reason.includes('maxDepth')) throw tooDeep(line);
  if (reason === TOO_MANY_ITEMS) throw tooManyItems(line);
  if (reason.includes('maxTotalMergeKeys')) throw tooManyAliases(line);
  const suggestion = LIKELY_CAUSES.find(([sign]) => sign.test(excerpt.text))?.[1] ?? DUMP_AGAIN;
  throw new Malformed(line, `not valid YAML: ${withoutQuotation(reason)}`, suggestion);
}

/** Only the reasons about an alias or a tag quote the text: an unquoted password may start with * or !. */
function withoutQuotation(reason: string): string {
  if (reason.startsWith('unidentified alias')) return 'an alias (*) has no anchor before it';
  return /\btag\b|!</.test(reason) ? 'a tag (!) is malformed or does not fit its value' : reason;
}

/** Aliases are shared references, so a small file can stand for a vast or endless value. */
function expandAliases(root: Json, budget: number, line: number): Json {
  const spend = (cost: number) => {
    budget -= cost;
    if (budget < 0) throw tooManyAliases(line);
  };
  const copy = (value: Json, depth: number): Json => {
    if (depth > LIMITS.depth) throw tooDeep(line);
    spend(typeof value === 'string' ? value.length + 1 : 4);
    if (Array.isArray(value)) return value.map((item) => copy(item, depth + 1));
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => {
        spend(name.length);
        return [name, copy(item, depth + 1)];
      }),
    );
  };
  return copy(root, 1);
}

function tooManyAliases(line: number): Malformed {
  const problem = `YAML aliases expand to more than ${LIMITS.aliasFactor} times the text that holds them`;
  return new Malformed(line, problem, 'Write the repeated values out, or save the objects with -o json.');
}
