import { referencesOf, type Reference } from '../../../forecast/index.js';
import { findType, isRequestError, listObjects } from '../../../kube/index.js';
import { groupBy } from '../../../model/group.js';
import { textAt } from '../../../model/json/value.js';
import { getOrAdd } from '../../../model/memo.js';
import {
  conditionOf,
  objectKey,
  qualifiedKind,
  refOf,
  type KubeObject,
  type ObjectRef,
} from '../../../model/object/object.js';
import type { Session } from '../../session.js';
import type { Results } from '../../ui.js';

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

/** Finds the workloads that still need an object once the deploy is over. */
export class Users {
  private readonly lists = new Map<string | undefined, Promise<Map<string, { ref: ObjectRef }[]>>>();

  /** `deployed` has the workloads of the deploy by `objectKey`, as they will be. */
  constructor(
    private readonly session: Session,
    private readonly results: Pick<Results, 'addGap'>,
    private readonly deployed: ReadonlyMap<string, Workload>,
    private readonly goes: (ref: ObjectRef) => boolean,
  ) {}

  /** Each as `Kind/name`, with its namespace if the object has none. */
  async of(live: KubeObject): Promise<string[]> {
    const { namespace, name } = live.metadata;
    if (!NEEDED_BY_PODS.includes(qualifiedKind(live))) return [];
    const byNeed = await getOrAdd(this.lists, namespace, () => this.needsIn(namespace));
    const users = (byNeed.get(`${live.kind}/${name}`) ?? []).map(({ ref }) =>
      [ref.kind, ...(namespace ? [] : [ref.namespace]), ref.name].join('/'),
    );
    return [...new Set(users)].sort();
  }

  private async needsIn(namespace: string | undefined) {
    const live = (
      await Promise.all(WORKLOAD_TYPES.map(([group, kind]) => this.list(group, kind, namespace)))
    ).flat();
    const others = live
      .filter(
        (each) => !this.deployed.has(objectKey(refOf(each))) && !followsItsOwner(each) && !hasFinished(each),
      )
      .map((each) => ({ ref: refOf(each), references: referencesOf(each) }));
    const staying = [...others, ...this.deployed.values()].filter(
      ({ ref }) => (namespace ?? ref.namespace) === ref.namespace && !this.goes(ref),
    );
    const needs = staying.flatMap(({ ref, references }) =>
      references.filter(({ isOptional }) => !isOptional).map(({ id }) => ({ id, ref })),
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
        `whether one still needs what would be deleted is not known: ${error.message}`,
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
