import { UsageError } from '../errors.js';
import { printable } from '../model/text/printable.js';
import type { Format } from '../report/formats/formats.js';
import { renderOutcome, renderReport } from '../report/formats/render.js';
import type { Report } from '../report/index.js';
import { terminalOf, writeChunks } from './output.js';
import type { ProgressLine } from './progress.js';
import { ask, hasTerminal } from './prompt.js';

const isTable = (format: Format) => format === 'table' || format === 'wide';

/** Prints reports in the chosen format, and for commands that write, shows the plan and asks. */
export class Presenter {
  private shown?: Report;

  constructor(
    private readonly format: Format,
    private readonly progress: ProgressLine,
    private readonly yes = false,
  ) {}

  readonly confirm = async (preview: Report, writes: number): Promise<boolean> => {
    this.progress.clear();
    const asks = writes > 0 && !this.yes;
    if (isTable(this.format)) {
      await writeChunks(process.stdout, await renderReport(preview, this.format, terminalOf(process.stdout)));
      this.shown = preview;
    }
    if (!asks) return true;
    if (!hasTerminal()) {
      throw new UsageError(
        'There is no terminal to ask for confirmation on. Nothing was written.',
        'Pass --yes to go ahead, or --dry-run to only see the plan.',
        true,
      );
    }
    // Nobody should be asked about a plan that went into a pipe.
    if (!isTable(this.format) || !process.stdout.isTTY) {
      await writeChunks(process.stderr, await renderReport(preview, 'table', terminalOf(process.stderr)));
    }
    const verb = preview.command === 'undo' ? 'Restore' : 'Migrate';
    const message = `${verb} ${writes} ${writes === 1 ? 'object' : 'objects'} in ${printable(preview.contexts.join())}?`;
    return (await ask<boolean>({ type: 'confirm', message, default: false })) ?? false;
  };

  /** Only what came of it, where the plan has been shown in the same form. */
  async print(report: Report, asOutcome = this.shown !== undefined): Promise<void> {
    this.progress.clear();
    const terminal = terminalOf(process.stdout);
    const chunks =
      asOutcome && isTable(this.format)
        ? renderOutcome(report, terminal, this.shown)
        : await renderReport(report, this.format, terminal);
    await writeChunks(process.stdout, chunks);
    if (!isTable(this.format)) await writeChunks(process.stderr, asides(report, this.format));
  }
}

/** What a person must see although the result goes to a program or a file. */
function asides({ errors, warnings, journals, preview, objects }: Report, format: Format): string[] {
  const named = format === 'name' ? objects.filter((each) => each.namespace) : [];
  const places = new Set(named.map((each) => `${each.context ?? ''} ${each.namespace ?? ''}`));
  const lines = [
    ...errors.map(
      ({ context, resource, message }) => `Error: ${[context, resource, message].filter(Boolean).join(': ')}`,
    ),
    ...objects
      .filter(({ status }) => status === 'failed')
      .map(({ kind, name, reason = '' }) => `Failed: ${kind}/${name}: ${reason}`),
    ...warnings.map((warning) => `Warning: ${warning}`),
    ...(places.size > 1
      ? [`Warning: these names come from ${places.size} namespaces and do not say which. Use -n, or -o json.`]
      : []),
    ...(preview ? [] : journals.map((path) => `Journal: ${path}`)),
  ];
  return lines.map((line) => `${printable(line)}\n`);
}
