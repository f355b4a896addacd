import type { ObjectReport, Report } from '../../model.js';
import { changesOf, groupChanges, isWritten } from '../../totals.js';
import { count, number } from '../words.js';
import { forecastBlock } from './forecast.js';
import { objectRows } from './objects.js';
import { paragraphs, type Page } from './page.js';
import { totalsBlock } from './totals.js';
import * as sections from './sections.js';

const REPEATS_SHOWN = 10;

/** The table of `migrate`, `undo` and `verify`. */
export function runTable(page: Page, report: Report): Iterable<string> {
  const { objects, command } = report;
  const body = command === 'migrate' ? migration : command === 'undo' ? undoing : verification;
  return paragraphs([
    ...body(page, objects),
    ...sections.deferredSections(page, objects),
    ...sections.causeSections(page, objects, 'skipped'),
    ...sections.causeSections(page, objects, 'failed'),
    sections.unlistedNote(page, report),
    command === 'undo' ? [] : sections.appSection(page, objects),
    sections.warningSection(page, report),
    totalsBlock(page, report),
    sections.journalLines(page, report),
    sections.nextSection(page, report),
  ]);
}

const changes = (object: ObjectReport) => changesOf(object).length > 0;

function* migration(page: Page, objects: ObjectReport[]): Iterable<Iterable<string>> {
  const written = objects.filter(isWritten);
  const changing = written.filter(changes);
  const ownerOnly = written.filter((object) => !changes(object));
  const untouched = objects.filter(({ status }) => status === 'review' || status === 'clean');
  if (changing.length > 0)
    yield [page.heading(`Will change at the next reconcile (${number(changing.length)})`)];
  for (const object of changing) yield forecastBlock(page, object);
  yield page.section(
    `Only the owner changes (${number(ownerOnly.length)})`,
    objectRows(page, ownerOnly, { counts: ['take', 'keep'], indent: 2 }),
  );
  yield page.section(
    `Nothing to take (${number(untouched.length)})`,
    objectRows(page, untouched, { status: true, indent: 2 }),
  );
  yield page.section('The same change in several objects', repeats(page, changing));
  // A diff has its object's kept fields beside it.
  yield sections.keptSection(page, [...ownerOnly, ...untouched]);
  yield sections.leftAloneSection(page, [...written, ...untouched]);
  yield sections.relabelSection(page, written);
  yield* sections.breakdownSections(page, objects);
}

function* repeats(page: Page, changing: ObjectReport[]): Iterable<string> {
  const repeated = groupChanges(changing).filter(({ objects }) => objects.length > 1);
  const shown = page.wide ? repeated : repeated.slice(0, REPEATS_SHOWN);
  for (const { item, objects } of shown) {
    const verb = item.to === undefined ? 'deleted from' : 'set in';
    yield page.prose(`${item.path} ${verb} ${count(objects.length, 'object')}`, { indent: 2, hang: 2 });
  }
  if (shown.length < repeated.length) {
    yield page.prose(`and ${number(repeated.length - shown.length)} more`, { indent: 2, style: 'dim' });
  }
}

function* undoing(page: Page, objects: ObjectReport[]): Iterable<Iterable<string>> {
  const written = objects.filter(isWritten);
  for (const object of written.filter(changes))
    yield forecastBlock(page, object, 'values that are put back:');
  const rows = objects.filter((object) => isWritten(object) || object.status === 'clean');
  yield objectRows(page, rows, { status: true });
}

function* verification(page: Page, objects: ObjectReport[]): Iterable<Iterable<string>> {
  const rows = objects.filter(({ status }) => status !== 'skipped' && status !== 'failed');
  yield objectRows(page, rows, { status: true });
  for (const object of rows) {
    if (object.status !== 'different' && !(object.status === 'pending' && page.wide)) continue;
    const verdict = [object.status, object.reason].filter(Boolean).join(': ');
    yield forecastBlock(page, object, changes(object) ? `${verdict}; the forecast was:` : verdict);
  }
  const hints = rows.flatMap(({ status, hint }) => (hint ? [`If ${status}: ${hint}`] : []));
  yield [...new Set(hints)].map((hint) => page.prose(hint, { hang: 2 }));
}
