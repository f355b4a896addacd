import { Flags } from '@oclif/core';
import { BaseCommand } from '../src/cli/command.js';
import { parseWithDeployCommand } from '../src/cli/deploy-command.js';
import { exitCodeOf } from '../src/cli/exit-codes.js';
import {
  allFlag,
  appSourceFlags,
  baselineFlag,
  fleetFlags,
  outputFlag,
  policyFlags,
  scopeArg,
  scopeFlags,
  sourceFlag,
} from '../src/cli/flags.js';
import { afterDiff } from '../src/cli/next-steps.js';
import { baselineOf, fleetOf, jobOf, rendersApps } from '../src/cli/options.js';
import { Presenter } from '../src/cli/present.js';
import { UsageError } from '../src/errors.js';
import { FORMATS } from '../src/report/formats/formats.js';
import { addDeployGaps } from '../src/run/check/deploy-findings.js';
import { diff } from '../src/run/diff/diff.js';

const { config, to, keep } = policyFlags;

export default class Diff extends BaseCommand {
  static override summary = 'Show what is live that you did not deploy, and who put it there.';
  static override description =
    "Compares each object with a fresh install of what its deployer wants. That comes from --argocd, --repo, --source, a deploy command after --, Helm's record, the last-applied annotation, or else the deployer's Apply entry. Also finds whole objects that are missing, left behind or contested. Writes nothing. Exits 1 if a difference needs attention.";
  static override usage =
    'diff [TYPE[,TYPE]... | TYPE/NAME...] [-n NAME]... [-A] [--app APP] [--source PATH]... [FLAGS] [-- DEPLOY COMMAND]';
  static override examples = [
    { description: 'One namespace, with no manifests at hand:', command: 'fieldmend diff -n shop' },
    { description: 'Every app of Argo CD:', command: 'fieldmend diff --argocd' },
    { description: 'Every app of a Git checkout:', command: 'fieldmend diff --repo .' },
    {
      description: 'Only what is new since an earlier report:',
      command: 'fieldmend diff -A --baseline yesterday.json',
    },
    {
      description: 'Against the next deploy:',
      command: 'fieldmend diff -- helm upgrade web ./chart -n shop',
    },
    {
      description: 'The live values, as patches for your manifests:',
      command: 'fieldmend diff -n shop -o patch',
    },
  ];

  static override strict = false;
  static override args = scopeArg;
  static override flags = {
    ...allFlag,
    ...outputFlag(FORMATS),
    ...scopeFlags,
    config,
    to,
    keep,
    ...sourceFlag,
    ...appSourceFlags,
    ...baselineFlag,
    complete: Flags.boolean({
      summary:
        'The manifests are all that their deployer has in scope, so its other objects are left behind.',
    }),
    ...fleetFlags,
  };

  protected override readonly takesDeployCommand = true;

  async run(): Promise<void> {
    const { argv, flags } = await this.parseCommandLine();
    const { deploy } = flags;
    const earlier = await baselineOf(flags.baseline, 'diff');
    // Like any dry run, this leaves in place the values that a patch is made of.
    const presenter = new Presenter('diff', { ...flags, earlier, 'dry-run': true }, this.progress);
    if (flags.complete && !deploy && !flags.source && !rendersApps(flags))
      throw new UsageError(
        '--complete is about manifests, and none were given.',
        'Add --source, or a deploy command after --.',
      );
    const coversDeclared = deploy ? 'only' : 'also';
    const job = { ...(await jobOf(argv, flags)), coversDeclared, isComplete: flags.complete } as const;
    await diff(fleetOf(flags), job, presenter);
    if (deploy) addDeployGaps(deploy, presenter);
    const report = presenter.builder.build(true);
    await presenter.print({ ...report, next: afterDiff(report, argv, flags) });
    process.exitCode = exitCodeOf(report, (report.summary.different ?? 0) + report.summary.review > 0);
  }

  /** `--context` may be repeated, except beside a deploy command, which goes to one cluster. */
  private async parseCommandLine() {
    const parse = async (own: string[]) => {
      const { argv, flags } = await this.parse(Diff, own);
      return { argv, contexts: flags.context ?? [], flags: { ...flags, context: flags.context?.[0] } };
    };
    const { argv, contexts, flags } = await parseWithDeployCommand(this.argv, parse, this.progress.update);
    if (!flags.deploy)
      return { argv, flags: { ...flags, context: contexts.length > 0 ? contexts : undefined } };
    if (contexts.length > 1 || flags['all-contexts'])
      throw new UsageError('A deploy command goes to one cluster.', 'Name one context, or use --source.');
    return { argv, flags: { ...flags, context: [flags.context ?? []].flat() } };
  }
}
