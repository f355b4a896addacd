import { isControlled, qualifiedKind, type KubeObject } from '../model/object/object.js';
import { matchesGlob } from '../model/text/glob.js';
import { creatorOf } from './creator.js';
import { catalogued, DELIBERATE_EDITOR } from './managers.js';
import type { Subject } from './subject.js';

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

/** kube-controller-manager makes an account for each of its controllers. They have no fields, and so no entry. */
const CONTROLLER_ACCOUNTS =
  /-(controller|garbage-collector|publisher|cleaner)$|^(bootstrap-signer|cloud-provider|horizontal-pod-autoscaler|persistent-volume-binder)$/;

/** Whether a controller made the object, or it came with the cluster. This needs only its metadata. */
export function isMadeByCluster(object: KubeObject): boolean {
  const { name, namespace, labels = {}, annotations = {}, managedFields = [] } = object.metadata;
  const kind = qualifiedKind(object);
  const writers = managedFields.filter(({ subresource }) => !subresource).map(({ manager = '' }) => manager);
  return (
    isControlled(object) ||
    MACHINE_KINDS.includes(kind) ||
    (writers.length > 0 && writers.every(isController)) ||
    (kind === 'ServiceAccount' && name === 'default') ||
    (kind === 'ServiceAccount' &&
      namespace === 'kube-system' &&
      writers.length === 0 &&
      CONTROLLER_ACCOUNTS.test(name)) ||
    isHelmRecord(object) ||
    labels['kubernetes.io/bootstrapping'] !== undefined ||
    labels['kube-aggregator.kubernetes.io/automanaged'] !== undefined ||
    annotations['apf.kubernetes.io/autoupdate-spec'] !== undefined
  );
}

/** A release's record is nobody's manifest, even where it was written under a deployer's name, as by Flux. */
export const isHelmRecord = ({ metadata }: KubeObject): boolean =>
  metadata.labels?.owner === 'helm' && metadata.name.startsWith('sh.helm.release.');

const isController = (manager: string) =>
  manager !== DELIBERATE_EDITOR && catalogued(manager)?.by === 'controller';

/** The same, by weaker signs too: its creator is a controller, whoever has edited it since, or a program has given it an owner. */
export function isGeneratedObject(object: KubeObject, configured: Subject['configuredManagers']): boolean {
  if (isMadeByCluster(object)) return true;
  const { managedFields = [], ownerReferences = [] } = object.metadata;
  const creator = creatorOf(object);
  if (creator === undefined) return ownerReferences.length > 0;
  if (isController(creator) || configured?.live?.some((glob) => matchesGlob(glob, creator))) return true;
  const writesStatus = managedFields.some(
    ({ manager, subresource }) => manager === creator && subresource === 'status',
  );
  return !catalogued(creator) && (writesStatus || ownerReferences.length > 0);
}
