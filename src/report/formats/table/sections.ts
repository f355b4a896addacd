import type { ObjectReport, Report } from '../../model.js';
import { fieldsIn, type FieldGroup } from '../../totals.js';
import { apps, breakdowns, causes, deferrals, describeApp, relabels, warnings } from '../findings.js';
import { count, describeError, incompleteSentence, number } from '../words.js';
import { grid } from './grid.js';
import { objectRows } from './objects.js';
import type { Page } from './page.js';

// The parts that the commands' tables have in common. Each is empty when it has nothing to say.

const PATHS_SHOWN = 5;
const SUBTOTALS_SHOWN = 5;
const morePaths = (rest: number) => `${count(rest, 'more path')}, which -o wide lists`;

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

export function* pathSection(page: Page, title: string, groups: FieldGroup[]) {
  if (groups.length === 0) return;
  yield page.heading(`${title} (${count(fieldsIn(groups), 'field')})`);
  for (const { why, paths } of groups) {
    yield page.prose(why, { indent: 2, style: 'cyan' });
    const [shown, rest] = page.abridged(paths, PATHS_SHOWN, morePaths, 4);
    for (const { item, objects } of shown) {
      yield page.prose(`${item.path} on ${page.names.some(objects)}`, { indent: 4, hang: 2 });
    }
    yield* rest;
  }
}

export function relabelSection(page: Page, objects: Objects): Iterable<string> {
  const lines = relabels(objects).map(({ item, objects }) => `${page.names.some(objects)}: ${item}`);
  return page.section('API versions to relabel', page.items(lines));
}

export function appSection(page: Page, objects: Objects): Iterable<string> {
  const lines = apps(objects).map((app) => {
    const when = `${describeApp(app, page.names)} (${count(app.objects.length, 'object')})`;
    return step(page, `${when}. To do it now`, app.item.reconcile);
  });
  return page.section('When the prune comes', lines);
}

/** Only once the objects are too many to take in at a glance. */
export function* breakdownSections(page: Page, objects: Objects): Iterable<Iterable<string>> {
  if (objects.length <= 20 && !page.wide) return;
  for (const { title, rows } of breakdowns(objects, page.names)) {
    const [shown, rest] = page.abridged(rows, SUBTOTALS_SHOWN, (more) => `${number(more)} more`);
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
    yield [...lines, ...rest];
  }
}

export function warningSection(page: Page, report: Report, shown?: Report): Iterable<string> {
  return page.section('Warnings', page.items(warnings(report, page.names, shown)), 'yellow');
}

export function errorLines(page: Page, report: Report): Iterable<string> {
  const lines = report.errors.map((error) => describeError(error, page.names));
  return page.section(incompleteSentence(report), page.items(lines), 'red');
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
  const lines = next.map(({ purpose, command }) => step(page, purpose, command));
  return page.section('Next', lines);
}

const step = (page: Page, purpose: string, command: string) =>
  page.prose(`${purpose}:`, { indent: 2 }) + page.line(command, { indent: 4, style: 'cyan' });
