import { BaseCommand } from '../src/cli/command.js';
import { parseWithDeployCommand } from '../src/cli/deploy-command.js';
import { EXIT, exitCodeOf } from '../src/cli/exit-codes.js';
import {
  allFlag,
  appSourceFlags,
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
import { afterFix } from '../src/cli/next-steps.js';
import { fleetOf, jobOf, wavesOf } from '../src/cli/options.js';
import { Presenter } from '../src/cli/present.js';
import { hasTerminal, useKeyboard } from '../src/cli/prompt.js';
import { replayCommands } from '../src/cli/replay.js';
import { terminalReviewer } from '../src/cli/reviewer.js';
import { fixIntent } from '../src/decide/index.js';
import { UsageError } from '../src/errors.js';
import { staysBlocked } from '../src/report/index.js';
import { addDeployGaps, refusalsOf } from '../src/run/check/deploy-findings.js';
import type { Job } from '../src/run/load/subject.js';
import { migrate } from '../src/run/migrate/migrate.js';

const CANNOT_START =
  'Nothing was written, because this deploy cannot start. Put that right, and run this again.';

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
    ...appSourceFlags,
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

    const presenter = new Presenter('fix', flags, this.progress);
    // A repair for a deploy that cannot start would delete values for nothing.
    if (deploy?.cannotStart) {
      const results = presenter.resultsFor(deploy.context);
      for (const result of refusalsOf(deploy)) results.add(result);
      results.warn(CANNOT_START);
      await presenter.print(presenter.builder.build(true));
      process.exitCode = EXIT.found;
      return;
    }
    if (asks) requireTerminal(flags.source?.includes('-'));

    const job: Job = {
      ...(await jobOf(argv, flags, fixIntent)),
      invokedAs: 'fix',
      coversDeclared: deploy ? 'only' : 'also',
    };
    const reviewer = asks ? terminalReviewer(this.progress, presenter) : undefined;
    const waves = wavesOf({ ...flags, now: true });
    const fleet = fleetOf({ ...flags, context: [flags.context ?? []].flat(), 'all-contexts': false });
    await migrate(
      fleet,
      job,
      { journal, dryRun, reviewer, waves, allowUnchecked: flags['allow-unchecked'] },
      this.ui(presenter),
    );
    if (deploy) addDeployGaps(deploy, presenter);

    const report = presenter.builder.build(dryRun);
    const next = [...afterFix(report, argv, flags), ...replayCommands(reviewer?.fixed ?? [], flags)];
    if (asks) process.stderr.write('\n');
    await presenter.print({ ...report, next }, asks || undefined);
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
