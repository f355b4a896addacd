import { writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { UsageError } from '../../errors.js';
import { tryParseJson } from '../../model/json/text.js';
import { getField, getIn, jsonEqual, listAt, textAt, textsAt, type Json } from '../../model/json/value.js';
import { once } from '../../model/memo.js';
import { groupOf, type KubeObject } from '../../model/object/object.js';
import { runProgram } from '../command/run-program.js';
import type { Checkout } from '../render/checkout.js';
import { AppFiles, documentsIn } from '../render/copy.js';
import {
  complaintIn,
  manifestsFrom,
  NotRendered,
  type AppManifests,
  type AppRenderer,
  type Origin,
  type RenderSite,
} from '../render/renderer.js';
import { repositoryOf } from '../render/repository-url.js';
import { sourcesOf } from './application.js';
import { destinationOf } from './destination.js';
import { overridesFor } from './overrides.js';

const LOG_IN = 'Run `argocd login`, or set ARGOCD_SERVER and ARGOCD_AUTH_TOKEN.';
/** Newer versions of `argocd app manifests --local` leave Secrets out, and say so in these words. */
const WITHHELD_SECRET = /Secret (\S*)\/(\S+) is not supported in local diff/g;
const EXCLUDED = /^Resource (\S*)\/(\S+) (\S+) is excluded/;

/** Renders Applications with `argocd app manifests`, under the user's own login. */
export function argoRenderer({ env }: RenderSite, applications: KubeObject[]): AppRenderer {
  const argocd = (...args: string[]) => runProgram('argocd', args, { env });

  /** The uids of the Applications that the login shows. */
  const visible = once(async () => {
    const { succeeded, stdout, stderr } = await argocd('app', 'list', '--output=json');
    if (!succeeded) throw new UsageError(`argocd cannot list Applications: ${complaintIn(stderr)}`, LOG_IN);
    const listed = listAt(tryParseJson(stdout.toString()));
    const uids = new Set(listed.map((each) => textAt(each, 'metadata', 'uid')));
    if (applications.some(({ metadata }) => uids.has(metadata.uid))) return uids;
    throw new UsageError(
      "argocd is logged in to another Argo CD, or may not see this cluster's Applications.",
      `\`argocd context\` shows the login. ${LOG_IN}`,
    );
  });

  async function print(live: KubeObject, ...flags: string[]): Promise<AppManifests> {
    if (!(await visible()).has(live.metadata.uid))
      throw new NotRendered('your login to Argo CD does not show it');
    const { namespace = '', name } = live.metadata;
    const { succeeded, stdout, stderr } = await argocd('app', 'manifests', `${namespace}/${name}`, ...flags);
    if (!succeeded) throw new NotRendered(`argocd says: ${complaintIn(stderr)}`);
    const withheld = [...stderr.matchAll(WITHHELD_SECRET)].map(([, namespace, name = '']) => ({
      apiVersion: 'v1',
      kind: 'Secret',
      namespace,
      name,
    }));
    const manifests = (await manifestsFrom('argocd', stdout)).filter((each) => !isExcluded(live, each));
    return { manifests, withheld };
  }

  return {
    originsOf: (app) => Promise.resolve(originsOf(app)),

    commitsOf(app) {
      const status = (...names: string[]) => textAt(app, 'status', ...names) ?? [];
      // A commit that changes nothing of the app is never synced, only found to be in sync.
      return [
        status('operationState', 'syncResult', 'revision'),
        status('sync', 'status') === 'Synced' ? status('sync', 'revision') : [],
      ].flat();
    },

    async fromController(live) {
      const failure = listAt(live, 'status', 'conditions').find((each) =>
        /^(Comparison|InvalidSpec)Error$/.test(textAt(each, 'type') ?? ''),
      );
      if (failure)
        throw new NotRendered(`Argo CD cannot compare it: ${complaintIn(textAt(failure, 'message') ?? '')}`);
      if ((textAt(live, 'status', 'sync', 'status') ?? 'Unknown') === 'Unknown')
        throw new NotRendered('Argo CD has not compared it yet');
      return requireSome(live, await print(live));
    },

    async fromCheckout(live, next, checkout) {
      if (!jsonEqual(destinationOf(live), destinationOf(next)))
        throw new NotRendered('the checkout moves it to another cluster');
      const [source] = sourcesOf(next);
      const path = posix.join('.', textAt(source, 'path') ?? '.').replace(/\/$/, '');
      const files = await filesOf(source, path, checkout);
      return files.inCopy(async (root) => {
        for (const [name, text] of overridesFor(live, next, files, path))
          await writeFile(join(root, path, name), text);
        const printed = await print(live, `--local=${join(root, path)}`, `--local-repo-root=${root}`);
        return {
          ...requireSome(next, printed),
          mayVary: files.paths.some((each) => /(^|\/)Chart\.yaml$/.test(each)),
        };
      });
    },
  };
}

function originsOf(app: KubeObject): Origin[] {
  const sources = sourcesOf(app);
  const usesPlugin =
    textAt(app, 'status', 'sourceType') === 'Plugin' ||
    getField(sources[0], 'plugin') ||
    getIn(app, 'spec', 'sourceHydrator');
  const obstacle =
    sources.length > 1
      ? 'it has several sources, and argocd renders only one from a checkout. --argocd has its manifests as they are pushed'
      : usesPlugin
        ? "a plugin or the hydrator renders it, on Argo CD's server. --argocd has its manifests as they are pushed"
        : undefined;
  return sources
    .filter((source) => !textAt(source, 'chart'))
    .map((source) => {
      const [, type, revision = ''] =
        /^(?:refs\/(heads|tags)\/)?(.*)$/s.exec(textAt(source, 'targetRevision') || 'HEAD') ?? [];
      return {
        repository: repositoryOf(textAt(source, 'repoURL') ?? ''),
        revision,
        isBranch: type === undefined ? undefined : type === 'heads',
        obstacle,
      };
    });
}

async function filesOf(source: Json | undefined, path: string, checkout: Checkout): Promise<AppFiles> {
  const files = new AppFiles(checkout);
  await files.add(path);
  if (!files.has(path)) throw new NotRendered(`the checkout has no folder ${path}`);
  const named = [
    ...textsAt(source, 'helm', 'valueFiles'),
    ...listAt(source, 'helm', 'fileParameters').flatMap((each) => textAt(each, 'path') ?? []),
    ...textsAt(source, 'kustomize', 'components'),
  ];
  // A path that starts with / counts from the root. One with a glob or a variable may mean anything in the folder before that.
  for (const each of named)
    await files.add(each.replace(/^\/+|[^/]*[*?[$].*$/g, ''), each.startsWith('/') ? '.' : path);
  // Jsonnet may import any file.
  if (files.paths.some((each) => each.endsWith('.jsonnet'))) await files.add('.');

  const charts = new Set([posix.join(path, 'Chart.yaml')]);
  for (const chart of charts) {
    const [content] = files.has(chart) ? documentsIn(await files.read(chart)) : [];
    for (const dependency of listAt(content, 'dependencies')) {
      const folder = /^file:\/\/(.*)/.exec(textAt(dependency, 'repository') ?? '')?.[1];
      if (folder === undefined) continue;
      await files.add(folder, posix.dirname(chart));
      charts.add(posix.join(posix.dirname(chart), folder, 'Chart.yaml'));
    }
  }
  return files;
}

/** Argo CD's settings can exclude kinds, and an Application's conditions name the manifests that this affects. */
function isExcluded(app: KubeObject, { apiVersion, kind }: KubeObject): boolean {
  return listAt(app, 'status', 'conditions').some((condition) => {
    const [, group, excluded] = EXCLUDED.exec(textAt(condition, 'message') ?? '') ?? [];
    return group === groupOf(apiVersion) && excluded === kind;
  });
}

/** No manifests at all are more often a mistake than a wish, and Argo CD too refuses to sync them unasked. */
function requireSome(app: KubeObject, rendered: AppManifests): AppManifests {
  const isEmpty = rendered.manifests.length + (rendered.withheld?.length ?? 0) === 0;
  const isAllowed =
    listAt(app, 'status', 'resources').length === 0 ||
    getIn(app, 'spec', 'syncPolicy', 'automated', 'allowEmpty') === true;
  if (isEmpty && !isAllowed) throw new NotRendered('argocd prints no manifests for it');
  return rendered;
}
