import type { ObjectReport, Report } from '../../model.js';
import { changesOf, groupChanges, isPruned, isWritten } from '../../totals.js';
import { keptFields, leftAlone } from '../findings.js';
import { count, NO_FORECAST, number, summarySentence } from '../words.js';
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

const isAssessed = ({ status }: ObjectReport) => status !== 'skipped' && status !== 'failed';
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
  yield sections.pathSection(page, 'Kept', keptFields([...ownerOnly, ...untouched]));
  yield sections.pathSection(page, 'Left alone', leftAlone([...written, ...untouched]));
  yield sections.relabelSection(page, written);
  yield* sections.breakdownSections(page, objects);
}

function* repeats(page: Page, changing: ObjectReport[]): Iterable<string> {
  const repeated = groupChanges(changing).filter(({ objects }) => objects.length > 1);
  const [shown, rest] = page.abridged(repeated, REPEATS_SHOWN, (more) => `${number(more)} more`, 2);
  for (const { item, objects } of shown) {
    const verb = item.to === undefined ? 'deleted from' : 'set in';
    yield page.prose(`${item.path} ${verb} ${count(objects.length, 'object')}`, { indent: 2, hang: 2 });
  }
  yield* rest;
}

function* undoing(page: Page, objects: ObjectReport[]): Iterable<Iterable<string>> {
  const written = objects.filter(isWritten);
  for (const object of written.filter(changes))
    yield forecastBlock(page, object, 'values that are put back:');
  const rows = objects.filter((object) => isWritten(object) || object.status === 'clean');
  yield objectRows(page, rows, { status: true });
}

function* verification(page: Page, objects: ObjectReport[]): Iterable<Iterable<string>> {
  const rows = objects.filter(isAssessed);
  yield objectRows(page, rows, { status: true });
  for (const object of rows) {
    if (object.status !== 'different' && !(object.status === 'pending' && page.wide)) continue;
    const verdict = [object.status, object.reason].filter(Boolean).join(': ');
    yield forecastBlock(page, object, changes(object) ? `${verdict}; the forecast was:` : verdict);
  }
  const hints = rows.flatMap(({ status, hint }) => (hint ? [`If ${status}: ${hint}`] : []));
  yield [...new Set(hints)].map((hint) => page.prose(hint, { hang: 2 }));
}

export function scanTable(page: Page, report: Report): Iterable<string> {
  const { objects } = report;
  const rows = objects.filter(isAssessed);
  const legend = `TAKE: fields that go to the controller. PRUNE: those it does not declare, each then deleted or reset to its default. ${NO_FORECAST}`;
  return paragraphs([
    objectRows(page, rows, { status: true, counts: ['take', 'prune'] }),
    rows.some(({ fields }) => fields.some(isPruned)) ? [page.prose(legend, { style: 'dim' })] : [],
    sections.pathSection(page, 'Kept', keptFields(rows)),
    sections.pathSection(page, 'Left alone', leftAlone(rows)),
    sections.relabelSection(page, rows),
    ...sections.causeSections(page, objects, 'skipped'),
    ...sections.causeSections(page, objects, 'failed'),
    ...sections.breakdownSections(page, objects),
    sections.appSection(page, rows),
    sections.warningSection(page, report),
    [
      page.heading(summarySentence(report)),
      ...sections.unlistedNote(page, report),
      ...sections.errorLines(page, report),
    ],
    sections.nextSection(page, report),
  ]);
}
