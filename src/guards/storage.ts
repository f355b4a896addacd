import { isSecret } from '../model/object/object.js';
import { ofType, type Guard } from './guard.js';

const DELETION_MARKS = [
  'helm.sh/resource-policy',
  'kustomize.toolkit.fluxcd.io/prune',
  'argocd.argoproj.io/sync-options',
];

export const lifecycleGuard = {
  name: 'lifecycle',
  holds:
    "Finalizers, owner references, a volume's reclaim policy, and the marks that stop a deployer from deleting an object",
  reason: 'without it, deleting the object could skip a cleanup or destroy data',
  byPath: [
    {
      at: ({ names: [top, second] }) =>
        top === 'metadata' && (second === 'finalizers' || second === 'ownerReferences'),
    },
    { at: ({ mark }) => DELETION_MARKS.includes(mark) },
    { on: ofType('Namespace'), at: ({ spec }) => spec === 'finalizers' },
    { on: ofType('PersistentVolume'), at: ({ spec }) => spec === 'persistentVolumeReclaimPolicy' },
  ],
} as const satisfies Guard;

export const volumeBindingGuard = {
  name: 'volume-binding',
  holds: "A volume's `claimRef`, and `pv.kubernetes.io/` annotations",
  reason: 'the volume would come loose from its claim',
  holdsControllersWork: true,
  byPath: [
    { on: ofType('PersistentVolume'), at: ({ spec }) => spec === 'claimRef' },
    { at: ({ mark }) => mark.startsWith('pv.kubernetes.io/') },
  ],
} as const satisfies Guard;

export const secretDataGuard = {
  name: 'secret-data',
  holds: "A Secret's data and annotations",
  reason: "it may exist nowhere else, and undo cannot restore a Secret's values",
  outranksDeploy: true,
  byPath: [
    { on: isSecret, at: ({ names: [top] }) => top === 'data' || top === 'stringData' },
    { on: isSecret, at: ({ names: [top, second] }) => top === 'metadata' && second === 'annotations' },
  ],
} as const satisfies Guard;
