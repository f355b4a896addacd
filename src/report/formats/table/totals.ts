import type { Report } from '../../model.js';
import { fieldsIn, forecastTotals, groupFields, occurrences } from '../../totals.js';
import { count, describeValues, number, PRUNE_NOTICE, summarySentence } from '../words.js';
import type { Page } from './page.js';
import { errorLines } from './sections.js';

/** What a `migrate`, `undo` or `verify` comes to. */
export function* totalsBlock(page: Page, report: Report): Iterable<string> {
  yield page.heading(summarySentence(report));
  yield* page.items(report.command === 'undo' ? undoTotals(report) : migrationTotals(page, report));
  if (report.command === 'migrate' && forecastTotals(report.objects).changing.length > 0) {
    yield page.prose(PRUNE_NOTICE, { style: 'yellow' });
  }
  yield* errorLines(page, report);
}

function* migrationTotals({ names }: Page, { objects, preview }: Report): Iterable<string> {
  const totals = forecastTotals(objects);
  const { written, changing, rolling, unchecked } = totals;
  if (written.length > 0) {
    const migrated = `${count(written.length, 'object')} ${preview ? 'to migrate' : 'migrated'}`;
    yield `${migrated}: ${number(changing.length)} will change, ${number(written.length - changing.length)} only in ownership`;
    yield `${describeValues(totals)} at the next reconcile`;
    yield `${count(rolling.length, 'workload')} will roll${rolling.length > 0 ? `: ${names.some(rolling, 5)}` : ''}`;
  }
  const kept = groupFields(written, 'keep', ({ rule }) => rule ?? 'by request');
  if (kept.length > 0) {
    const rules = kept.map(({ why, paths }) => `${number(occurrences(paths))} ${why}`);
    yield `${count(fieldsIn(kept), 'field')} kept: ${rules.join(', ')}`;
  }
  if (unchecked.length > 0) {
    yield `${count(unchecked.length, 'forecast')} local, not checked by the server: ${names.some(unchecked)}`;
  }
  const later = objects.filter(({ deferred }) => deferred).length;
  if (later > 0) yield `${count(later, 'object')} left for later, and not counted here`;
}

function* undoTotals({ objects, preview }: Report): Iterable<string> {
  const { changed, added, rolling } = forecastTotals(objects);
  if (changed + added > 0) yield `${count(changed + added, 'value')} ${preview ? 'to put back' : 'put back'}`;
  if (rolling.length > 0) yield `${count(rolling.length, 'workload')} will roll`;
}
