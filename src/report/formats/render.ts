import type { Terminal } from '../../model/text/printable.js';
import type { ObjectReport, Report } from '../model.js';
import type { Format } from './formats.js';
import { withHiddenValues, withoutValues, type Hiding } from './hidden.js';
import { objectDetail } from './table/forecast.js';
import { outcome } from './table/outcome.js';
import { Page } from './table/page.js';
import { renderTable } from './table/table.js';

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

/** How a report is to be shown, besides its format. */
export interface View {
  /** Unset, only the formats that get shared hide anything: what looks like a credential. */
  hideValues?: boolean;
  /** Give every object a row in the table. */
  all?: boolean;
  /** It is the plan that comes before a question and an outcome. */
  isAsking?: boolean;
}

function hidingOf({ hideValues }: View, format?: Format): Hiding {
  if (hideValues) return 'all';
  return hideValues === undefined && (format === 'markdown' || format === 'html') ? 'credentials' : 'none';
}

export async function renderReport(whole: Report, format: Format, terminal: Terminal, view: View = {}) {
  const report = withHiddenValues(whole, hidingOf(view, format));
  if (format !== 'table' && format !== 'wide') return (await RENDERERS[format]())(report);
  const wide = format === 'wide';
  return renderTable(new Page(report, terminal, wide, wide || view.all), report, view.isAsking);
}

/** What follows a run whose preview was shown as a table. What was in `preview` is not repeated. */
export function renderOutcome(
  report: Report,
  terminal: Terminal,
  preview?: Report,
  view: View = {},
): Iterable<string> {
  const hide = (each: Report) => withHiddenValues(each, hidingOf(view));
  return outcome(new Page(report, terminal), hide(report), preview && hide(preview));
}

/** One object's forecast and kept fields, to decide on. */
export function renderObject(object: ObjectReport, terminal: Terminal, view: View = {}): string {
  const page = new Page({ objects: [object], contexts: [] }, terminal);
  return [...objectDetail(page, withoutValues(object, hidingOf(view)))].join('');
}
