import type { ObjectReport } from '../../model.js';
import { changesOf } from '../../totals.js';
import { diffLines, type DiffLine } from '../diff.js';
import { keptFields, leftAlone } from '../findings.js';
import { count, describeHandover, describeRelabel, UNCHECKED } from '../words.js';
import { fieldRows } from './objects.js';
import type { Page } from './page.js';
import { pathSection } from './sections.js';

const SIGN_STYLES = { '-': 'red', '+': 'green', ' ': undefined } as const;

/** On a terminal, a value this long (a whole configuration file, say) would push the rest off the screen. */
const LONGEST_LINE = 600;

/** An object's heading, its diff and the fields that are kept. */
export function* forecastBlock(
  page: Page,
  object: ObjectReport,
  caption = describeHandover(object),
): Iterable<string> {
  yield page.heading(page.names.object(object));
  if (caption) yield page.prose(caption, { indent: 2, style: 'dim' });
  for (const change of changesOf(object)) {
    for (const line of diffLines(change)) yield diffRow(page, line);
  }
  if (object.forecast?.rollout) yield page.prose('! its pods restart', { indent: 2, style: 'yellow' });
  if (object.forecast?.checked === 'local') yield page.item(`! ${UNCHECKED}`, 'yellow');
  for (const { why, paths } of keptFields([object])) {
    for (const { item } of paths) yield page.item(`= ${item.path} is kept (${why})`, 'cyan');
  }
  if (page.wide) yield* fieldRows(page, 4)(object);
}

/** All there is to know before deciding on one object. */
export function* objectDetail(page: Page, object: ObjectReport): Iterable<string> {
  yield* forecastBlock(page, object);
  if (object.status === 'fixable' && changesOf(object).length === 0)
    yield page.item('Only the owner changes.');
  for (const relabel of object.relabels ?? []) yield page.item(`Relabel: ${describeRelabel(relabel)}.`);
  if (object.app) yield page.item(`${object.app.kind} ${object.app.name} prunes ${object.app.prune}.`);
  for (const warning of object.warnings ?? []) yield page.item(`Warning: ${warning}`);
  yield* pathSection(page, 'Left alone', leftAlone([object]));
}

function diffRow(page: Page, { sign, text }: DiffLine): string {
  const cut = !page.wide && page.columns !== Infinity && text.length > LONGEST_LINE;
  const rest = `... (${count(text.length - LONGEST_LINE, 'more character')}, which -o wide shows)`;
  const shown = cut ? text.slice(0, LONGEST_LINE) + rest : text;
  return page.line(`${sign} ${shown}`, { indent: 2, style: SIGN_STYLES[sign] });
}
