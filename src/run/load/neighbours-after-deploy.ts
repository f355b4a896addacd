import pMap from 'p-map';
import { compareOwnership } from '../../compare/index.js';
import { isKeptByUpgrade, type ReleaseName } from '../../deployers/index.js';
import type { DryRuns } from '../../forecast/index.js';
import type { Source } from '../../input/index.js';
import { withoutPaths } from '../../model/fieldset/edit.js';
import { setOf } from '../../model/fieldset/set.js';
import { getOrAdd, weaklyMemoized } from '../../model/memo.js';
import { objectKey, qualifiedKind, refOf, stubOf, type KubeObject } from '../../model/object/object.js';
import type { Session } from '../session.js';
import { objectsOfRelease } from './declared-objects.js';
import { load } from './load.js';
import type { Instructions, LoadedSubject } from './subject.js';

type Lists = Map<string, Promise<KubeObject[]>>;

const listsOf = weaklyMemoized<Source, Lists>(() => new Map());

/**
 * For a run that trusts its manifests: lists a namespace's objects as they will be after the deploy. A guard only asks what they
 * use, so an object that changes is listed twice: as its manifest, and as what the deploy leaves of the live one.
 */
export function neighboursAfterDeploy(
  session: Session,
  { live, release }: LoadedSubject,
  instructions: Instructions,
): DryRuns['neighboursAfterDeploy'] {
  const { source, intent } = instructions;
  const { namespace } = live.metadata;
  if (!intent.trustsManifest || !source?.manifests || !source.find(live) || !namespace) return undefined;
  const deploy = { session, instructions, source, namespace, release };
  const lists = listsOf(source);
  return (type) => {
    const key = [session.cluster.context, namespace, type, release?.namespace, release?.name].join(' ');
    return getOrAdd(lists, key, () => listAfter(deploy, type));
  };
}

interface Deploy {
  session: Session;
  instructions: Instructions;
  source: Source;
  namespace: string;
  release?: ReleaseName;
}

async function listAfter(deploy: Deploy, type: string): Promise<KubeObject[]> {
  const { session, source, namespace } = deploy;
  const manifests = (source.manifests ?? []).filter(
    ({ metadata }) => (metadata.namespace ?? namespace) === namespace,
  );
  const dropped = await droppedFromRelease(deploy);

  const remains = await pMap(
    await session.neighbours.list(type, namespace),
    async (neighbour): Promise<KubeObject[]> => {
      const placed = { ...neighbour, metadata: { ...neighbour.metadata, namespace } };
      if (isReplacedWithWorkload(neighbour, manifests)) return [];
      const isDropped = dropped.has(objectKey(refOf(placed)));
      if (!isDropped && !source.find(placed)) return [neighbour];

      const subject = await load(session, session.typeOf(refOf(placed)), refOf(placed), deploy.instructions);
      if (!isDropped) return [withoutDroppedFields(subject)];
      return isKeptByUpgrade(subject.live) ? [neighbour] : [];
    },
    { concurrency: session.connection.concurrency },
  );
  return [...remains.flat(), ...manifests.filter((manifest) => qualifiedKind(manifest) === type)];
}

/** A pod is replaced from its workload's new template, which is among the manifests. */
function isReplacedWithWorkload({ kind, metadata }: KubeObject, manifests: KubeObject[]): boolean {
  const owner = kind === 'Pod' ? metadata.ownerReferences?.find(({ controller }) => controller) : undefined;
  if (!owner) return false;
  const [ownerKind, ownerName] =
    owner.kind === 'ReplicaSet'
      ? ['Deployment', owner.name.replace(/-[^-]+$/, '')]
      : [owner.kind, owner.name];
  return (
    ownerKind !== 'Job' &&
    manifests.some((each) => each.kind === ownerKind && each.metadata.name === ownerName)
  );
}

/** The keys of the objects that a Helm upgrade deletes. Manifests that cover less than half of the release show none. */
async function droppedFromRelease({ session, instructions, source, release }: Deploy): Promise<Set<string>> {
  const objects = release ? objectsOfRelease(release, await session.apps(), session.discovery) : [];
  const dropped = objects.filter(({ ref }) => !source.find(stubOf(ref)));
  const isWholeRelease = instructions.stated?.release !== undefined || dropped.length * 2 <= objects.length;
  return new Set(isWholeRelease ? dropped.map(({ ref }) => objectKey(ref)) : []);
}

/** What the manifest drops goes, unless a manager other than a present or former deployer holds it. */
function withoutDroppedFields(subject: LoadedSubject): KubeObject {
  const going = compareOwnership(subject).differences.filter(
    ({ dropped, owners }) =>
      dropped && owners.every(({ by }) => by === 'deployer' || by === 'former-deployer'),
  );
  return withoutPaths(subject.live, setOf(going.map(({ path }) => path)));
}
