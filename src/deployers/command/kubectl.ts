import { UsageError } from '../../errors.js';
import { objectsInText } from '../../input/index.js';
import { readKubercDefaults } from '../../kube/index.js';
import { tryParseJson } from '../../model/json/text.js';
import { textAt } from '../../model/json/value.js';
import type { Agreement } from './cluster.js';
import {
  flagsAimedAt,
  isOn,
  named,
  names,
  parseCommandLine,
  spell,
  SUPPORTED_COMMANDS,
  valueOf,
  type CommandLine,
  type Flag,
} from './command-line.js';
import { plainMessage } from './messages.js';
import { CORRECT_THE_TYPE, missingTypesIn, type Renderer, type Rendering } from './rendering.js';
import { Runner } from './runner.js';

/** The values of `--cascade` and `--validate` are optional, and so need their `=`. */
const SWITCHES = names(`
  all allow-missing-template-keys cascade disable-compression force force-conflicts insecure-skip-tls-verify
  match-server-version openapi-patch overwrite prune record recursive server-side show-managed-fields validate wait
  warnings-as-errors`);

const WITH_VALUE = names(`
  applyset as as-group as-uid as-user-extra cache-dir certificate-authority client-certificate client-key cluster
  context field-manager filename grace-period kubeconfig kuberc kustomize log-flush-frequency namespace output password
  profile profile-output prune-allowlist prune-whitelist request-timeout selector server subresource template timeout
  tls-server-name token user username v vmodule`);

/**
 * The only flags of the user's that `kubectl create` is given: they choose the manifests, or reach the cluster.
 * Some of its others write even in a dry run, as `--raw` does.
 */
const PASSED_ON = names(`
  filename kustomize recursive selector as-uid as-user-extra cache-dir certificate-authority client-certificate
  client-key disable-compression insecure-skip-tls-verify password request-timeout tls-server-name token username`);

/** A kuberc could give `kubectl create` any flag as a default. */
const NO_KUBERC = { KUBERC: 'off', KUBECTL_KUBERC: 'false' };

/** Lines that do not make kubectl fail, or that only follow from another. */
const REMARK =
  /^(?:Warning: |[IWE]\d{4} |ensure CRDs are installed first|error: no objects passed to create|\s*$)/;

export async function kubectlCommand(words: string[]): Promise<Renderer> {
  const typed = parseCommandLine(words, {
    title: 'kubectl',
    verbs: ['apply'],
    shorthands: {
      f: 'filename',
      k: 'kustomize',
      l: 'selector',
      n: 'namespace',
      o: 'output',
      R: 'recursive',
      s: 'server',
      v: 'v',
    },
    takesValue: (name) => (WITH_VALUE.includes(name) ? true : SWITCHES.includes(name) ? false : undefined),
  });
  const defaults = (await defaultsFor(typed)).filter(({ name }) => named(typed.flags, [name]).length === 0);
  const line = { ...typed, flags: [...defaults, ...typed.flags] };
  requireCheckable(line);

  const value = (name: string) => valueOf(line.flags, name);
  const destination = {
    kubeconfig: value('kubeconfig'),
    context: value('context'),
    namespace: value('namespace'),
    server: value('server'),
    cluster: value('cluster'),
    user: value('user'),
    as: value('as'),
    asGroups: named(line.flags, ['as-group']).map((flag) => flag.value ?? ''),
  };
  return { line, destination, render: (agreement) => render(line, agreement) };
}

/** What the kuberc adds to `kubectl apply`. kubectl reads one from 1.34 on, and in 1.33 if asked to. */
async function defaultsFor({ program, ...line }: CommandLine): Promise<Flag[]> {
  const defaults = await readKubercDefaults('apply');
  if (defaults.length === 0) return [];
  const runner = new Runner({ ...line, program, flags: [] }, { ...process.env, ...NO_KUBERC });
  const { stdout } = await runner.run(['version', '--client', '--output=json']);
  const minor = parseInt(textAt(tryParseJson(stdout.toString()), 'clientVersion', 'minor') ?? '');
  const first = process.env.KUBECTL_KUBERC?.toLowerCase() === 'true' ? 33 : 34;
  return minor < first ? [] : defaults;
}

function requireCheckable({ flags, operands }: CommandLine): void {
  if (operands.length > 0) {
    throw new UsageError(
      'kubectl apply takes no arguments besides its flags.',
      `Give each file an -f of its own. ${SUPPORTED_COMMANDS}`,
    );
  }
  if (named(flags, ['kuberc']).length > 0)
    throw new UsageError(
      'fieldmend cannot take --kuberc.',
      'Name the file with KUBERC, which both programs read.',
    );

  const isKnown = (name: string) => SWITCHES.includes(name) || WITH_VALUE.includes(name);
  const unplayable = flags.find(
    ({ name, value }) =>
      !isKnown(name) || (name === 'subresource' && value) || (name === 'overwrite' && !isOn(flags, name)),
  );
  if (unplayable) {
    throw new UsageError(
      `fieldmend cannot check a kubectl apply that has this --${unplayable.name}.`,
      'Leave it out of the command, and out of the defaults in your kuberc.',
    );
  }
  const serverSide = isOn(flags, 'server-side');
  if (isOn(flags, serverSide ? 'force' : 'force-conflicts')) {
    throw new UsageError(
      `kubectl would fail: ${serverSide ? '--force cannot be used with' : '--force-conflicts needs'} --server-side.`,
      'Correct the command.',
    );
  }
}

/** A dry run of `kubectl apply` would print the live objects. That of `kubectl create` prints the manifests. */
async function render(line: CommandLine, { command, env }: Agreement): Promise<Rendering> {
  const { flags } = line;
  const destination = flagsAimedAt(command, { context: 'context', as: 'as', asGroup: 'as-group' });
  const { succeeded, stdout, stderr } = await new Runner(line, { ...env, ...NO_KUBERC }).run([
    ...['create', '--dry-run=client', '--output=json', '--validate=false'],
    ...spell([...destination, ...named(flags, PASSED_ON)]),
  ]);

  const refusals = missingTypesIn(stderr).map((object) => ({ ...object, hint: CORRECT_THE_TYPE }));
  const errors = stderr.split('\n').filter((text) => !REMARK.test(text) && missingTypesIn(text).length === 0);
  if (!succeeded && (errors.length > 0 || refusals.length === 0)) {
    throw new UsageError(
      `kubectl could not read the manifests: ${plainMessage(errors.join('\n') || stderr).replace(/^error: /, '')}`,
      'Correct the command or the files. Nothing was deployed.',
    );
  }

  const serverSide = isOn(flags, 'server-side');
  const manager = valueOf(flags, 'field-manager') ?? (serverSide ? 'kubectl' : 'kubectl-client-side-apply');
  return {
    stated: { manager, serverSide, force: isOn(flags, 'force-conflicts') },
    manifests: await objectsInText(stdout, "kubectl's output"),
    refusals,
    warnings: [
      ...(isOn(flags, 'prune') ? ['The objects that --prune would delete were not looked for.'] : []),
      ...(isOn(flags, 'force')
        ? [
            'With --force, kubectl deletes and re-creates an object whose patch is refused. That was not played.',
          ]
        : []),
    ],
  };
}
