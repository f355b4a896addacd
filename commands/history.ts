import { Flags } from '@oclif/core';
import { BaseCommand } from '../src/cli/command.js';
import { connectionFlags, journalConfigFlag } from '../src/cli/flags.js';
import { configOf, connectionOf } from '../src/cli/options.js';
import { writeChunks } from '../src/cli/output.js';
import { printable } from '../src/model/text/printable.js';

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
    const [{ history }, { renderHistory }] = await Promise.all([
      import('../src/run/past/history.js'),
      import('../src/report/formats/history.js'),
    ]);
    const found = await history(connectionOf(flags), (await configOf(flags)).config);
    await writeChunks(process.stdout, [renderHistory(found, flags.output)]);
    await writeChunks(
      process.stderr,
      found.warnings.map((warning) => `Warning: ${printable(warning)}\n`),
    );
  }
}
