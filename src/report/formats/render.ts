import type { Terminal } from '../../model/text/printable.js';
import type { ObjectReport, Report } from '../model.js';
import type { Format } from './formats.js';
import { outcome } from './table/outcome.js';
import { Page } from './table/page.js';

type Renderer = (report: Report) => Iterable<string>;

/** A format's module, and any library it needs, is loaded only when asked for. */
const RENDERERS: Record<Exclude<Format, 'table' | 'wide'>, () => Promise<Renderer>> = {
  json: async () => (await import('./data/json.js')).renderJson,
  name: async () => (await import('./data/name.js')).renderNames,
  yaml: async () => (await import('./data/yaml.js')).renderYaml,
  csv: async () => (await import('./data/csv.js')).renderCsv,
  markdown: async () => (await import('./markdown/markdown.js')).renderMarkdown,
  html: async () => (await import('./html/page.js')).renderHtml,
  patch: async () => (await import('./data/patch.js')).renderPatches,
};

export async function renderReport(report: Report, format: Format, terminal: Terminal) {
  if (format !== 'table' && format !== 'wide') return (await RENDERERS[format]())(report);
  const { scanTable, runTable } = await import('./table/run.js');
  return (report.command === 'scan' ? scanTable : runTable)(
    new Page(report, terminal, format === 'wide'),
    report,
  );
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
