import { Args } from '@oclif/core';
import { BaseCommand } from '../src/cli/command.js';
import { parseWithDeployCommand, twoSources } from '../src/cli/deploy-command.js';
import { EXIT, exitCodeOf, hasUnchecked } from '../src/cli/exit-codes.js';
import {
  allFlag,
  appSourceFlags,
  connectionFlags,
  deletionFlags,
  outputFlag,
  policyFlags,
  scopeFlags,
} from '../src/cli/flags.js';
import { afterCheck } from '../src/cli/next-steps.js';
import {
  connectionOf,
  jobOf,
  manifestsGivenTwice,
  rendersApps,
  sourceOptionsOf,
} from '../src/cli/options.js';
import { Presenter } from '../src/cli/present.js';
import { UsageError } from '../src/errors.js';
import { loadSource } from '../src/input/index.js';
import { isBlocked, needsAllowing } from '../src/report/index.js';
import { check } from '../src/run/check/check.js';

const { namespace, 'all-namespaces': allNamespaces, app } = scopeFlags;

export default class Check extends BaseCommand {
  static override summary = 'Say whether a deploy will fail, and what it will delete or overwrite.';

  static override description =
    "Plays each manifest's apply as a dry run, as its deployer would send it, and ends with the `fix` command for what it found. After --, takes a `helm install`, `helm upgrade` or `kubectl apply`, and runs it only in a form that cannot write. With neither, checks each Helm release against its own record. Given a Helm command, --repo, --argocd, or --app and --complete, it also names the objects that the deploy deletes. Writes nothing, but needs the rights to patch and create. Exits 1 if an apply would fail or be stuck, or a deletion needs --allow-delete, and 3 if something could not be checked.";

  static override usage = 'check [PATH...] [-n NAME]... [-A] [--remove APP] [FLAGS] [-- DEPLOY COMMAND]';

  static override examples = [
    { description: 'Before a deploy:', command: 'fieldmend check -- helm upgrade web ./chart -n shop' },
    {
      description: 'Before a merge:',
      command: 'fieldmend check --repo .',
    },
    { description: 'Before an uninstall:', command: 'fieldmend check --remove release/shop/web' },
    { description: 'Why a Helm upgrade conflicts:', command: 'fieldmend check -n shop' },
    { description: 'Which releases will fail on Helm 4:', command: 'fieldmend check -A --to helm' },
  ];

  static override strict = false;
  static override args = {
    path: Args.string({
      description:
        'Rendered manifests: files, folders, or - for standard input; -n then only fills in missing namespaces',
      ignoreStdin: true,
    }),
  };
  static override flags = {
    namespace,
    'all-namespaces': allNamespaces,
    app,
    ...appSourceFlags,
    ...deletionFlags,
    ...allFlag,
    ...outputFlag(),
    ...policyFlags,
    ...connectionFlags,
  };

  protected override readonly takesDeployCommand = true;

  async run(): Promise<void> {
    const { argv, flags } = await parseWithDeployCommand(
      this.argv,
      (own) => this.parse(Check, own),
      this.progress.update,
    );
    const { deploy } = flags;
    const paths = argv.map(String);
    if (deploy && paths.length > 0) throw twoSources();
    if (rendersApps(flags) && paths.length > 0) throw manifestsGivenTwice();
    const { remove, complete: isComplete, 'allow-delete': allowedDeletions = [] } = flags;
    if (remove !== undefined && ((deploy ?? paths[0] ?? flags.app) !== undefined || rendersApps(flags)))
      throw new UsageError(
        '--remove checks an uninstall, and takes no manifests, deploy command or --app.',
        'Give one or the other.',
      );
    if (
      isComplete &&
      !deploy?.stated.release &&
      !rendersApps(flags) &&
      (flags.app === undefined || paths.length === 0)
    )
      throw new UsageError(
        '--complete says that the files are all the manifests of one app or release.',
        'Name the files, and that app with --app.',
      );
    const presenter = new Presenter('check', { ...flags, source: deploy ? ['-'] : paths }, this.progress);
    const job = await jobOf([], flags);
    const source =
      paths.length > 0 ? await loadSource(paths, { flag: 'The input', ...sourceOptionsOf(job) }) : job.source;
    await check(
      connectionOf(flags),
      {
        ...job,
        source,
        deploy,
        remove,
        isComplete: isComplete && !job.appSources,
        allowedDeletions,
        assumesSwitch: true,
      },
      presenter,
    );

    const report = presenter.builder.build(true);
    await presenter.print({ ...report, next: afterCheck(report, paths, flags) });
    process.exitCode = hasUnchecked(report, (source ?? job.appSources) !== undefined)
      ? EXIT.incomplete
      : exitCodeOf(
          report,
          report.objects.some((object) => isBlocked(object) || needsAllowing(object)),
        );
  }
}
