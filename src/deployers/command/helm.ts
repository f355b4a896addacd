import { UsageError } from '../../errors.js';
import { getField, listAt, textAt, textsAt, type Json } from '../../model/json/value.js';
import { inNamespace } from '../../model/object/namespace.js';
import type { ObjectType } from '../../model/object/object.js';
import { notAdopted } from '../helm/adoption.js';
import { lostApi } from '../helm/recorded.js';
import type { Agreement } from './cluster.js';
import { isOn, spell, type CommandLine, type Flag } from './command-line.js';
import { Chart } from './helm-chart.js';
import { forcesClientSide, laterFailures, recordOf, refusalOfPending } from './helm-failures.js';
import { destinationOf, flagsFor, isConnectionFlag, parseHelm, SPENT_VARIABLES } from './helm-line.js';
import { errorOf, helmFailure, jsonIn, lastLineOf } from './helm-output.js';
import {
  APPLY_CRDS_FIRST,
  CORRECT_THE_TYPE,
  manifestsPrinted,
  missingTypesIn,
  type CommandSite,
  type Renderer,
  type Rendering,
} from './rendering.js';
import type { Outcome } from './run-program.js';
import { Runner } from './runner.js';

const NOT_ADOPTED =
  /(\w+) "([^"]*)" in namespace "([^"]*)" exists and cannot be imported into the current release/;

export function helmCommand(words: string[]): Renderer {
  const line = parseHelm(words);
  return {
    line,
    destination: destinationOf(line),
    render: (agreement, site) => new HelmRun(line, agreement, site).render(),
  };
}

/** Everything that fieldmend asks of the user's Helm. */
class HelmRun {
  private readonly runner: Runner;
  private readonly flags: Flag[];
  private readonly chart: Chart;
  private readonly namespace: string;

  constructor(
    private readonly line: CommandLine,
    { command, env }: Agreement,
    private readonly site: CommandSite,
  ) {
    const variables = Object.entries(env).filter(([name]) => !SPENT_VARIABLES.includes(name));
    this.runner = new Runner(line, Object.fromEntries(variables));
    this.flags = flagsFor(line, command);
    this.chart = new Chart({ ...line, flags: this.flags }, this.runner, site);
    this.namespace = command.namespace ?? site.cluster.namespace;
  }

  async render(): Promise<Rendering> {
    this.chart.prefetch();
    const outcome = await this.dryRun();
    if (outcome.succeeded) return this.read(outcome);
    const error = errorOf(outcome);
    if (NOT_ADOPTED.test(error)) return this.withoutAdopting(error);
    if (missingTypesIn(error).length > 0) return this.withoutTypes(error);
    if (!error.includes('another operation (install/upgrade/rollback) is in progress'))
      throw helmFailure(error);
    const release = { namespace: this.namespace, name: this.line.operands[0] ?? '' };
    return { ...stopped(), refusals: [await refusalOfPending(release, this.site)] };
  }

  /** Helm obeys the last `--dry-run`. The parser has refused any other, and `spell` lets none be hidden in a value. */
  private dryRun(more: Flag[] = [], mode: 'server' | 'client' = 'server'): Promise<Outcome> {
    const { verb, operands } = this.line;
    return this.runner.run([
      verb,
      `--dry-run=${mode}`,
      '--output=json',
      ...spell([...this.flags, ...more], operands),
    ]);
  }

  private async read({ stdout }: Outcome, isAdoptionRefused = false): Promise<Rendering> {
    const { flags, site } = this;
    const release = jsonIn(stdout);
    const [name, namespace] = [textAt(release, 'name'), textAt(release, 'namespace')];
    if (name === undefined || namespace === undefined) throw helmFailure('it printed no release');
    if (this.line.verb === 'install') await this.requireUnused(name);
    const installs = textAt(release, 'info', 'status') !== 'pending-upgrade';
    const method = textAt(release, 'apply_method');
    const stated = {
      manager: 'helm',
      release: { namespace, name },
      serverSide: method === 'ssa',
      force: isOn(flags, 'force-conflicts'),
      replaces: isOn(flags, 'force') || isOn(flags, 'force-replace'),
      installs: installs || undefined,
      mergesAdopted: installs && isOn(flags, 'take-ownership'),
    };
    const read = async (part: Json | undefined) => {
      const { manifests, unnamed } = await manifestsPrinted(
        textAt(part, 'manifest') ?? '',
        "Helm's manifest",
      );
      return {
        unnamed,
        manifests: manifests.map((each) => ({ ...each, object: inNamespace(each.object, namespace) })),
      };
    };
    const { manifests, unnamed } = await read(release);
    const objects = manifests.map(({ object }) => object);
    // If such a run fails, no value counts as volatile.
    const renderAgain = async (looksUp: boolean) => {
      const more = isAdoptionRefused ? [{ name: 'take-ownership' }] : [];
      const again = await this.dryRun(more, looksUp ? 'server' : 'client');
      return (await read(jsonIn(again.stdout))).manifests.map(({ object }) => object);
    };
    const record = recordOf(stated.release, Number(getField(release, 'version')));
    const [{ crds, warnings }, hooks, refusals] = await Promise.all([
      this.chart.crds(release),
      Promise.all(this.hooksOf(release, installs).map(read)),
      laterFailures({ stated, objects, record, text: lastLineOf(stdout), isAdoptionRefused }, site),
    ]);
    if (installs && crds && stated.force && !stated.serverSide) throw forcesClientSide();
    return {
      stated,
      manifests,
      renderAgain: this.runner.canRepeat ? renderAgain : undefined,
      hooks: hooks.flatMap((hook) => hook.manifests.map(({ object }) => object)),
      record,
      crds,
      creates: isOn(flags, 'create-namespace') ? [namespace] : [],
      // Only Helm 4 records how it applies.
      failsUnlessDeleted: method !== undefined,
      refusals: [...refusals, ...(stated.serverSide ? unnamed : [])],
      warnings,
    };
  }

  private hooksOf(release: Json | undefined, installs: boolean): Json[] {
    const isRun = (event: string) => event.endsWith(installs ? '-install' : '-upgrade');
    const hooks = isOn(this.flags, 'no-hooks') ? [] : listAt(release, 'hooks');
    return hooks.filter((hook) => textsAt(hook, 'events').some(isRun));
  }

  /** A dry run of `helm install` does not notice that the release exists. */
  private async requireUnused(name: string): Promise<void> {
    const flags = this.flags.filter(isConnectionFlag);
    const outcome = await this.runner.run(['history', '--max=1', '--output=json', ...spell(flags, [name])]);
    if (!outcome.succeeded) {
      if (errorOf(outcome).includes('release: not found')) return;
      throw helmFailure(errorOf(outcome));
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
    const again = this.runner.canRepeat ? await this.dryRun([{ name: 'take-ownership' }]) : undefined;
    const rendering = again?.succeeded ? await this.read(again, true) : stopped();
    if (rendering.refusals.some((each) => each.kind === kind && each.name === name)) return rendering;
    const owner = /release-name" must equal ".*?": current value is "(.*?)"/.exec(error)?.[1];
    const first = { apiVersion: '', kind, namespace: namespace || undefined, name, ...notAdopted(owner) };
    return { ...rendering, refusals: [first, ...rendering.refusals] };
  }

  /** A first install creates the chart's crds/ before anything else, but its dry run does not. */
  private async withoutTypes(error: string): Promise<Rendering> {
    const missing = missingTypesIn(error);
    if (error.includes('current release manifest'))
      return { ...stopped(), refusals: missing.map((object) => ({ ...object, ...lostApi(object) })) };
    const installsCrds = !error.startsWith('UPGRADE FAILED') && !isOn(this.flags, 'skip-crds');
    const words = new Set((await this.chart.shownCrds()).split(/[^\w.-]+/));
    const isBrought = ({ apiVersion, kind }: ObjectType) =>
      [kind, ...apiVersion.split('/')].every((word) => words.has(word));
    const refusals = missing
      .filter((object) => !(installsCrds && isBrought(object)))
      .map((object) => ({ ...object, hint: isBrought(object) ? APPLY_CRDS_FIRST : CORRECT_THE_TYPE }));
    if (refusals.length > 0) return { ...stopped(), ...(await this.chart.crds(undefined)), refusals };
    const kinds = [...new Set(missing.map(({ kind }) => kind))].join(', ');
    return {
      ...stopped(),
      unchecked: `Helm cannot dry-run a chart that brings its own types (${kinds}). Pipe \`helm template --include-crds\` into fieldmend instead.`,
    };
  }
}

const stopped = (): Rendering => ({ stated: { manager: 'helm' }, refusals: [], warnings: [] });
