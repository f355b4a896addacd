import { printable, type Terminal } from '../../../model/text/printable.js';
import type { Report, Status } from '../../model.js';
import { namesIn, type Names } from '../words.js';
import { wrap } from './width.js';

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export type Style = keyof typeof STYLES;

export const STATUS_STYLES: Record<Status, Style> = {
  clean: 'green',
  fixable: 'yellow',
  review: 'cyan',
  migrated: 'green',
  skipped: 'dim',
  failed: 'red',
  restorable: 'yellow',
  restored: 'green',
  verified: 'green',
  pending: 'yellow',
  different: 'red',
};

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

  heading(text: string, style: Style = 'bold'): string {
    return this.prose(text, { style });
  }

  /** The body under a heading, or nothing if the body is empty. */
  *section(heading: string, body: Iterable<string>, style?: Style): Iterable<string> {
    let started = false;
    for (const chunk of body) {
      yield started ? chunk : this.heading(heading, style) + chunk;
      started = true;
    }
  }
}

/** The blocks that are not empty, with a blank line between them. */
export function* paragraphs(blocks: Iterable<Iterable<string>>): Iterable<string> {
  let gap = '';
  for (const block of blocks) {
    let started = false;
    for (const chunk of block) {
      yield started ? chunk : gap + chunk;
      started = true;
    }
    if (started) gap = '\n';
  }
}
