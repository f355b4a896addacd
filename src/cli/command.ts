import { Command, Errors } from '@oclif/core';
import { messageOf, UsageError } from '../errors.js';
import { isRequestError } from '../kube/index.js';
import { printable } from '../model/text/printable.js';
import type { Ui } from '../run/ui.js';
import { refuseMisplacedCommand } from './command-words.js';
import { EXIT } from './exit-codes.js';
import { OutputError } from './output.js';
import { ProgressLine } from './progress.js';
import { hideSecrets, withoutSecrets } from './secrets.js';
import { parserComplaint, refuseValuedSwitches } from './usage.js';

/** What all commands share: progress, interrupts, and errors as one message with no stack trace. */
export abstract class BaseCommand extends Command {
  protected readonly takesDeployCommand: boolean = false;
  protected readonly progress = new ProgressLine();
  private readonly interruption = new AbortController();
  private mustFinishWrites = false;

  /** Until a workflow begins its writes, an interrupt simply ends the process. */
  protected ui({ confirm, resultsFor }: Pick<Ui, 'confirm' | 'resultsFor'>): Ui {
    const beginWrites = () => {
      this.mustFinishWrites = true;
    };
    const tell = (line: string) => {
      this.progress.clear();
      process.stderr.write(`${printable(withoutSecrets(line))}\n`);
    };
    return {
      progress: this.progress.update,
      hide: hideSecrets,
      tell,
      confirm,
      resultsFor,
      beginWrites,
      interrupted: this.interruption.signal,
    };
  }

  protected override async init(): Promise<void> {
    await super.init();
    // A closed terminal or a full disk must not end the process, with writes in flight or with the exit code 1 of a
    // finding. oclif's own listener throws; `writeChunks` reports what matters.
    for (const stream of [process.stdout, process.stderr])
      stream.removeAllListeners('error').on('error', () => undefined);
    refuseMisplacedCommand(this.argv, this.takesDeployCommand);
    refuseValuedSwitches(this.argv, this.ctor.flags);
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => this.interrupt());
  }

  protected override async catch(error: Error): Promise<void> {
    this.progress.clear();
    if (error instanceof Errors.ExitError) throw error;
    const isUsage = error instanceof UsageError || error instanceof Errors.CLIError;
    const message = error instanceof Errors.CLIError ? parserComplaint(error.message) : messageOf(error);
    // A message can quote a credential: from a file of values, a repository's URL or a path that was mistyped.
    const { hideInText } = await import('../report/formats/hidden-value.js');
    process.stderr.write(
      withoutSecrets(
        `Error: ${printable(hideInText(message, 'credentials'))}\n${adviceOn(error, this.id)}\n`,
      ),
    );
    process.exitCode = this.mustFinishWrites && !isUsage ? EXIT.incomplete : EXIT.usage;
  }

  protected override async finally(error: Error | undefined): Promise<void> {
    this.progress.clear();
    if (this.interruption.signal.aborted) process.exitCode = EXIT.interrupted;
    await super.finally(error);
  }

  private interrupt(): void {
    this.progress.clear();
    // Leaving at once loses nothing either: every write is in the journal before it is sent.
    if (!this.mustFinishWrites || this.interruption.signal.aborted) process.exit(EXIT.interrupted);
    process.stderr.write('Interrupted. Finishing the writes in flight; interrupt again to stop at once.\n');
    this.interruption.abort();
  }
}

function adviceOn(error: Error, command = ''): string {
  if (error instanceof UsageError)
    return [error.suggestion, ...error.choices.map((choice) => `  ${choice}`)].map(printable).join('\n');
  if (error instanceof Errors.CLIError) return `See \`fieldmend ${command} --help\`.`;
  if (error instanceof OutputError)
    return 'Free some space, or send the output elsewhere. Any writes are in the journal.';
  if (isRequestError(error)) return 'Check that the cluster is healthy, and run the command again.';
  return process.env.DEBUG
    ? (error.stack ?? '')
    : 'This is a bug in fieldmend. DEBUG=1 shows where it happened.';
}
