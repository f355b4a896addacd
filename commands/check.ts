import { Args } from '@oclif/core';
import { BaseCommand } from '../src/cli/command.js';
import { exitCodeOf } from '../src/cli/exit-codes.js';
import { allFlag, connectionFlags, outputFlag, policyFlags, scopeFlags } from '../src/cli/flags.js';
import { invocationOf } from '../src/cli/next-steps.js';
import { connectionOf, jobOf } from '../src/cli/options.js';
import { isFailing } from '../src/report/index.js';

const { namespace, 'all-namespaces': allNamespaces, app } = scopeFlags;

export default class Check extends BaseCommand {
  static override summary = 'Say whether an apply will conflict, be refused, or leave a deletion behind.';
  static override description =
    "Plays each manifest's apply as a dry run, as its deployer would send it, and prints a remedy where dry runs prove one. With no manifests, checks each Helm release against its own record. Writes nothing, but needs the right to patch. Exits 1 if an apply would fail or be stuck.";
  static override usage = 'check [PATH...] [-n NAME]... [-A] [FLAGS]';
  static override examples = [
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

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Check);
    const paths = argv.map(String);
    const [{ Presenter }, { check }, { loadSource }] = await Promise.all([
      import('../src/cli/present.js'),
      import('../src/run/check/check.js'),
      import('../src/input/source.js'),
    ]);
    const presenter = new Presenter({ ...flags, source: paths }, this.progress);
    const job = await jobOf([], { ...flags, unblock: true });
    const source = paths.length > 0 ? await loadSource(paths, 'The input') : undefined;
    const invocation = invocationOf({ ...flags, source: paths });
    const report = await check(
      connectionOf(flags),
      { ...job, source, invocation },
      source?.manifests,
      this.progress.update,
    );

    await presenter.print(report);
    process.exitCode = exitCodeOf(
      report,
      report.objects.some(({ apply }) => isFailing(apply)),
    );
  }
}
