import type { Report } from '../../model.js';
import { isPruned } from '../../totals.js';
import { NO_FORECAST, summarySentence } from '../words.js';
import { objectRows } from './objects.js';
import { paragraphs, type Page } from './page.js';
import * as sections from './sections.js';

export function scanTable(page: Page, report: Report): Iterable<string> {
  const { objects } = report;
  const rows = objects.filter(({ status }) => status !== 'skipped' && status !== 'failed');
  const legend = `TAKE: fields that go to the controller. PRUNE: those it does not declare, each then deleted or reset to its default. ${NO_FORECAST}`;
  return paragraphs([
    objectRows(page, rows, { status: true, counts: ['take', 'prune'] }),
    rows.some(({ fields }) => fields.some(isPruned)) ? [page.prose(legend, { style: 'dim' })] : [],
    sections.keptSection(page, rows),
    sections.leftAloneSection(page, rows),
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
