import { referencesOf, type Reference } from '../../forecast/index.js';
import { findType, isRequestError, listObjects } from '../../kube/index.js';
import { groupBy } from '../../model/group.js';
import { textAt } from '../../model/json/value.js';
import { getOrAdd } from '../../model/memo.js';
import {
  conditionOf,
  objectKey,
  qualifiedKind,
  refOf,
  type KubeObject,
  type ObjectRef,
} from '../../model/object/object.js';
import type { Session } from '../session.js';
import type { Results } from '../ui.js';

const WORKLOAD_TYPES = [
  ...[
    ['apps', 'Deployment'],
    ['apps', 'StatefulSet'],
    ['apps', 'DaemonSet'],
    ['apps', 'ReplicaSet'],
  ],
  ...[
    ['batch', 'CronJob'],
    ['batch', 'Job'],
    ['', 'Pod'],
    ['argoproj.io', 'Rollout'],
  ],
] as const;

const NEEDED_BY_PODS = [
  'ConfigMap',
  'Secret',
  'PersistentVolumeClaim',
  'Service',
  'ServiceAccount',
  'PriorityClass.scheduling.k8s.io',
  'RuntimeClass.node.k8s.io',
];

interface Workload {
  ref: ObjectRef;
  references: Reference[];
}

/** A deploy that has yet to happen. */
interface Deploying {
  /** Its workloads by `objectKey`, as they will be. */
  deployed: ReadonlyMap<string, Workload>;
  goes(ref: ObjectRef): boolean;
}

/** Finds the workloads that use an object. Given a deploy, it finds those that cannot do without it afterwards. */
export class Users {
  private readonly lists = new Map<string | undefined, Promise<Map<string, { ref: ObjectRef }[]>>>();

  constructor(
    private readonly session: Session,
    private readonly results: Pick<Results, 'addGap'>,
    /** One list of each type serves every namespace, which is cheaper for a run that covers them all. */
    private readonly listsEverywhere: boolean,
    private readonly deploy?: Deploying,
  ) {}

  /** Each as `Kind/name`, with its namespace if the object has none. */
  async of(live: KubeObject): Promise<string[]> {
    const { namespace, name } = live.metadata;
    if (!NEEDED_BY_PODS.includes(qualifiedKind(live))) return [];
    const where = this.listsEverywhere ? undefined : namespace;
    const byNeed = await getOrAdd(this.lists, where, () => this.needsIn(where));
    const users = (byNeed.get(`${live.kind}/${name}`) ?? [])
      .filter(({ ref }) => (namespace ?? ref.namespace) === ref.namespace)
      .map(({ ref }) => [ref.kind, ...(namespace ? [] : [ref.namespace]), ref.name].join('/'));
    return [...new Set(users)].sort();
  }

  private async needsIn(namespace: string | undefined) {
    const live = (
      await Promise.all(WORKLOAD_TYPES.map(([group, kind]) => this.list(group, kind, namespace)))
    ).flat();
    const others = live
      .filter(
        (each) =>
          !this.deploy?.deployed.has(objectKey(refOf(each))) && !followsItsOwner(each) && !hasFinished(each),
      )
      .map((each) => ({ ref: refOf(each), references: referencesOf(each) }));
    const staying = [...others, ...(this.deploy?.deployed.values() ?? [])].filter(
      ({ ref }) => (namespace ?? ref.namespace) === ref.namespace && !this.deploy?.goes(ref),
    );
    const needs = staying.flatMap(({ ref, references }) =>
      references.filter(({ isOptional }) => !isOptional || !this.deploy).map(({ id }) => ({ id, ref })),
    );
    return groupBy(needs, ({ id }) => id);
  }

  private async list(group: string, kind: string, namespace: string | undefined): Promise<KubeObject[]> {
    const type = findType(this.session.discovery, group, kind);
    try {
      return type ? await listObjects(this.session.cluster, type, { namespace }) : [];
    } catch (error) {
      if (!isRequestError(error)) throw error;
      this.results.addGap(
        kind,
        `${this.deploy ? 'whether one still needs what would be deleted' : 'which objects they use'} is not known: ${error.message}`,
      );
      return [];
    }
  }
}

/** A Pod or a ReplicaSet is replaced from its owner's template, so that template speaks for it. */
function followsItsOwner({ metadata }: KubeObject): boolean {
  const owner = metadata.ownerReferences?.find(({ controller }) => controller);
  return WORKLOAD_TYPES.some(([, kind]) => kind === owner?.kind);
}

function hasFinished(workload: KubeObject): boolean {
  const hasEnded = ['Complete', 'Failed'].some(
    (type) => textAt(conditionOf(workload, type), 'status') === 'True',
  );
  if (workload.kind === 'Job') return hasEnded;
  return (
    workload.kind === 'Pod' && ['Succeeded', 'Failed'].includes(textAt(workload, 'status', 'phase') ?? '')
  );
}
