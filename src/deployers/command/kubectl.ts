import { KUBECTL_APPLY } from '../../compare/index.js';
import { UsageError } from '../../errors.js';
import { readKubercDefaults } from '../../kube/index.js';
import { tryParseJson } from '../../model/json/text.js';
import { textAt } from '../../model/json/value.js';
import { KUBECTL_MARKS } from '../others.js';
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
import {
  CORRECT_THE_TYPE,
  manifestsPrinted,
  missingTypesIn,
  type Renderer,
  type Rendering,
} from './rendering.js';
import { Runner, withInputAsDash } from './runner.js';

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

// Only these flags of the user's are passed on. Some others write even in a dry run, as `--raw` does.
const OF_THE_MANIFESTS = names('filename kustomize recursive selector');
const OF_THE_CONNECTION = names(`
  as-uid as-user-extra cache-dir certificate-authority client-certificate client-key disable-compression
  insecure-skip-tls-verify password request-timeout tls-server-name token username`);
const OF_THE_APPLY = names(`
  all applyset cascade force grace-period prune prune-allowlist prune-whitelist selector server-side
  timeout validate wait`);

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
  const line = withInputAsDash({ ...typed, flags: [...defaults, ...typed.flags] });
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
  if (isOn(flags, serverSide ? 'force' : 'force-conflicts'))
    throw wouldFail(
      `${serverSide ? '--force cannot be used with' : '--force-conflicts needs'} --server-side.`,
    );
}

const wouldFail = (cause: string) => new UsageError(`kubectl would fail: ${cause}`, 'Correct the command.');

/** kubectl tests its flags before it reads a manifest, so a dry run with no manifests tells whether it accepts them. */
async function requireAccepted(runner: Runner, flags: Flag[], connection: Flag[]): Promise<void> {
  const doubtful = named(flags, OF_THE_APPLY);
  if (doubtful.every(({ name }) => name === 'server-side')) return;
  const dryRun = isOn(flags, 'server-side') ? 'server' : 'client';
  const { stderr } = await runner.run(
    ['apply', `--dry-run=${dryRun}`, '--filename=-', ...spell([...connection, ...doubtful])],
    '',
  );
  const error = /^error: (.*)/m.exec(stderr)?.[1];
  if (error !== undefined && !error.startsWith('no objects passed')) throw wouldFail(plainMessage(error));
}

/** A dry run of `kubectl apply` would print the live objects. That of `kubectl create` prints the manifests. */
async function render(line: CommandLine, { command, env }: Agreement): Promise<Rendering> {
  const { flags } = line;
  const runner = new Runner(line, { ...env, ...NO_KUBERC });
  const connection = [
    ...flagsAimedAt(command, { context: 'context', as: 'as', asGroup: 'as-group' }),
    ...named(flags, OF_THE_CONNECTION),
  ];
  const [{ succeeded, stdout, stderr }] = await Promise.all([
    runner.run([
      ...['create', '--dry-run=client', '--output=json', '--validate=false'],
      ...spell([...connection, ...named(flags, OF_THE_MANIFESTS)]),
    ]),
    requireAccepted(runner, flags, connection),
  ]);
  const refusals = missingTypesIn(stderr).map((object) => ({ ...object, hint: CORRECT_THE_TYPE }));
  const errors = stderr.split('\n').filter((text) => !REMARK.test(text) && missingTypesIn(text).length === 0);
  if (!succeeded && (errors.length > 0 || refusals.length === 0)) {
    throw new UsageError(
      `kubectl could not read the manifests: ${plainMessage(errors.join('\n') || stderr).replace(/^error: /, '')}`,
      'Correct the command or the files. Nothing was deployed.',
    );
  }
  const { manifests, unnamed } = await manifestsPrinted(stdout, "kubectl's output");
  return {
    stated: statedIn(flags),
    manifests,
    refusals: [...refusals, ...unnamed],
    warnings: isOn(flags, 'prune') ? ['Deletions were not checked: fieldmend does not play --prune.'] : [],
  };
}

function statedIn(flags: Flag[]): Rendering['stated'] {
  const serverSide = isOn(flags, 'server-side');
  const validation = valueOf(flags, 'validate')?.toLowerCase() ?? 'strict';
  return {
    manager: valueOf(flags, 'field-manager') ?? (serverSide ? 'kubectl' : KUBECTL_APPLY),
    serverSide,
    force: isOn(flags, 'force-conflicts'),
    recreates: isOn(flags, 'force') ? 'if-invalid' : undefined,
    isLenient:
      validation === 'warn' ? !isOn(flags, 'warnings-as-errors') : /^(0|f|false|ignore)$/.test(validation),
    marks: [
      ...(valueOf(flags, 'applyset') ? [KUBECTL_MARKS.applyset] : []),
      ...(isOn(flags, 'record') ? [KUBECTL_MARKS.record] : []),
    ],
  };
}
