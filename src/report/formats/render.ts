import type { Terminal } from '../../model/text/printable.js';
import type { ObjectReport, Report } from '../model.js';
import type { Format } from './formats.js';
import { outcome } from './table/outcome.js';
import { Page } from './table/page.js';

/** The report in chunks. A format's module, and any library it needs, is loaded only when asked for. */
export async function renderReport(
  report: Report,
  format: Format,
  terminal: Terminal,
): Promise<Iterable<string>> {
  switch (format) {
    case 'table':
    case 'wide': {
      const page = new Page(report, terminal, format === 'wide');
      if (report.command === 'scan') return (await import('./table/scan.js')).scanTable(page, report);
      return (await import('./table/run.js')).runTable(page, report);
    }
    case 'json':
      return (await import('./data/json.js')).renderJson(report);
    case 'name':
      return (await import('./data/name.js')).renderNames(report);
    case 'yaml':
      return (await import('./data/yaml.js')).renderYaml(report);
    case 'csv':
      return (await import('./data/csv.js')).renderCsv(report);
    case 'markdown':
      return (await import('./markdown/markdown.js')).renderMarkdown(report);
    case 'html':
      return (await import('./html/page.js')).renderHtml(report);
    case 'patch':
      return (await import('./data/patch.js')).renderPatches(report);
  }
}

/** What follows a run whose preview was shown as a table. Warnings that were in `preview` are not repeated. */
export function renderOutcome(report: Report, terminal: Terminal, preview?: Report): Iterable<string> {
  return outcome(new Page(report, terminal), report, preview);
}

/** One object's forecast and kept fields, to decide on. */
export async function renderObject(object: ObjectReport, terminal: Terminal): Promise<string> {
  const { objectDetail } = await import('./table/forecast.js');
  return [...objectDetail(new Page({ objects: [object], contexts: [] }, terminal), object)].join('');
}
