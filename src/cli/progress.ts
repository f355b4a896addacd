import { printable } from '../model/text/printable.js';
import { withoutSecrets } from './secrets.js';

const REDRAW_MS = 100;
const CLEAR_LINE = '\r\u001b[K';

const canRedraw = () => process.stderr.isTTY && process.env.TERM !== 'dumb';

/**
 * One line on stderr that says how far a long job has come, when stderr is a terminal.
 * Spinner libraries take over SIGINT and exit, which would cut off writes in flight.
 */
export class ProgressLine {
  private readonly enabled = canRedraw();
  private text = '';
  private timer?: NodeJS.Timeout;
  private drawn = false;

  readonly update = (text: string): void => {
    this.text = text;
    if (this.enabled) this.timer ??= setTimeout(() => this.draw(), REDRAW_MS).unref();
  };

  clear(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.drawn) process.stderr.write(CLEAR_LINE);
    this.drawn = false;
  }

  private draw(): void {
    this.timer = undefined;
    this.drawn = true;
    process.stderr.write(
      CLEAR_LINE + printable(withoutSecrets(this.text)).slice(0, (process.stderr.columns || 80) - 1),
    );
  }
}

/** Takes the place of any progress line, which is drawn again beneath it. */
export function logLine(line: string): void {
  process.stderr.write(`${canRedraw() ? CLEAR_LINE : ''}${withoutSecrets(line)}\n`);
}
