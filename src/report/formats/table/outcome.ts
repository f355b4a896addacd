import type { Report } from '../../model.js';
import { isWritten } from '../../totals.js';
import { deferrals } from '../findings.js';
import { number, summarySentence } from '../words.js';
import { paragraphs, type Page } from './page.js';
import { totalsBlock } from './totals.js';
import * as sections from './sections.js';

/** What happened, for someone who has just read the preview. */
export function* outcome(page: Page, report: Report, shown?: Report): Iterable<string> {
  if (shown) yield '\n';
  const promised = new Set(shown?.objects.filter(isWritten).map(page.names.object));
  // A preview of the whole run has just ended on the same totals, unless something went otherwise.
  const wentAsShown =
    shown &&
    report.contexts.length === 1 &&
    promised.size === report.summary.migrated + (report.summary.restored ?? 0);
  if (wentAsShown && promised.size === 0) {
    yield* sections.nextSection(page, report);
    return;
  }
  const expected = report.objects.filter((object) => promised.has(page.names.object(object)));
  const later = deferrals(report.objects).map(({ item: why, objects }) =>
    page.prose(`Left for later (${number(objects.length)}): ${why}: ${page.names.some(objects)}`, {
      hang: 2,
    }),
  );
  yield* paragraphs([
    ...sections.causeSections(page, expected, 'skipped'),
    ...sections.causeSections(page, report.objects, 'failed'),
    later,
    sections.warningSection(page, report, shown),
    wentAsShown
      ? [page.heading(summarySentence(report)), ...sections.errorLines(page, report)]
      : totalsBlock(page, report),
    sections.journalLines(page, {
      ...report,
      journals: report.journals.filter((path) => !shown?.journals.includes(path)),
    }),
    sections.nextSection(page, report),
  ]);
}
