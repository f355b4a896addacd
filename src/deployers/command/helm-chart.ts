import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../errors.js';
import { isInCrdsFolder, objectsInText, type FileObject } from '../../input/index.js';
import { apiVersionOf, orUndefined } from '../../kube/index.js';
import { groupBy } from '../../model/group.js';
import { stringifyJson } from '../../model/json/text.js';
import { getField, listAt, textAt, type Json } from '../../model/json/value.js';
import { once } from '../../model/memo.js';
import { isCrd } from '../../model/object/object.js';
import type { Site } from '../apps/app.js';
import { isOn, named, names, spell, without, type CommandLine, type Flag } from './command-line.js';
import { CHART_FLAGS, VALUE_FLAGS } from './helm-line.js';
import { errorOf, helmFailure } from './helm-output.js';
import type { ChartCrds, Rendering } from './rendering.js';
import type { Runner } from './runner.js';
import { typedValuesIn, withoutAnyPart } from './typed-values.js';

/** The flags that find the same chart again, and that hold nothing secret. */
const SAFE_TO_PRINT = names(
  'ca-file cert-file devel insecure-skip-tls-verify key-file plain-http repo version',
);

/** Finds the manifests in the `crds/` folders of a deploy command's chart, and of its enabled subcharts. */
export class Chart {
  private readonly reference: string;
  private readonly chartFlags: Flag[];

  constructor(
    private readonly line: CommandLine,
    private readonly runner: Runner,
    private readonly site: Site,
  ) {
    this.reference = line.operands.at(-1) ?? '';
    this.chartFlags = named(line.flags, CHART_FLAGS);
  }

  /** Asks Helm while its dry run is under way, unless that is about to change the chart's folder. */
  prefetch(): void {
    const { flags } = this.line;
    if (!isOn(flags, 'skip-crds') && !isOn(flags, 'dependency-update'))
      this.shownCrds().catch(() => undefined);
  }

  /**
   * As text. It has those of disabled subcharts too, and Helm 3 prints one file after another with nothing between them,
   * which may be no YAML.
   */
  readonly shownCrds = once(async () => {
    const outcome = await this.runner.run(['show', 'crds', ...spell(this.chartFlags, [this.reference])], '');
    if (!outcome.succeeded) throw helmFailure(errorOf(outcome));
    return outcome.stdout.toString();
  });

  /** `release` is what Helm's dry run has printed, if it got that far. */
  async crds(release: Json | undefined): Promise<Pick<Rendering, 'crds' | 'warnings'>> {
    if (isOn(this.line.flags, 'skip-crds')) return { warnings: [] };
    try {
      const shown = await this.shownCrds();
      const files = shown.includes('kind') ? await this.filesOf(release, shown) : [];
      const manifests = files.map(({ object }) => object);
      return {
        crds: files.length > 0 ? { manifests, sources: await this.sourcesOf(files, shown) } : undefined,
        warnings: [],
      };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      return {
        warnings: [
          `The chart's crds/ were not compared: ${withoutAnyPart(error.message, typedValuesIn(this.line.flags))}`,
        ],
      };
    }
  }

  /** The release has the files of the chart itself. Only a rendering tells which subcharts are enabled. */
  private async filesOf(release: Json | undefined, shown: string): Promise<FileObject[]> {
    const own = listAt(release, 'chart', 'files').flatMap((file) => {
      const [name = '', data = ''] = [textAt(file, 'name'), textAt(file, 'data')];
      return /^crds\/.*\.(ya?ml|json)$/i.test(name)
        ? { name, text: Buffer.from(data, 'base64').toString() }
        : [];
    });
    const others = own.reduce((rest, { text }) => rest.replace(text, ''), shown);
    const text = others.includes('kind')
      ? await this.rendered(release)
      : own.map((file) => `---\n# Source: chart/${file.name}\n---\n${file.text}\n`).join('');
    const files = await objectsInText(text, "The chart's crds/");
    return files.filter(({ object, template }) => isCrd(object) && isInCrdsFolder(template));
  }

  /** `helm template` asks no cluster, so it is told what this one serves, and the values that the dry run has merged. */
  private async rendered(release: Json | undefined): Promise<Buffer> {
    const { cluster, discovery } = this.site;
    const served = discovery.types.flatMap((type) =>
      type.versions.flatMap((version) => [
        apiVersionOf(type, version),
        `${apiVersionOf(type, version)}/${type.kind}`,
      ]),
    );
    const version = textAt(
      await orUndefined(cluster.request({ method: 'GET', path: '/version' })),
      'gitVersion',
    );
    const flags = [
      ...this.chartFlags,
      ...named(this.line.flags, ['namespace', 'skip-schema-validation']),
      ...(release ? [{ name: 'values', value: '-' }] : named(this.line.flags, VALUE_FLAGS)),
      ...(version ? [{ name: 'kube-version', value: version }] : []),
      ...[...new Set(served)].map((value) => ({ name: 'api-versions', value })),
    ];
    const name = textAt(release, 'name') ?? this.line.operands.at(-2) ?? 'release';
    const values = release ? stringifyJson(getField(release, 'config') ?? {}) : undefined;
    const outcome = await this.runner.run(
      ['template', '--include-crds', '--no-hooks', ...spell(flags, [name, this.reference])],
      values,
    );
    if (!outcome.succeeded) throw new UsageError(`helm template failed: ${errorOf(outcome)}`, '');
    return outcome.stdout;
  }

  private async sourcesOf(files: FileObject[], shown: string): Promise<ChartCrds['sources']> {
    const { line, reference, chartFlags } = this;
    const namesIn = (some: FileObject[]) => some.map(({ object }) => object.metadata.name);
    const printed = await objectsInText(shown, 'helm show crds').catch(() => []);
    const words = [...spell(chartFlags).slice(0, -1), reference];
    const mayPrint =
      without(chartFlags, SAFE_TO_PRINT).length === 0 && !words.some((word) => /\/\/[^/]*@|\?/.test(word));
    const whole = { names: namesIn(printed), printedBy: [line.program, 'show', 'crds', ...words] };
    const inFolder = [
      ...groupBy(files, ({ template = '' }) => join(reference, template.replace(/^[^/]*/, ''))),
    ]
      .filter(([file]) => existsSync(file))
      .map(([file, own]) => ({ names: namesIn(own), file }));
    return mayPrint ? [whole, ...inFolder] : inFolder;
  }
}
