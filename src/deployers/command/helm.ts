import { UsageError } from '../../errors.js';
import { objectsInText } from '../../input/index.js';
import { tryParseJson } from '../../model/json/text.js';
import { listAt, textAt, type Json } from '../../model/json/value.js';
import type { Agreement } from './cluster.js';
import { isOn, named, spell, type CommandLine, type Flag } from './command-line.js';
import {
  CHART_FLAGS,
  destinationOf,
  flagsFor,
  isConnectionFlag,
  parseHelm,
  SPENT_VARIABLES,
} from './helm-line.js';
import { plainMessage } from './messages.js';
import {
  CORRECT_THE_TYPE,
  inNamespace,
  missingTypesIn,
  type Refusal,
  type Renderer,
  type Rendering,
} from './rendering.js';
import { Runner, type Outcome } from './runner.js';

const NOT_ADOPTED =
  /(\w+) "([^"]*)" in namespace "([^"]*)" exists and cannot be imported into the current release/;

export function helmCommand(words: string[]): Renderer {
  const line = parseHelm(words);
  return {
    line,
    destination: destinationOf(line),
    render: (agreement) => new HelmRun(line, agreement).render(),
  };
}

/** Everything that fieldmend asks of the user's Helm. */
class HelmRun {
  private readonly runner: Runner;
  private readonly flags: Flag[];

  constructor(
    private readonly line: CommandLine,
    { command, env }: Agreement,
  ) {
    const variables = Object.entries(env).filter(([name]) => !SPENT_VARIABLES.includes(name));
    this.runner = new Runner(line, Object.fromEntries(variables));
    this.flags = flagsFor(line, command);
  }

  async render(): Promise<Rendering> {
    const outcome = await this.dryRun();
    if (outcome.succeeded) return this.read(outcome);
    const error = errorOf(outcome);
    if (NOT_ADOPTED.test(error)) return this.withoutAdopting(error);
    if (missingTypesIn(error).length > 0) return this.withoutTypes(error);
    throw failure(error);
  }

  /** Helm obeys the last `--dry-run`. The parser has refused any other, and `spell` lets none be hidden in a value. */
  private dryRun(...more: Flag[]): Promise<Outcome> {
    const { verb, operands } = this.line;
    return this.runner.run([
      verb,
      '--dry-run=server',
      '--output=json',
      ...spell([...this.flags, ...more], operands),
    ]);
  }

  private async read({ stdout }: Outcome): Promise<Rendering> {
    const release = jsonIn(stdout);
    const [name, namespace] = [textAt(release, 'name'), textAt(release, 'namespace')];
    if (name === undefined || namespace === undefined) throw failure('it printed no release');
    if (this.line.verb === 'install') await this.requireUnused(name);

    const serverSide = textAt(release, 'apply_method') === 'ssa';
    const force = isOn(this.flags, 'force-conflicts');
    const replaces = isOn(this.flags, 'force') || isOn(this.flags, 'force-replace');
    // Helm finds these out only once it has begun to write.
    if (force && !serverSide) {
      throw new UsageError(
        'Helm would fail: --force-conflicts needs server-side apply, and this release is client-side.',
        'Add --server-side=true, or leave out --force-conflicts.',
      );
    }
    const isUpgrade = textAt(release, 'info', 'status') === 'pending-upgrade';
    if (replaces && serverSide && isUpgrade) {
      throw new UsageError(
        'Helm would fail: it cannot replace objects under server-side apply.',
        'Add --server-side=false, or leave out --force and --force-replace.',
      );
    }

    const hooks = isOn(this.flags, 'no-hooks') ? [] : listAt(release, 'hooks');
    const text = [release, ...hooks].map((part) => textAt(part, 'manifest') ?? '').join('\n---\n');
    const manifests = await objectsInText(text, "Helm's manifest");
    return {
      stated: { manager: 'helm', serverSide, force, release: { namespace, name } },
      manifests: manifests.map((each) => ({ ...each, object: inNamespace(each.object, namespace) })),
      creates: isOn(this.flags, 'create-namespace') ? [namespace] : [],
      refusals: [],
      warnings: replaces ? ['Helm will replace each object whole. That was not played; a patch was.'] : [],
    };
  }

  /** A dry run of `helm install` does not notice that the release exists. */
  private async requireUnused(name: string): Promise<void> {
    const flags = this.flags.filter(isConnectionFlag);
    const outcome = await this.runner.run(['history', '--max=1', '--output=json', ...spell(flags, [name])]);
    if (!outcome.succeeded) {
      if (errorOf(outcome).includes('release: not found')) return;
      throw failure(errorOf(outcome));
    }
    const status = textAt(listAt(jsonIn(outcome.stdout)).at(-1), 'status') ?? '';
    if (isOn(this.flags, 'replace') && ['uninstalled', 'failed'].includes(status)) return;
    throw new UsageError(
      `Helm would fail: the release ${name} exists already.`,
      'Use `helm upgrade --install`.',
    );
  }

  /** Helm names only the first object that it will not adopt. A dry run that may adopt it prints them all. */
  private async withoutAdopting(error: string): Promise<Rendering> {
    const [, kind = '', name = '', namespace] = NOT_ADOPTED.exec(error) ?? [];
    const again = this.runner.canRepeat ? await this.dryRun({ name: 'take-ownership' }) : undefined;
    const rendering = again?.succeeded ? await this.read(again) : stopped();
    const manifest = rendering.manifests?.find(
      ({ object }) => object.kind === kind && object.metadata.name === name,
    );
    const owner = /release-name" must equal ".*?": current value is "(.*?)"/.exec(error)?.[1];
    const refusal: Refusal = {
      apiVersion: manifest?.object.apiVersion ?? '',
      kind,
      namespace: namespace || undefined,
      name,
      message: `it exists, and ${owner ? `belongs to the release ${owner}` : "lacks this release's label and annotations"}`,
      hint: 'To have Helm adopt it, add --take-ownership.',
    };
    return { ...rendering, refusals: [refusal] };
  }

  /** A first install creates the chart's crds/ before anything else, but its dry run does not. */
  private async withoutTypes(error: string): Promise<Rendering> {
    const installsCrds = !error.startsWith('UPGRADE FAILED') && !isOn(this.flags, 'skip-crds');
    const words = new Set((await this.crdsOfChart()).split(/[^\w.-]+/));
    const isBrought = ({ apiVersion, kind }: Omit<Refusal, 'hint'>) =>
      [kind, ...apiVersion.split('/')].every((word) => words.has(word));
    const missing = missingTypesIn(error);
    const refusals = missing
      .filter((object) => !(installsCrds && isBrought(object)))
      .map((object) => ({
        ...object,
        hint: isBrought(object)
          ? "Apply the chart's crds/ first. Helm does so only at a first install without --skip-crds."
          : CORRECT_THE_TYPE,
      }));
    if (refusals.length > 0) return { ...stopped(), refusals };
    const kinds = [...new Set(missing.map(({ kind }) => kind))].join(', ');
    return {
      ...stopped(),
      unchecked: `Helm cannot dry-run a chart that brings its own types (${kinds}). Pipe \`helm template --include-crds\` into fieldmend instead.`,
    };
  }

  /** As text: Helm 3 prints one file after another with nothing between them, which is no YAML. */
  private async crdsOfChart(): Promise<string> {
    const flags = named(this.flags, CHART_FLAGS);
    const outcome = await this.runner.run(['show', 'crds', ...spell(flags, this.line.operands.slice(-1))]);
    if (!outcome.succeeded) throw failure(errorOf(outcome));
    return outcome.stdout.toString();
  }
}

const stopped = (): Rendering => ({ stated: { manager: 'helm' }, refusals: [], warnings: [] });

/** Lines of progress may come before it. */
function jsonIn(stdout: Buffer): Json | undefined {
  return tryParseJson(stdout.toString().trimEnd().split('\n').at(-1) ?? '');
}

/** Warnings may come before it. */
function errorOf({ stderr }: Outcome): string {
  return plainMessage(/^Error: (.*)/ms.exec(stderr)?.[1] ?? stderr);
}

function failure(error: string): UsageError {
  return new UsageError(
    `Helm's dry run failed: ${error || 'it gave no reason'}`,
    error.includes('"--dry-run" flag')
      ? 'A deploy command needs Helm 3.13 or later. With an older one, pipe `helm template` into fieldmend.'
      : 'Correct the command or the chart. Nothing was deployed.',
  );
}
