import { UsageError } from '../errors.js';
import type { Baseline } from '../input/index.js';
import { printable } from '../model/text/printable.js';
import { count } from '../model/text/words.js';
import { stakesOf } from '../report/formats/answer.js';
import type { Format } from '../report/formats/formats.js';
import { objectAsShown, renderOutcome, renderReport, type View } from '../report/formats/render.js';
import { secretHider } from '../report/formats/secret-values.js';
import { knownFrom, ReportBuilder, type Invocation, type Report } from '../report/index.js';
import type { Output, Progress, Ui } from '../run/ui.js';
import { invocationOf } from './next-steps.js';
import type { DeployFlag } from './options.js';
import { terminalOf, writeChunks } from './output.js';
import type { ProgressLine } from './progress.js';
import { ask, hasTerminal } from './prompt.js';
import { reportFilesOf, writeReportFile, type ReportFile } from './report-files.js';
import { hideSecrets, secrets } from './secrets.js';

const isTable = (format: Format) => format === 'table' || format === 'wide';

export interface OutputFlags extends DeployFlag, Record<string, unknown> {
  output: Format;
  report?: ReportFile[];
  'hide-values'?: boolean;
  all?: boolean;
  yes?: boolean;
  /** What `--baseline` holds. */
  earlier?: Baseline;
}

/** Prints reports in the chosen formats, and for commands that write, shows the plan and asks. */
export class Presenter implements Output {
  readonly view: View;
  readonly invocation: Invocation;
  readonly builder: ReportBuilder;
  private readonly invokedAs?: 'fix';
  private readonly format: Format;
  private readonly files: ReportFile[];
  /** The preview, once a person has been shown it. */
  private shown?: Report;

  /** Make it before the run, which a wrong flag must not let start. */
  constructor(
    command: Report['command'] | 'fix',
    private readonly flags: OutputFlags,
    private readonly progressLine: ProgressLine,
  ) {
    this.invokedAs = command === 'fix' ? command : undefined;
    this.invocation = invocationOf(flags, command === 'migrate' ? command : 'fix');
    const markKnown = flags.earlier && knownFrom(flags.earlier, secrets);
    const reporting = { listsAll: flags.all, invocation: this.invocation, markKnown };
    this.builder = new ReportBuilder({ ...reporting, command: command === 'fix' ? 'migrate' : command });
    this.format = flags.output;
    this.files = reportFilesOf(flags);
    this.view = {
      hideValues: flags['hide-values'],
      typedValues: flags.deploy?.typedValues,
      secrets,
      all: flags.all,
    };
    if (![this.format, ...this.files.map(({ format }) => format)].includes('patch')) return;
    if (!flags['dry-run'] && flags.out === undefined) {
      throw new UsageError('-o patch is for values that are still there.', 'Add --dry-run.');
    }
    if (this.view.hideValues) {
      throw new UsageError(
        'A patch is made of values, which --hide-values hides.',
        'Leave out one of the two.',
      );
    }
  }

  readonly progress: Progress = (text) => this.progressLine.update(text);
  readonly hide = hideSecrets;

  readonly resultsFor: Output['resultsFor'] = (context) => {
    const results = this.builder.resultsFor(context);
    if (context !== undefined && this.flags.earlier?.contexts.includes(context) === false)
      results.warn(`The baseline is not of the context ${context}, so all its findings count as new.`);
    return results;
  };

  readonly confirm: Ui['confirm'] = async (context, addPlanned, writes) => {
    if (!isTable(this.format) && (writes === 0 || this.flags.yes)) return true;
    const preview = { ...this.builder.preview(context, addPlanned), invokedAs: this.invokedAs };
    this.progressLine.clear();
    const show = async (stream: NodeJS.WriteStream, format: Format) => {
      await writeChunks(
        stream,
        await renderReport(preview, format, terminalOf(stream), { ...this.view, isAsking: true }),
      );
      this.shown = preview;
    };
    if (isTable(this.format)) await show(process.stdout, this.format);
    if (writes === 0 || this.flags.yes) return true;
    if (!hasTerminal()) {
      throw new UsageError(
        'There is no terminal to ask for confirmation on. Nothing was written.',
        'Pass --yes to go ahead, or --dry-run to only see the plan.',
        true,
      );
    }
    // Nobody should be asked about a plan that went into a pipe.
    if (!isTable(this.format) || !process.stdout.isTTY) await show(process.stderr, 'table');
    // The totals have scrolled away by now.
    const stakes = stakesOf(preview);
    await writeChunks(process.stderr, [stakes ? `\n${stakes}\n` : '\n']);
    const verb = preview.command === 'undo' ? 'Restore' : this.invokedAs ? 'Fix' : 'Migrate';
    const message = `${verb} ${count(writes, 'object')} in ${printable(preview.contexts.join())}?`;
    return (await ask<boolean>({ type: 'confirm', message, default: false })) ?? false;
  };

  /** Only what came of it, where the plan has been shown in the same form. */
  async print(result: Report, asOutcome = this.shown !== undefined): Promise<void> {
    const report = { ...result, invokedAs: this.invokedAs };
    this.progressLine.clear();
    const terminal = terminalOf(process.stdout);
    const chunks =
      asOutcome && isTable(this.format)
        ? renderOutcome(report, terminal, this.shown, this.view)
        : await renderReport(report, this.format, terminal, this.view);
    await writeChunks(process.stdout, chunks);
    if (!isTable(this.format)) await writeChunks(process.stderr, this.asides(secretHider(secrets)(report)));
    for (const file of this.files) await writeReportFile(file, report, this.view);
  }

  /** What a person must see although the result goes to a program or a file. */
  private asides({ errors, warnings, journals, preview, objects }: Report): string[] {
    const named = this.format === 'name' ? objects.filter((each) => each.namespace) : [];
    const places = new Set(named.map((each) => `${each.context ?? ''} ${each.namespace ?? ''}`));
    const lines = [
      ...errors.map(
        ({ context, resource, message }) =>
          `Error: ${[context, resource, message].filter(Boolean).join(': ')}`,
      ),
      ...objects
        .filter(({ status }) => status === 'failed')
        .map((object) => objectAsShown(object, this.view))
        .map(({ kind, name, reason = '' }) => `Failed: ${kind}/${name}: ${reason}`),
      ...warnings
        .filter((warning) => !this.shown?.warnings.includes(warning))
        .map((warning) => `Warning: ${warning}`),
      ...(places.size > 1
        ? [
            `Warning: these names come from ${places.size} namespaces and do not say which. Use -n, or -o json.`,
          ]
        : []),
      ...(preview ? [] : journals.map((path) => `Journal: ${path}`)),
    ];
    return lines.map((line) => `${printable(line)}\n`);
  }
}
