import type { FieldReport, ObjectReport, Report } from '../../model.js';
import { groupKept, occurrences, type Shared } from '../../totals.js';
import {
  apps,
  breakdowns,
  causes,
  deferrals,
  describeApp,
  leftAlone,
  relabels,
  warnings,
} from '../findings.js';
import { count, describeError, incompleteSentence, number, whyKept } from '../words.js';
import { grid } from './grid.js';
import { objectRows } from './objects.js';
import type { Page } from './page.js';

// The parts that the commands' tables have in common. Each is empty when it has nothing to say.

const PATHS_SHOWN = 5;
const SUBTOTALS_SHOWN = 5;

type Objects = readonly ObjectReport[];

/** Objects with that status under their reason; each hint once. */
export function* causeSections(page: Page, objects: Objects, status: 'skipped' | 'failed') {
  const title = { skipped: 'Skipped', failed: 'Failed' }[status];
  for (const cause of causes(objects, status)) {
    const heading = `${title} (${number(cause.objects.length)}): ${cause.reason}`;
    yield page.section(heading, underHints(page, cause.hints), status === 'skipped' ? 'bold' : 'red');
  }
}

function* underHints(page: Page, hints: Map<string | undefined, Objects>): Iterable<string> {
  for (const [hint, objects] of hints) {
    if (hint) yield page.prose(hint, { indent: 2 });
    yield* objectRows(page, objects, { indent: 2 });
  }
}

export function deferredSections(page: Page, objects: Objects): Iterable<string>[] {
  return deferrals(objects).map(({ item: why, objects }) =>
    page.section(
      `Left for later (${number(objects.length)}): ${why}`,
      objectRows(page, objects, { indent: 2 }),
    ),
  );
}

export function keptSection(page: Page, objects: Objects): Iterable<string> {
  const groups = groupKept(objects).map(({ rule, paths }) => ({ why: whyKept(rule), paths }));
  return pathSection(page, 'Kept', groups);
}

export function leftAloneSection(page: Page, objects: Objects): Iterable<string> {
  return pathSection(page, 'Left alone', leftAlone(objects));
}

function* pathSection(page: Page, title: string, groups: { why: string; paths: Shared<FieldReport>[] }[]) {
  if (groups.length === 0) return;
  yield page.heading(`${title} (${count(occurrences(groups.flatMap(({ paths }) => paths)), 'field')})`);
  for (const { why, paths } of groups) {
    yield page.prose(why, { indent: 2, style: 'cyan' });
    const shown = page.wide ? paths : paths.slice(0, PATHS_SHOWN);
    for (const { item, objects } of shown) {
      yield page.prose(`${item.path} on ${page.names.some(objects)}`, { indent: 4, hang: 2 });
    }
    if (shown.length < paths.length) {
      const rest = count(paths.length - shown.length, 'more path');
      yield page.prose(`and ${rest}, which -o wide lists`, { indent: 4, style: 'dim' });
    }
  }
}

export function relabelSection(page: Page, objects: Objects): Iterable<string> {
  const lines = relabels(objects).map(({ item, objects }) => `${page.names.some(objects)}: ${item}`);
  return page.section('API versions to relabel', items(page, lines));
}

export function appSection(page: Page, objects: Objects): Iterable<string> {
  const lines = apps(objects).map(
    (app) =>
      page.prose(`${describeApp(app, page.names)} (${count(app.objects.length, 'object')}). To do it now:`, {
        indent: 2,
      }) + page.line(app.item.reconcile, { indent: 4, style: 'cyan' }),
  );
  return page.section('When the prune comes', lines);
}

/** Only once the objects are too many to take in at a glance. */
export function* breakdownSections(page: Page, objects: Objects): Iterable<Iterable<string>> {
  if (objects.length <= 20 && !page.wide) return;
  for (const { title, rows } of breakdowns(objects, page.names)) {
    const shown = page.wide ? rows : rows.slice(0, SUBTOTALS_SHOWN);
    const lines = grid(page, shown, {
      columns: [
        { title: `BY ${title.toUpperCase()}`, cell: ({ name }) => name },
        { title: 'OBJECTS', cell: ({ objects }) => objects },
        { title: 'TAKE', cell: ({ take }) => take },
        { title: 'KEEP', cell: ({ keep }) => keep },
      ],
      stacked: (row) => [
        `${title} ${row.name}`,
        `${count(row.objects, 'object')}: take ${row.take}, keep ${row.keep}`,
      ],
    });
    const rest = rows.length - shown.length;
    yield [...lines, ...(rest > 0 ? [page.prose(`and ${number(rest)} more`, { style: 'dim' })] : [])];
  }
}

export function warningSection(page: Page, report: Report, shown?: Report): Iterable<string> {
  return page.section('Warnings', items(page, warnings(report, page.names, shown)), 'yellow');
}

export function errorLines(page: Page, report: Report): Iterable<string> {
  const lines = report.errors.map((error) => describeError(error, page.names));
  return page.section(incompleteSentence(report), items(page, lines), 'red');
}

/** The summary counts objects that the table does not list, which would look like a mistake. */
export function unlistedNote(page: Page, { summary, objects }: Report): string[] {
  const unlisted = summary.skipped - objects.filter(({ status }) => status === 'skipped').length;
  const note = `Not listed: ${count(unlisted, 'skipped object')} with no stale manager. --all lists everything.`;
  return unlisted > 0 ? [page.prose(note, { style: 'dim' })] : [];
}

export function journalLines(page: Page, { journals }: Report): string[] {
  return journals.map((journal) => page.line(`Journal: ${journal}`));
}

export function nextSection(page: Page, { next }: Report): Iterable<string> {
  const lines = next.map(
    ({ purpose, command }) =>
      page.prose(`${purpose}:`, { indent: 2 }) + page.line(command, { indent: 4, style: 'cyan' }),
  );
  return page.section('Next', lines);
}

function items(page: Page, lines: string[]): string[] {
  return lines.map((line) => page.prose(line, { indent: 2, hang: 2 }));
}
