import type { TypedValue } from '../../deployers/index.js';
import type { Terminal } from '../../model/text/printable.js';
import type { ObjectReport, Report } from '../model.js';
import type { Format } from './formats.js';
import { hidingOf } from './hidden-value.js';
import { withHiddenValues, withoutValues } from './hidden.js';
import { secretHider } from './secret-values.js';
import { objectDetail } from './table/forecast.js';
import { outcome } from './table/outcome.js';
import { Page } from './table/page.js';
import { renderTable } from './table/table.js';
import { typedValueHider } from './typed-values.js';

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
  /** Unset, each format hides what suits its readers. */
  hideValues?: boolean;
  /** Those of a deploy command. */
  typedValues?: TypedValue[];
  /** The values from Secrets that may be anywhere in the objects. No flag shows them. */
  secrets?: string[];
  /** Give every object a row in the table. */
  all?: boolean;
  /** It is the plan that comes before a question and an outcome. */
  isAsking?: boolean;
}

/** The report as a reader of this format may see it. */
function asShown(whole: Report, format: Format, view: View): Report {
  const report = secretHider(view.secrets ?? [])(whole);
  const objects = withoutTypedValues(report.objects, format, view);
  return withHiddenValues({ ...report, objects }, hidingOf(view.hideValues, format));
}

/** The object as a table may show it. */
export function objectAsShown(object: ObjectReport, view: View): ObjectReport {
  const [shown = object] = withoutTypedValues([secretHider(view.secrets ?? [])(object)], 'table', view);
  return withoutValues(shown, hidingOf(view.hideValues, 'table'));
}

function withoutTypedValues(
  objects: ObjectReport[],
  format: Format,
  { hideValues, typedValues = [] }: View,
): ObjectReport[] {
  if (hideValues === false || typedValues.length === 0) return objects;
  return objects.map(typedValueHider(typedValues, hidingOf(hideValues, format)));
}

export async function renderReport(whole: Report, format: Format, terminal: Terminal, view: View = {}) {
  const report = asShown(whole, format, view);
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
  const hide = (each: Report) => asShown(each, 'table', view);
  const shown = hide(report);
  return outcome(new Page(shown, terminal), shown, preview && hide(preview));
}

/** One object's forecast and kept fields, to decide on. */
export function renderObject(object: ObjectReport, terminal: Terminal, view: View = {}): string {
  const shown = objectAsShown(object, view);
  return [...objectDetail(new Page({ objects: [shown], contexts: [] }, terminal), shown)].join('');
}
