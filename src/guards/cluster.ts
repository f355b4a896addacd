import { isKubernetesMark } from '../model/object/kubernetes-marks.js';
import { qualifiedKind, type KubeObject } from '../model/object/object.js';
import { ofType, type Guard } from './guard.js';

export const statusGuard = {
  name: 'status',
  holds: '`status`',
  reason: 'it is the status that a controller wrote',
  holdsControllersWork: true,
  byPath: [{ at: ({ names }) => names[0] === 'status' }],
} as const satisfies Guard;

export const injectedGuard = {
  name: 'injected',
  holds: "Any `caBundle`, a ServiceAccount's `secrets`, and an aggregated ClusterRole's `rules`",
  reason: 'a controller injected it, and calls would fail until it did so again',
  holdsControllersWork: true,
  byPath: [
    { at: ({ names }) => names.includes('caBundle') },
    { on: ofType('ServiceAccount'), at: ({ names }) => names[0] === 'secrets' },
    { on: isAggregated, at: ({ names }) => names[0] === 'rules' },
  ],
} as const satisfies Guard;

export const controllerMarksGuard = {
  name: 'controller-marks',
  holds:
    "The labels and annotations that Kubernetes' own controllers write, such as a claim's `volume.kubernetes.io/` ones, whoever owns them now",
  reason: "one of Kubernetes' own controllers wrote it, and may still rely on it",
  holdsControllersWork: true,
  byPath: [
    { at: ({ names, mark }) => names[1] === 'annotations' && isKubernetesMark('annotations', mark) },
    // A Job's own labels are a default: the server copies them from its template, if it has none at all.
    {
      on: (object) => !ofType('Job.batch')(object),
      at: ({ names, mark }) => names[1] === 'labels' && isKubernetesMark('labels', mark),
    },
  ],
} as const satisfies Guard;

export const namespaceGuard = {
  name: 'namespace',
  holds: "A Namespace's labels and annotations",
  reason: 'policies such as Pod Security depend on it, and manifests often lack the labels of a namespace',
  asksIntent: true,
  byPath: [{ on: ofType('Namespace'), at: ({ mark }) => mark !== '' }],
} as const satisfies Guard;

export const systemGuard = {
  name: 'system',
  holds: "Everything in `kube-system`, and the add-on manager's objects",
  reason: 'the object comes with the cluster, and manifests usually only patch it',
  byPath: [{ on: belongsToCluster, at: () => true }],
} as const satisfies Guard;

function isAggregated(object: KubeObject): boolean {
  if (qualifiedKind(object) !== 'ClusterRole.rbac.authorization.k8s.io') return false;
  const { managedFields = [] } = object.metadata;
  return 'aggregationRule' in object || managedFields.some(({ fieldsV1 }) => fieldsV1?.['f:aggregationRule']);
}

function belongsToCluster({ metadata: { namespace, labels } }: KubeObject): boolean {
  return namespace === 'kube-system' || labels?.['addonmanager.kubernetes.io/mode'] !== undefined;
}
