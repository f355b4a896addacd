import { Flags } from '@oclif/core';
import { BaseCommand } from '../src/cli/command.js';
import { exitCodeOf } from '../src/cli/exit-codes.js';
import { FAIL_ON, failsOn } from '../src/cli/fail-on.js';
import {
  allFlag,
  confirmationFlags,
  failOnFlag,
  fleetFlags,
  inGroup,
  listedFirst,
  outputFlag,
  policyFlags,
  scopeArg,
  scopeFlags,
  sourceFlag,
  writingFlags,
} from '../src/cli/flags.js';
import { afterMigrate } from '../src/cli/next-steps.js';
import { fleetOf, jobOf, wavesOf } from '../src/cli/options.js';
import { Presenter } from '../src/cli/present.js';
import { UsageError } from '../src/errors.js';
import { FORMATS } from '../src/report/formats/formats.js';
import { migrate } from '../src/run/migrate/migrate.js';

const choiceFlags = {
  ...scopeFlags,
  ...sourceFlag,
  ...policyFlags,
  ...inGroup('batch', {
    limit: Flags.integer({ helpValue: 'N', min: 1, summary: 'Migrate at most N objects, as a canary.' }),
    'safe-only': Flags.boolean({ summary: 'Migrate only objects in which nothing will be deleted.' }),
    'max-rollouts': Flags.integer({ helpValue: 'N', min: 0, summary: 'Set at most N workloads rolling.' }),
    unblock: Flags.boolean({
      exclusive: ['now'],
      summary: "Hand over only what is in the way of the deployer's apply, as `check` finds it.",
    }),
    out: Flags.string({ helpValue: 'PLAN', summary: 'Save the plan for review, and change nothing.' }),
  }),
};

export default class Migrate extends BaseCommand {
  static override summary = 'Hand stale fields to their deployer in bulk, so that it can prune them.';
  static override description =
    "Shows what the deployer's next apply will delete, asks once, and rewrites managedFields. The rewrite changes no content, but a controller such as Flux prunes right after it, often within minutes and with no commit. With --now, fieldmend deletes the leftovers itself, watches each workload, and puts back what breaks one. Every write is journalled for `undo`.";
  static override usage = [
    'migrate [TYPE[,TYPE]... | TYPE/NAME...] [-n NAME]... [-A] [--dry-run] [FLAGS]',
    'migrate --plan PLAN [FLAGS]',
  ];
  static override examples = [
    { description: 'See what would be deleted:', command: 'fieldmend migrate -A --dry-run' },
    { description: 'Delete the leftovers in watched waves:', command: 'fieldmend migrate -A --now' },
    { description: 'Start with one object:', command: 'fieldmend migrate -n shop --limit 1' },
    {
      description: 'Clear everything that changes nothing:',
      command: 'fieldmend migrate -A --safe-only --yes',
    },
    { description: 'Save a plan for review:', command: 'fieldmend migrate -A --out plan.json' },
    { description: 'Carry out exactly that plan:', command: 'fieldmend migrate --plan plan.json' },
    {
      description: 'Before Flux has applied:',
      command:
        'kustomize build ./shop | fieldmend migrate -n shop --to kustomize-controller --source - --yes',
    },
  ];

  static override strict = false;
  static override args = scopeArg;
  static override flags = {
    ...confirmationFlags,
    ...choiceFlags,
    ...writingFlags,
    plan: Flags.string({
      helpValue: 'PLAN',
      helpGroup: 'batch',
      exclusive: [...Object.keys(choiceFlags), 'all-contexts'],
      summary: 'Carry out a saved plan, except for objects that have changed since.',
    }),
    'keep-going': Flags.boolean({
      helpGroup: 'batch',
      summary: 'With several contexts, go on after a cluster that fails.',
    }),
    ...allFlag,
    ...failOnFlag(FAIL_ON),
    ...outputFlag(FORMATS),
    ...fleetFlags,
    ...listedFirst({ ...choiceFlags, ...writingFlags }, 'namespace', 'all-namespaces', 'now', 'take-edits'),
  };

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Migrate);
    const { journal, limit, out, plan, 'dry-run': dryRun } = flags;
    if (flags['fail-on'] && !dryRun && out === undefined) {
      throw new UsageError('--fail-on is for a run that writes nothing.', 'Add --dry-run.');
    }
    if (plan !== undefined && (argv.length > 0 || (flags.context?.length ?? 0) > 1)) {
      throw new UsageError(
        'A saved plan names its own objects, in one cluster.',
        'Give --plan no scope and at most one --context.',
      );
    }
    const waves = wavesOf(flags);
    const presenter = new Presenter('migrate', flags, this.progress);
    const ui = this.ui(presenter);
    const fleet = fleetOf(flags);

    if (plan === undefined) {
      const caps = { limit, safeOnly: flags['safe-only'], maxRollouts: flags['max-rollouts'] };
      const consent = { allowUnchecked: flags['allow-unchecked'], keepGoing: flags['keep-going'] };
      await migrate(
        fleet,
        await jobOf(argv, flags),
        { ...caps, ...consent, waves, dryRun, journal, out },
        ui,
      );
    } else {
      const { migrateByPlan } = await import('../src/run/migrate/saved-plan.js');
      const connection = { ...fleet, context: flags.context?.[0] };
      await migrateByPlan(connection, plan, { dryRun, journal, now: flags.now, waves }, ui);
    }
    const report = presenter.builder.build(dryRun || out !== undefined);
    await presenter.print({ ...report, next: afterMigrate(report, argv, flags) });
    process.exitCode = exitCodeOf(report, failsOn(report, flags['fail-on']));
  }
}
