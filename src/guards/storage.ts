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
  reason: 'it decides when or whether something is deleted',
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
  reason: 'it binds a volume to its claim',
  byPath: [
    { on: ofType('PersistentVolume'), at: ({ spec }) => spec === 'claimRef' },
    { at: ({ mark }) => mark.startsWith('pv.kubernetes.io/') },
  ],
} as const satisfies Guard;

export const secretDataGuard = {
  name: 'secret-data',
  holds: "A Secret's data",
  reason: 'it may exist nowhere else and cannot be restored',
  byPath: [{ on: isSecret, at: ({ names: [top] }) => top === 'data' || top === 'stringData' }],
} as const satisfies Guard;
