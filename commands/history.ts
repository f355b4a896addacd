import { Flags } from '@oclif/core';
import { BaseCommand } from '../src/cli/command.js';
import { connectionFlags, journalConfigFlag } from '../src/cli/flags.js';
import { configOf, connectionOf } from '../src/cli/options.js';
import { writeChunks, writeWarnings } from '../src/cli/output.js';
import { renderHistory } from '../src/report/formats/history.js';
import { history } from '../src/run/past/history.js';

export default class HistoryCommand extends BaseCommand {
  static override summary = "List this cluster's runs, newest first.";
  static override description =
    'Reads the journals in the cluster and on this machine. Says of each run who ran it on what, how many objects it wrote, and whether it has been undone.';
  static override usage = 'history [FLAGS]';
  static override examples = [
    { description: 'Find the id of an earlier run:', command: 'fieldmend history' },
  ];

  static override flags = {
    output: Flags.option({ options: ['table', 'json', 'yaml'] as const })({
      char: 'o',
      default: 'table',
      summary: 'Output format.',
    }),
    ...journalConfigFlag,
    ...connectionFlags,
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(HistoryCommand);
    const found = await history(connectionOf(flags), (await configOf(flags)).config);
    await writeChunks(process.stdout, [renderHistory(found, flags.output)]);
    await writeWarnings(found.warnings);
  }
}
