import { BaseCommand } from '../src/cli/command.js';
import { parseWithDeployCommand } from '../src/cli/deploy-command.js';
import { EXIT, exitCodeOf } from '../src/cli/exit-codes.js';
import {
  allFlag,
  confirmationFlags,
  connectionFlags,
  listedFirst,
  outputFlag,
  policyFlags,
  scopeArg,
  scopeFlags,
  sourceFlag,
  writingFlags,
} from '../src/cli/flags.js';
import { afterFix, afterWrites } from '../src/cli/next-steps.js';
import { connectionOf, fleetOf, jobOf, wavesOf } from '../src/cli/options.js';
import { hasTerminal, useKeyboard } from '../src/cli/prompt.js';
import { replayCommands } from '../src/cli/replay.js';
import { UsageError } from '../src/errors.js';
import { reportOfNoStart, staysBlocked, withDeployFindings, type Report } from '../src/report/index.js';
import type { Job } from '../src/run/load/subject.js';

export default class Fix extends BaseCommand {
  static override summary = 'Repair whatever keeps live objects from matching what you deploy.';
  static override description =
    "Clears what blocks each object's next apply, makes its deployer the sole owner, and removes what is left over: with that apply where one is sure to follow, and otherwise at once, in watched waves. It shows each object and asks: y fix, n skip, e choose fields, a this and all the rest, q quit, ? help. Every write is journalled for `undo`. Exits 1 if an apply stays blocked.";
  static override usage =
    'fix [TYPE[,TYPE]... | TYPE/NAME...] [-n NAME]... [-A] [--source PATH]... [FLAGS] [-- DEPLOY COMMAND]';
  static override examples = [
    { description: 'Before a deploy:', command: 'fieldmend fix -- helm upgrade web ./chart -n shop' },
    { description: 'One namespace, object by object:', command: 'fieldmend fix -n shop' },
    {
      description: 'See what it takes to match the manifests:',
      command: 'fieldmend fix -A --source ./rendered --take-edits --dry-run',
    },
    { description: 'In a pipeline:', command: 'fieldmend fix --yes -- kubectl apply -k overlays/prod' },
  ];

  static override strict = false;
  static override args = scopeArg;
  static override flags = {
    ...confirmationFlags,
    ...scopeFlags,
    ...sourceFlag,
    ...policyFlags,
    ...writingFlags,
    ...allFlag,
    ...outputFlag(),
    ...connectionFlags,
    ...listedFirst({ ...scopeFlags, ...policyFlags }, 'namespace', 'all-namespaces', 'take-edits'),
  };

  protected override readonly takesDeployCommand = true;

  async run(): Promise<void> {
    const { argv, flags } = await parseWithDeployCommand(
      this.argv,
      (own) => this.parse(Fix, own),
      this.progress.update,
    );
    const { deploy, journal, 'dry-run': dryRun } = flags;
    const asks = !flags.yes && !dryRun;

    const { Presenter } = await import('../src/cli/present.js');
    const presenter = new Presenter(flags, this.progress, 'fix');
    if (deploy?.cannotStart) {
      await presenter.print(reportOfNoStart(deploy));
      process.exitCode = EXIT.found;
      return;
    }
    if (asks) requireTerminal(flags.source?.includes('-'));
    const ui = this.ui(presenter.confirm);
    const options = {
      journal,
      allowUnchecked: flags['allow-unchecked'],
      waves: wavesOf({ ...flags, now: true }),
    };
    const given = await jobOf(argv, flags, 'fix');
    const job: Job = {
      ...given,
      policy: { ...given.policy, fix: true, orphans: given.policy.orphans || given.policy.takeEdits },
      coversDeclared: deploy ? 'only' : 'also',
    };

    let report: Report;
    if (asks) {
      const [{ terminalReviewer }, { fixInteractively }] = await Promise.all([
        import('../src/cli/reviewer.js'),
        import('../src/run/migrate/fix.js'),
      ]);
      const reviewer = terminalReviewer(this.progress, presenter.view);
      const result = await fixInteractively(connectionOf(flags), job, options, ui, reviewer);
      report = {
        ...result.report,
        next: [...afterWrites(result.report, flags), ...replayCommands(result.done, flags)],
      };
      process.stderr.write('\n');
    } else {
      const { migrate } = await import('../src/run/migrate/migrate.js');
      const fleet = fleetOf({ ...flags, context: [flags.context ?? []].flat(), 'all-contexts': false });
      const result = await migrate(fleet, job, { ...options, dryRun }, ui);
      report = { ...result, next: afterFix(result, argv, flags) };
    }

    report = withDeployFindings(report, deploy);
    await presenter.print(report, asks || undefined);
    process.exitCode = exitCodeOf(report, report.objects.some(staysBlocked));
  }
}

function requireTerminal(readsManifests = false): void {
  if (readsManifests) useKeyboard();
  if (hasTerminal()) return;
  throw new UsageError(
    'fix asks about each object, and there is no terminal to ask on. Nothing was written.',
    'Pass --yes to go ahead, or --dry-run to only see the plan.',
  );
}
