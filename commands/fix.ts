import { BaseCommand } from '../src/cli/command.js';
import { exitCodeOf } from '../src/cli/exit-codes.js';
import {
  connectionFlags,
  journalFlag,
  nowFlag,
  outputFlag,
  policyFlags,
  scopeArg,
  scopeFlags,
  sourceFlag,
  uncheckedFlag,
  waitFlag,
} from '../src/cli/flags.js';
import { afterWrites } from '../src/cli/next-steps.js';
import { connectionOf, jobOf, wavesOf } from '../src/cli/options.js';
import { hasTerminal } from '../src/cli/prompt.js';
import { replayCommands } from '../src/cli/replay.js';
import { UsageError } from '../src/errors.js';

export default class Fix extends BaseCommand {
  static override summary = 'Decide object by object, and field by field, what to migrate.';
  static override description =
    'Shows the forecast of each object that is fixable or needs review, and asks: y migrate, n skip, e choose fields, a this and all the rest, q quit, ? help. Ends with how to undo it, and the `migrate` command that repeats your choices.';
  static override usage = 'fix [TYPE[,TYPE]... | TYPE/NAME...] [-n NAME]... [-A] [FLAGS]';
  static override examples = [
    { description: 'Walk one namespace:', command: 'fieldmend fix -n shop' },
    {
      description: 'One object, with a journal of your choosing:',
      command: 'fieldmend fix deploy/web -n shop --journal web.jsonl',
    },
  ];

  static override strict = false;
  static override args = scopeArg;
  static override flags = {
    ...nowFlag,
    ...waitFlag,
    ...uncheckedFlag,
    ...journalFlag,
    ...outputFlag(),
    ...scopeFlags,
    ...policyFlags,
    ...sourceFlag,
    ...connectionFlags,
  };

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Fix);
    if (!hasTerminal() || flags.source?.includes('-')) {
      throw new UsageError(
        'fix asks questions, and needs a terminal on standard input and standard error.',
        'In a script, use `fieldmend migrate --yes`.',
      );
    }
    const [{ Presenter }, { terminalReviewer }, { fix }] = await Promise.all([
      import('../src/cli/present.js'),
      import('../src/cli/reviewer.js'),
      import('../src/run/migrate/fix.js'),
    ]);
    const presenter = new Presenter(flags, this.progress);
    const options = {
      journal: flags.journal,
      allowUnchecked: flags['allow-unchecked'],
      waves: wavesOf(flags),
    };
    const job = await jobOf(argv, flags);
    const { report, done } = await fix(
      connectionOf(flags),
      job,
      options,
      this.ui(presenter.confirm),
      terminalReviewer(this.progress, presenter.view),
    );

    process.stderr.write('\n');
    await presenter.print(
      { ...report, next: [...afterWrites(report, flags), ...replayCommands(done, flags)] },
      true,
    );
    process.exitCode = exitCodeOf(report);
  }
}
