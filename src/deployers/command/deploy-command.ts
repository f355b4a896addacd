import { UsageError } from '../../errors.js';
import { sourceOf, type LoadedSource, type Source } from '../../input/index.js';
import {
  apiVersionOf,
  connect,
  discover,
  findType,
  isNamespaceMissing,
  type Cluster,
  type ConnectOptions,
  type Discovery,
} from '../../kube/index.js';
import { groupOf, refOf, type KubeObject, type ObjectRef } from '../../model/object/object.js';
import { someOf } from '../../model/text/words.js';
import { secondRender, twoRenders } from '../render/second-render.js';
import { agreeOnDestination, type Agreement, type Destination } from './cluster.js';
import { named, SUPPORTED_COMMANDS, type CommandLine } from './command-line.js';
import { helmCommand } from './helm.js';
import { kubectlCommand } from './kubectl.js';
import { programOf } from './program.js';
import type { Refusal, Rendering } from './rendering.js';
import { typedValuesIn, withoutAnyPart, type TypedValue } from './typed-values.js';

/** What a deploy command would send, to where, and how. */
export interface Deploy extends Omit<Rendering, 'manifests' | 'renderAgain' | 'warnings'> {
  /** For fieldmend's own requests. */
  destination: Destination;
  /** The name of the context that it comes to. */
  context: string;
  source: Source & Pick<LoadedSource, 'manifests'>;
  /** The program has printed all its manifests. */
  isWhole: boolean;
  /** A refusal stops the whole deploy before it writes anything. kubectl would go on with the other objects. */
  cannotStart: boolean;
  /** No report or journal may repeat the command, since these can be passwords. */
  typedValues: TypedValue[];
}

const STOPPED_EARLY = 'Helm stopped at what it refuses, so its other objects were not checked.';

/** Learns what `helm install`, `helm upgrade` or `kubectl apply` would deploy, by running it in a form that cannot write. */
export async function renderDeployCommand(
  words: string[],
  own: ConnectOptions & Destination,
): Promise<Deploy> {
  const program = programOf(words[0] ?? '');
  if (!program)
    throw new UsageError('The deploy command after -- must start with helm or kubectl.', SUPPORTED_COMMANDS);
  const command = program === 'helm' ? helmCommand(words) : await kubectlCommand(words);
  const typedValues = typedValuesIn(command.line.flags);
  const agreement = await agreeOnDestination(own, command.destination);

  // fieldmend makes first contact, so that a login can prompt and the kuberc's limit on credential plugins holds.
  const cluster = await connect({ ...own, ...agreement.own });
  try {
    const discovery = await discover(cluster);
    const isSameUser = hasSameUser(agreement, command.line);
    const rendering = await command.render(agreement, { cluster, discovery, isSameUser });
    const { manifests, renderAgain, warnings, ...found } = rendering;
    const { stated, unchecked } = found;
    requireTrueRefusals(rendering.refusals, discovery);
    const namespace = stated.release?.namespace ?? agreement.own.namespace ?? cluster.namespace;

    const source = await sourceOf(manifests ?? [], {
      flag: 'The deploy command',
      areAsSent: true,
      hasNoHooks: true,
    });
    // A chart that renders nothing is a deploy too: it deletes all that the release has.
    if (program === 'kubectl' && manifests?.length === 0 && rendering.refusals.length === 0)
      throw new UsageError('The deploy command deploys no objects.', 'Check its files, values and selector.');
    const stoppedEarly = !manifests && unchecked === undefined ? [STOPPED_EARLY] : [];
    const refusals = [
      ...rendering.refusals.map((refusal) => located(refusal, discovery, namespace)),
      ...(await inMissingNamespaces(cluster, discovery, source.manifests, rendering)),
    ];
    return {
      ...found,
      destination: { ...agreement.own, namespace },
      context: cluster.context,
      stated: { ...stated, byCommand: true, isAnotherUser: !isSameUser },
      source: {
        find: (live) => source.find(live),
        earlierCopies: source.earlierCopies,
        renderAgain: renderAgain && secondRender(() => renderAgain(true)),
        renderTwiceAsNew: renderAgain && twoRenders(() => renderAgain(false)),
        manifests: source.manifests,
        warnings: [...(source.warnings ?? []), ...warnings, ...stoppedEarly, ...aboutHooks(found.hooks)],
      },
      refusals,
      cannotStart: program === 'helm' && refusals.some(({ isLate, isForbidden }) => !isLate && !isForbidden),
      isWhole: manifests !== undefined,
      typedValues,
    };
  } catch (error) {
    throw error instanceof UsageError
      ? new UsageError(withoutAnyPart(error.message, typedValues), error.suggestion)
      : error;
  } finally {
    cluster.close();
  }
}

function aboutHooks(hooks: KubeObject[] = []): string[] {
  const named = someOf(hooks, 3, ({ kind, metadata }) => `${kind}/${metadata.name}`);
  return hooks.length > 0 ? [`Helm's hooks were not run: ${named}`] : [];
}

function hasSameUser({ own, command, env }: Agreement, { flags }: CommandLine): boolean {
  const logsIn =
    named(flags, ['token', 'kube-token', 'client-certificate']).length > 0 || Boolean(env.HELM_KUBETOKEN);
  return !logsIn && own.as === command.as && String(own.asGroups ?? '') === String(command.asGroups ?? '');
}

/** A program also misses a type when it cannot read that type's API group. */
function requireTrueRefusals(refusals: Refusal[], discovery: Discovery): void {
  for (const { apiVersion, kind, lacksType } of refusals) {
    const version = apiVersion.split('/').at(-1) ?? '';
    const isServed = findType(discovery, groupOf(apiVersion), kind)?.versions.includes(version);
    if (lacksType && (isServed || discovery.gaps.some(({ resource }) => resource === apiVersion))) {
      throw new UsageError(
        `The deploy command could not look up ${kind} in ${apiVersion}, although the cluster has that API.`,
        'See whether `kubectl api-resources` lists it, and try again.',
      );
    }
  }
}

/** A program's error may leave out an object's namespace, or its apiVersion. */
function located<Ref extends ObjectRef>(ref: Ref, discovery: Discovery, namespace: string): Ref {
  const type = ref.apiVersion
    ? findType(discovery, groupOf(ref.apiVersion), ref.kind)
    : discovery.types.find(({ kind }) => kind === ref.kind);
  return {
    ...ref,
    apiVersion: ref.apiVersion || (type ? apiVersionOf(type) : ''),
    namespace: type?.namespaced === false ? undefined : (ref.namespace ?? namespace),
  };
}

/** Neither program's dry run notices that a namespace is missing. */
async function inMissingNamespaces(
  cluster: Cluster,
  discovery: Discovery,
  manifests: KubeObject[],
  { stated: { release }, creates = [] }: Rendering,
): Promise<Refusal[]> {
  const refs = manifests.map((manifest) => located(refOf(manifest), discovery, cluster.namespace));
  // kubectl keeps the order of its files. Helm starts with Namespaces, but stores its record in its own before that.
  const comesInTime = ({ kind, name }: ObjectRef, index: number) =>
    kind === 'Namespace' &&
    name !== release?.namespace &&
    !refs.slice(0, index).some((earlier) => earlier.namespace === name);
  const created = [...creates, ...refs.filter(comesInTime).map(({ name }) => name)];
  const needed = new Set([release?.namespace, ...refs.map(({ namespace }) => namespace)]);
  const missing = new Set<string>();
  await Promise.all(
    [...needed].map(async (name) => {
      if (name !== undefined && !created.includes(name) && (await isNamespaceMissing(cluster, name)))
        missing.add(name);
    }),
  );

  const lacksHome = release !== undefined && missing.has(release.namespace);
  return refs.flatMap((ref) => {
    const namespace = lacksHome ? release.namespace : (ref.namespace ?? '');
    if (ref.kind === 'Namespace' && !release) missing.delete(ref.name);
    if (!missing.has(namespace)) return [];
    const hint = lacksHome ? 'Create it first, or add --create-namespace.' : 'Create it first.';
    return [{ ...ref, message: `the namespace ${namespace} does not exist`, hint, isLate: !lacksHome }];
  });
}
