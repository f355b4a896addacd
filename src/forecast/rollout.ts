import { getIn, jsonEqual } from '../model/json/value.js';
import { qualifiedKind, type KubeObject } from '../model/object/object.js';
import { customPodTemplates, isCustomWorkload } from './workload.js';

const ROLLING_TYPES = ['Deployment.apps', 'StatefulSet.apps', 'DaemonSet.apps'];

/** Whether the change makes the workload's controller replace pods. */
export function restartsPods(before: KubeObject, after: KubeObject): boolean {
  if (!ROLLING_TYPES.includes(qualifiedKind(before)) && !isCustomWorkload(before)) return false;
  const both = (...names: string[]) =>
    [getIn(before, 'spec', ...names), getIn(after, 'spec', ...names)] as const;
  if (both('replicas').every((replicas) => replicas === 0)) return false;
  if (isCustomWorkload(before)) return !jsonEqual(customPodTemplates(before), customPodTemplates(after));

  const [firstPod = 0, newFirstPod = 0] = both('ordinals', 'start');
  if (firstPod !== newFirstPod) return true;
  const [strategy, newStrategy] = both('updateStrategy', 'type');
  if (newStrategy === 'OnDelete') return false;
  const [partition = 0, newPartition = 0] = both('updateStrategy', 'rollingUpdate', 'partition');
  const hasNoPodAbovePartition = both('replicas').every(
    (replicas) => Number(replicas ?? 1) <= Number(newPartition),
  );
  if (hasNoPodAbovePartition) return false;
  if (!jsonEqual(...both('template'))) return true;

  // With the template as it was, pods are replaced only if an earlier rollout was being held back.
  const [paused, newPaused] = both('paused');
  const letsGo =
    strategy === 'OnDelete' ||
    Number(newPartition) < Number(partition) ||
    (paused === true && newPaused !== true);
  return letsGo && mayHaveOutdatedPods(before);
}

function mayHaveOutdatedPods(workload: KubeObject): boolean {
  const count = (name: string) => Number(getIn(workload, 'status', name) ?? 0);
  const pods = count('replicas') + count('currentNumberScheduled');
  const isCurrent = count('observedGeneration') === workload.metadata.generation;
  return pods > (isCurrent ? count('updatedReplicas') + count('updatedNumberScheduled') : 0);
}
