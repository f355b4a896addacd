import { fieldName, type Path } from '../model/fieldset/path.js';
import { ofType, type FieldNames, type Guard } from './guard.js';

export const replicasGuard = {
  name: 'replicas',
  holds: "`spec.replicas`, and a StatefulSet's `ordinals`",
  reason: 'the workload would be scaled to its default, or its pods renumbered',
  outranksDeploy: true,
  byPath: [
    { at: ({ spec }) => spec === 'replicas' },
    { on: ofType('StatefulSet.apps'), at: ({ spec }) => spec === 'ordinals' },
  ],
} as const satisfies Guard;

export const restartGuard = {
  name: 'restart',
  holds: 'The stamp of `kubectl rollout restart`',
  reason: 'removing the restart stamp restarts the pods',
  byPath: [{ at: ({ names }) => namesRestartStamp(names) }],
} as const satisfies Guard;

export function isRestartStamp(path: Path): boolean {
  return namesRestartStamp(path.map(fieldName));
}

function namesRestartStamp(names: FieldNames['names']): boolean {
  return names[0] === 'spec' && names.at(-1) === 'kubectl.kubernetes.io/restartedAt';
}

export const pausedGuard = {
  name: 'paused',
  holds: "`spec.paused`, `spec.suspend`, and a rolling update's `partition`",
  reason: 'something that was stopped on purpose would start',
  asksIntent: true,
  byPath: [
    { at: ({ spec }) => spec === 'suspend' || spec === 'paused' },
    {
      at: ({ names }) =>
        names[0] === 'spec' && names.at(-2) === 'rollingUpdate' && names.at(-1) === 'partition',
    },
  ],
} as const satisfies Guard;
