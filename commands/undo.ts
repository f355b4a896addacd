import { Flags } from '@oclif/core';
import { BaseCommand } from '../src/cli/command.js';
import { exitCodeOf } from '../src/cli/exit-codes.js';
import {
  confirmationFlags,
  connectionFlags,
  journalArg,
  journalConfigFlag,
  onlyFlags,
  outputFlag,
  writingFlags,
} from '../src/cli/flags.js';
import { configOf, connectionOf } from '../src/cli/options.js';
import { Presenter } from '../src/cli/present.js';
import { undo } from '../src/run/undo/undo.js';

export default class Undo extends BaseCommand {
  static override summary = 'Reverse a run: give back ownership, and on request the deleted values.';
  static override description =
    'Restores the earlier entries exactly where ownership is still as written. Where it has moved on, gives back the fields that still exist and keeps newer owners. With --restore-values, exits 3 if a value cannot be put back.';
  static override usage =
    'undo [ID | JOURNAL] [--only TYPE/NAME]... [-n NAME] [--restore-values] [--dry-run] [FLAGS]';
  static override examples = [
    { description: "Undo this machine's latest migration:", command: 'fieldmend undo' },
    { description: 'Also put back what has been pruned since:', command: 'fieldmend undo --restore-values' },
    {
      description: 'Put one object back:',
      command: 'fieldmend undo --only ingress/web -n shop --restore-values',
    },
    {
      description: "See what undoing a colleague's run would do:",
      command: 'fieldmend undo 3f9a1c2e --dry-run',
    },
  ];

  static override args = journalArg;
  static override flags = {
    'restore-values': Flags.boolean({
      summary: "Also put pruned values back, under fieldmend-kept. A Secret's cannot be.",
    }),
    ...onlyFlags,
    ...confirmationFlags,
    record: {
      ...writingFlags.journal,
      helpGroup: undefined,
      summary: "Where to record the undo's own writes; by default a new file in your data folder.",
    },
    ...journalConfigFlag,
    ...outputFlag(['table', 'wide', 'name', 'json', 'yaml']),
    ...connectionFlags,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Undo);
    const presenter = new Presenter('undo', flags, this.progress);
    const options = {
      journal: args.journal,
      only: flags.only ?? [],
      namespace: flags.namespace,
      ...(await configOf(flags)),
      record: flags.record,
      restoreValues: flags['restore-values'],
      dryRun: flags['dry-run'],
    };
    await undo(connectionOf(flags), options, this.ui(presenter));
    const report = presenter.builder.build(options.dryRun);
    await presenter.print(report);
    process.exitCode = exitCodeOf(report);
  }
}
