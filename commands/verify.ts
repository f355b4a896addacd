import { Flags } from '@oclif/core';
import { BaseCommand } from '../src/cli/command.js';
import { exitCodeOf } from '../src/cli/exit-codes.js';
import {
  connectionFlags,
  journalArg,
  journalConfigFlag,
  onlyFlags,
  outputFlag,
  parseDuration,
} from '../src/cli/flags.js';
import { configOf, connectionOf } from '../src/cli/options.js';
import { Presenter } from '../src/cli/present.js';
import { UsageError } from '../src/errors.js';
import { verify } from '../src/run/past/verify.js';

export default class Verify extends BaseCommand {
  static override summary = 'Check that a run ended as it forecast.';
  static override description =
    'Says of each object in a journal whether it is verified, still pending, or different from its forecast. Exits 1 if any is pending or different, as one is while its health check is open, or after the run put it back. Exits 3 if a run could not be read.';
  static override usage =
    'verify [ID | JOURNAL | --all-runs] [--only TYPE/NAME]... [-n NAME] [--wait DURATION] [FLAGS]';
  static override examples = [
    { description: "Check this machine's latest migration:", command: 'fieldmend verify' },
    { description: 'Wait for the next reconcile:', command: 'fieldmend verify 3f9a1c2e --wait 15m' },
  ];

  static override args = journalArg;
  static override flags = {
    'all-runs': Flags.boolean({ summary: "Check all of this cluster's runs, whoever made them." }),
    ...onlyFlags,
    wait: Flags.string({
      helpValue: 'DURATION',
      summary: 'Keep checking pending objects for this long, such as 10m.',
    }),
    ...journalConfigFlag,
    ...outputFlag(['table', 'wide', 'name', 'json', 'yaml']),
    ...connectionFlags,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Verify);
    if (args.journal !== undefined && flags['all-runs'])
      throw new UsageError('--all-runs takes no run or journal.', 'Give one or the other.');
    const options = {
      journal: args.journal,
      allRuns: flags['all-runs'],
      only: flags.only ?? [],
      namespace: flags.namespace,
      ...(await configOf(flags)),
      waitMs: parseDuration(flags.wait ?? '0'),
    };
    const presenter = new Presenter('verify', flags, this.progress);
    await verify(connectionOf(flags), options, presenter);
    const report = presenter.builder.build(true);
    await presenter.print(report);
    const { pending = 0, different = 0 } = report.summary;
    process.exitCode = exitCodeOf(report, pending + different > 0);
  }
}
