import { printable, type Terminal } from '../../../model/text/printable.js';
import type { Status } from '../../../run/result.js';
import type { Report } from '../../model.js';
import { namesIn, type Names } from '../words.js';
import { wrap } from './width.js';

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export type Style = keyof typeof STYLES;

export function statusStyle(status: Status): Style {
  if (status === 'failed' || status === 'different') return 'red';
  if (status === 'fixable' || status === 'restorable' || status === 'pending') return 'yellow';
  return status === 'review' ? 'cyan' : status === 'skipped' ? 'dim' : 'green';
}

interface LineOptions {
  indent?: number;
  style?: Style;
}

/** Makes the lines of one report for one terminal. `line` and `prose` make their text printable. */
export class Page {
  readonly names: Names;
  readonly columns: number;

  constructor(
    report: Pick<Report, 'objects' | 'contexts'>,
    private readonly terminal: Terminal,
    /** Leave nothing out. */
    readonly wide = false,
    /** Give every object a row. */
    readonly listsAll = wide,
  ) {
    this.names = namesIn(report);
    this.columns = terminal.columns ?? Infinity;
  }

  /** For text that is printable already. */
  paint(text: string, style: Style | undefined): string {
    return style && text && this.terminal.color ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
  }

  /** Never broken, so that a command or a path can be copied. */
  line(text: string, { indent = 0, style }: LineOptions = {}): string {
    return `${' '.repeat(indent)}${this.paint(printable(text), style)}\n`;
  }

  /** Wrapped to the terminal; lines after the first are indented by `hang` more. */
  prose(text: string, { indent = 0, hang = 0, style }: LineOptions & { hang?: number } = {}): string {
    return wrap(printable(text), this.columns - indent - hang)
      .map((line, index) => this.line(line, { indent: indent + (index > 0 ? hang : 0), style }))
      .join('');
  }

  /** A line under a heading. */
  item(text: string, style?: Style): string {
    return this.prose(text, { indent: 2, hang: 2, style });
  }

  items(texts: Iterable<string>): string[] {
    return Array.from(texts, (text) => this.item(text));
  }

  heading(text: string, style: Style = 'bold'): string {
    return this.prose(text, { style });
  }

  /** The body under a heading, or nothing if the body is empty. */
  section(heading: string, body: Iterable<string>, style?: Style): Iterable<string> {
    return after(this.heading(heading, style), body);
  }
}

/** The blocks that are not empty, with a blank line between them. */
export function* paragraphs(blocks: Iterable<Iterable<string>>): Iterable<string> {
  let gap = '';
  for (const block of blocks) if (yield* after(gap, block)) gap = '\n';
}

/** The body with a prefix, unless it is empty. Returns whether there was any. */
function* after(prefix: string, body: Iterable<string>): Generator<string, boolean> {
  let started = false;
  for (const chunk of body) {
    yield started ? chunk : prefix + chunk;
    started = true;
  }
  return started;
}
