import { Args } from '@oclif/core';
import { BaseCommand } from '../src/cli/command.js';
import { parseWithDeployCommand, twoSources } from '../src/cli/deploy-command.js';
import { EXIT, exitCodeOf, hasUnchecked } from '../src/cli/exit-codes.js';
import { allFlag, connectionFlags, outputFlag, policyFlags, scopeFlags } from '../src/cli/flags.js';
import { afterCheck } from '../src/cli/next-steps.js';
import { connectionOf, jobOf } from '../src/cli/options.js';
import { Presenter } from '../src/cli/present.js';
import { loadSource } from '../src/input/index.js';
import { isBlocked } from '../src/report/index.js';
import { check } from '../src/run/check/check.js';
import { addDeployFindings, unrefused } from '../src/run/check/deploy-findings.js';

const { namespace, 'all-namespaces': allNamespaces, app } = scopeFlags;

export default class Check extends BaseCommand {
  static override summary = 'Say whether an apply will conflict, be refused, or leave a deletion behind.';
  static override description =
    "Plays each manifest's apply as a dry run, as its deployer would send it, and ends with the `fix` command for what it found. After --, takes a `helm install`, `helm upgrade` or `kubectl apply`, and runs it only in a form that cannot write. With neither, checks each Helm release against its own record. Writes nothing, but needs the right to patch. Exits 1 if an apply would fail or be stuck, and 3 if a manifest could not be checked.";
  static override usage = 'check [PATH...] [-n NAME]... [-A] [FLAGS] [-- DEPLOY COMMAND]';
  static override examples = [
    { description: 'Before a deploy:', command: 'fieldmend check -- helm upgrade web ./chart -n shop' },
    { description: 'Before a merge:', command: 'kustomize build ./shop | fieldmend check - -n shop' },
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
    const presenter = new Presenter('check', { ...flags, source: deploy ? ['-'] : paths }, this.progress);
    const job = await jobOf([], flags);
    const source =
      paths.length > 0
        ? await loadSource(paths, { flag: 'The input', willBePlaced: job.scope.allNamespaces })
        : deploy && unrefused(deploy);
    await check(connectionOf(flags), { ...job, source, assumesSwitch: true }, presenter);
    if (deploy) addDeployFindings(deploy, presenter, 'verdicts');
    const report = presenter.builder.build(true);
    await presenter.print({ ...report, next: afterCheck(report, paths, flags) });
    process.exitCode = hasUnchecked(report, source !== undefined)
      ? EXIT.incomplete
      : exitCodeOf(report, report.objects.some(isBlocked));
  }
}
