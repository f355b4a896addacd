import { Args, Flags } from '@oclif/core';
import { BaseCommand } from '../src/cli/command.js';
import { connectionFlags, fileFlag, hideValuesFlag, policyFlags, sourceFlag } from '../src/cli/flags.js';
import { invocationOf, POLICY_FLAGS, retype } from '../src/cli/next-steps.js';
import { connectionOf, jobOf } from '../src/cli/options.js';
import { terminalOf, writeChunks, writeWarnings } from '../src/cli/output.js';
import { qualifiedKind } from '../src/model/object/object.js';
import { shellCommand } from '../src/model/text/shell.js';
import type { Policy } from '../src/policy/index.js';
import { renderExplanation, renderExplanationJson } from '../src/report/formats/explain/explain.js';
import { hidingOf } from '../src/report/formats/hidden-value.js';
import { hideExplained } from '../src/report/formats/hidden.js';
import { describeExplanation } from '../src/report/index.js';
import { explainDumped } from '../src/run/explain/files.js';
import { explainLive } from '../src/run/explain/live.js';

export default class Explain extends BaseCommand {
  static override summary = 'Show who owns each field of an object, and why one will not go away.';
  static override description =
    'With a path, says whether deleting that field from the manifest would remove it, who is in the way, and the command that fixes it. Writes nothing.';
  static override usage = 'explain TYPE/NAME [PATH] [-n NAME] [-f FILE]... [FLAGS]';
  static override examples = [
    { description: "An object, with each field's owners:", command: 'fieldmend explain deploy/web -n shop' },
    { description: 'Why one variable stays:', command: "fieldmend explain deploy/web 'env[OLD]' -n shop" },
    { description: 'From a saved dump:', command: 'fieldmend explain deploy/web spec.replicas -f dump.yaml' },
  ];

  static override args = {
    object: Args.string({ description: 'TYPE/NAME', required: true, ignoreStdin: true }),
    path: Args.string({
      description: 'A field, in full or by its end: spec.replicas, env[OLD]',
      ignoreStdin: true,
    }),
  };
  static override flags = {
    ...fileFlag,
    namespace: Flags.string({
      char: 'n',
      helpValue: 'NAME',
      summary: "Namespace; by default the context's.",
    }),
    output: Flags.option({ options: ['text', 'json'] })({
      char: 'o',
      default: 'text',
      summary: 'Output format.',
    }),
    ...hideValuesFlag,
    ...policyFlags,
    ...sourceFlag,
    ...connectionFlags,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Explain);
    const { policy, intent, source } = await jobOf([], { ...flags, namespace: undefined });
    const question = { ...args, namespace: flags.namespace, policy, intent, source };
    const explained = flags.filename
      ? await explainDumped(flags.filename, question)
      : await explainLive(connectionOf(flags), question);

    const explanation = describeExplanation(explained, invocationOf({ ...flags }));
    const { apiVersion, kind, name, namespace, context } = explanation.report;
    const type = qualifiedKind({ apiVersion, kind }).toLowerCase();
    // The context is always named: the command may be pasted after the current one has changed.
    const commandFor = ({ from, take, orphans }: Policy) =>
      shellCommand([
        ...['fieldmend', 'migrate', `${type}/${name}`],
        ...retype({ ...flags, namespace, context: context ?? flags.context, from, take, orphans }, [
          ...['namespace', ...POLICY_FLAGS],
          ...['context', 'kubeconfig', 'controller-context', 'as', 'as-group'],
        ]),
      ]);

    const render = flags.output === 'json' ? renderExplanationJson : renderExplanation;
    const hiding = hidingOf(flags['hide-values'], flags.output === 'json' ? 'json' : 'table');
    const lines = render(hideExplained(explanation, hiding), commandFor, terminalOf(process.stdout));
    await writeChunks(process.stdout, lines);
    await writeWarnings(explanation.warnings);
  }
}
