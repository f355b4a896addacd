import { isControlled, qualifiedKind, type KubeObject } from '../model/object/object.js';
import { catalogued, DELIBERATE_EDITOR } from './managers.js';

/** Kinds that only Kubernetes and its add-ons write, under names of all sorts. */
const MACHINE_KINDS = [
  'ComponentStatus',
  'Node',
  'CSINode.storage.k8s.io',
  'CSIStorageCapacity.storage.k8s.io',
  'IPAddress.networking.k8s.io',
  'Lease.coordination.k8s.io',
  'VolumeAttachment.storage.k8s.io',
];

/** Whether a controller made the object, or it came with the cluster. This needs only its metadata. */
export function isMadeByCluster(object: KubeObject): boolean {
  const { name, labels = {}, annotations = {}, managedFields = [] } = object.metadata;
  const kind = qualifiedKind(object);
  const writers = managedFields.filter(({ subresource }) => !subresource).map(({ manager = '' }) => manager);
  return (
    isControlled(object) ||
    MACHINE_KINDS.includes(kind) ||
    (writers.length > 0 && writers.every(isController)) ||
    (kind === 'ServiceAccount' && name === 'default') ||
    // Helm's own records.
    (labels.owner === 'helm' && name.startsWith('sh.helm.release.')) ||
    labels['kubernetes.io/bootstrapping'] !== undefined ||
    labels['kube-aggregator.kubernetes.io/automanaged'] !== undefined ||
    annotations['apf.kubernetes.io/autoupdate-spec'] !== undefined
  );
}

const isController = (manager: string) =>
  manager !== DELIBERATE_EDITOR && catalogued(manager)?.by === 'controller';
