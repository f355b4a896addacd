import { mkdir, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import pMap from 'p-map';
import { hidesValues } from '../../input/index.js';
import {
  apiVersionOf,
  findType,
  isRequestError,
  listObjects,
  orUndefined,
  readObject,
} from '../../kube/index.js';
import { stringifyJson } from '../../model/json/text.js';
import { getIn, isObject, listAt, textAt, textsAt, type Json } from '../../model/json/value.js';
import { getOrAdd, once } from '../../model/memo.js';
import { contextWords } from '../../model/object/names.js';
import { isSecret, refOf, stubOf, type KubeObject } from '../../model/object/object.js';
import { runProgram } from '../command/run-program.js';
import { AppFiles, documentsIn } from '../render/copy.js';
import {
  complaintIn,
  manifestsFrom,
  NotRendered,
  type AppRenderer,
  type Origin,
  type RenderSite,
} from '../render/renderer.js';
import { leftOutBy, originOf } from './source.js';

const SOURCES = 'source.toolkit.fluxcd.io';
/** `${name}`, or a form that changes the value, such as `${name:0:4}`. */
const VARIABLE = /\$\{#?(\w+)(?:[^{}]|\{[^{}]*\})*\}/g;
/** What Kustomize adds to the name of a Secret that it generates. */
const CONTENT_HASH = /-[bcdfghkmt2456789]{10}$/;

/** Renders Kustomizations with `flux build`. */
export function fluxRenderer(site: RenderSite): AppRenderer {
  const { cluster, discovery, destination, env } = site;
  const reads = new Map<string, Promise<KubeObject | undefined>>();

  function read(
    group: string,
    kind: string,
    namespace: string | undefined,
    name = '',
  ): Promise<KubeObject | undefined> {
    return getOrAdd(reads, [kind, namespace, name].join('/'), async () => {
      const type = findType(discovery, group, kind);
      try {
        return (
          type && (await readObject(cluster, type, { apiVersion: apiVersionOf(type), kind, namespace, name }))
        );
      } catch (error) {
        throw isRequestError(error) ? new NotRendered(`its ${kind} cannot be read: ${error.message}`) : error;
      }
    });
  }

  /** Undefined for a source of another kind, such as an OCI artifact. */
  async function repositoryAt(
    ref: Json | undefined,
    { metadata }: KubeObject,
  ): Promise<KubeObject | undefined> {
    if (textAt(ref, 'kind') !== 'GitRepository') return undefined;
    return read(
      SOURCES,
      'GitRepository',
      textAt(ref, 'namespace') || metadata.namespace,
      textAt(ref, 'name'),
    );
  }

  const generators = once(async () => {
    const type = findType(discovery, 'source.extensions.fluxcd.io', 'ArtifactGenerator');
    return (type && (await orUndefined(listObjects(cluster, type)))) ?? [];
  });

  async function originsOfArtifact(
    name: string | undefined,
    namespace: string | undefined,
  ): Promise<Origin[]> {
    const generator = (await generators()).find(
      (each) =>
        each.metadata.namespace === namespace &&
        listAt(each, 'spec', 'artifacts').some((artifact) => textAt(artifact, 'name') === name),
    );
    if (!generator) return [];
    const repositories = await Promise.all(
      listAt(generator, 'spec', 'sources').map((ref) => repositoryAt(ref, generator)),
    );
    const obstacle = `the ArtifactGenerator ${generator.metadata.name} puts its files together, which flux build cannot do`;
    return repositories.flatMap((each) => (each ? { ...originOf(each), obstacle } : []));
  }

  /** The live ConfigMaps and Secrets that it takes variables from. A checkout cannot add to them, or it could read any Secret. */
  async function variablesOf(live: KubeObject, next: KubeObject): Promise<KubeObject[]> {
    const [allowed = [], wanted = []] = [live, next].map((app) =>
      listAt(app, 'spec', 'postBuild', 'substituteFrom').map(
        (ref) => `${textAt(ref, 'kind') ?? ''}/${textAt(ref, 'name') ?? ''}`,
      ),
    );
    const added = wanted.find((each) => !allowed.includes(each));
    if (added)
      throw new NotRendered(
        `the checkout adds ${added} to its substituteFrom, which is followed only once that is deployed`,
      );
    const found = await Promise.all(
      wanted
        .map((each) => each.split('/'))
        .map(([kind = '', name]) => read('', kind, live.metadata.namespace, name)),
    );
    return found.filter((each) => each !== undefined);
  }

  /** Every text that the Secrets' values turn into. Flux itself works out the forms that change a value. */
  async function secretsIn(texts: string[], secrets: KubeObject[]): Promise<string[]> {
    const uses = texts.flatMap((text) => [...text.matchAll(VARIABLE)]);
    const values: string[] = [];
    for (const { data } of secrets) {
      const entries = Object.keys(isObject(data) ? data : {})
        .filter((name) => texts.some((text) => text.includes(`{${name}`) || text.includes(`{#${name}`)))
        .map(
          (name) =>
            [
              name,
              Buffer.from(textAt(data, name) ?? '', 'base64')
                .toString()
                .replaceAll('\n', ''),
            ] as const,
        );
      const variables = Object.fromEntries(entries);
      values.push(...Object.values(variables));
      const changing = uses.filter(
        ([use, name = '']) => name in variables && !/^\$\{(\w+(\}|:?[-=])|#)/.test(use),
      );
      for (const use of new Set(changing.map(([each]) => each))) {
        const { stdout } = await runProgram('flux', ['envsubst'], {
          env: { ...variables, PATH: env.PATH },
          input: use,
        });
        values.push(stdout.toString());
      }
    }
    // A value is put into YAML, so one with quotes or a structure comes out as its parts.
    return [...values, ...values.flatMap(documentsIn).flatMap(scalarsIn)]
      .map((each) => each.trim())
      .filter(Boolean);
  }

  return {
    hasNoHooks: true,

    async originsOf(app) {
      const ref = getIn(app, 'spec', 'sourceRef');
      if (textAt(ref, 'kind') === 'ExternalArtifact')
        return originsOfArtifact(textAt(ref, 'name'), textAt(ref, 'namespace') || app.metadata.namespace);
      const repository = await repositoryAt(ref, app);
      return repository ? [originOf(repository)] : [];
    },

    commitsOf(app) {
      const revision =
        textAt(app, 'status', 'lastAttemptedRevision') ?? textAt(app, 'status', 'lastAppliedRevision');
      return /[\da-f]{40,}$/.exec(revision ?? '') ?? [];
    },

    async fromCheckout(live, next, checkout) {
      if (getIn(next, 'spec', 'kubeConfig'))
        throw new NotRendered('the checkout moves it to another cluster');
      const repository = await repositoryAt(getIn(next, 'spec', 'sourceRef'), next);
      if (!repository) throw new NotRendered('its GitRepository does not exist');
      const path = posix.join('.', textAt(next, 'spec', 'path') ?? '.', '.');
      const files = new AppFiles(checkout, await leftOutBy(repository, checkout));
      await files.add(path);
      if (!files.has(path))
        throw new NotRendered(`the checkout has no folder ${path}, or Flux is set to ignore it`);
      for (const component of textsAt(next, 'spec', 'components')) await files.add(component, path);

      const variables = await variablesOf(live, next);
      const secrets = variables.filter(isSecret);
      const texts =
        secrets.length > 0 ? await pMap(files.paths, (each) => files.read(each), { concurrency: 8 }) : [];
      const hidden = await secretsIn([...texts, stringifyJson(next.spec)], secrets);
      site.hide(hidden);

      const manifests = await files.inCopy(async (root) => {
        const { namespace = '', name } = live.metadata;
        // No checkout has a .git of its own to clash with, and Flux builds nothing from a file of this type.
        const definition = join(root, '.git', 'kustomization.json');
        await mkdir(join(root, '.git'));
        await writeFile(definition, stringifyJson({ ...stubOf(refOf(live)), spec: next.spec }));
        const { context, as, asGroups = [] } = destination;
        const args = [
          ...[
            'build',
            'kustomization',
            name,
            `--namespace=${namespace}`,
            `--path=${join(root, path)}`,
            `--kustomization-file=${definition}`,
          ],
          ...contextWords(context),
          ...(as ? [`--as=${as}`] : []),
          ...asGroups.map((group) => `--as-group=${group}`),
        ];
        const { succeeded, stdout, stderr } = await runProgram('flux', args, { env });
        if (!succeeded) throw new NotRendered(`flux says: ${complaintIn(stderr, hidden)}`);
        return manifestsFrom('flux', stdout);
      });
      requireTrueNames(next, manifests);

      const link = files.paths.find((each) => checkout.links.has(each));
      const warnings = link
        ? [`flux build follows the symlink ${link}, but Flux leaves symlinks out of what it fetches.`]
        : [];
      return { manifests, inputs: [repository, ...variables], warnings };
    },
  };
}

function scalarsIn(value: Json): string[] {
  if (value === null) return [];
  return typeof value === 'object' ? Object.values(value).flatMap(scalarsIn) : [String(value)];
}

/** Flux decrypts a generator's files before Kustomize names the Secret after their content, and `flux build` does not. */
function requireTrueNames(app: KubeObject, manifests: KubeObject[]): void {
  const generated =
    getIn(app, 'spec', 'decryption') &&
    manifests.find((each) => CONTENT_HASH.test(each.metadata.name) && hidesValues(each));
  if (generated)
    throw new NotRendered('it generates a Secret from encrypted files, so flux build cannot know its name');
}
