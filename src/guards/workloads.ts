import type { Guard } from './guard.js';

export const replicasGuard = {
  name: 'replicas',
  holds: '`spec.replicas`',
  reason: 'the workload would be scaled to its default',
  byPath: [{ at: ({ spec }) => spec === 'replicas' }],
} as const satisfies Guard;

export const restartGuard = {
  name: 'restart',
  holds: 'The stamp of `kubectl rollout restart`',
  reason: 'removing the restart stamp restarts the pods',
  byPath: [
    { at: ({ names }) => names[0] === 'spec' && names.at(-1) === 'kubectl.kubernetes.io/restartedAt' },
  ],
} as const satisfies Guard;

export const pausedGuard = {
  name: 'paused',
  holds: '`spec.paused` and `spec.suspend`',
  reason: 'something suspended would start',
  byPath: [{ at: ({ spec }) => spec === 'suspend' || spec === 'paused' }],
} as const satisfies Guard;
