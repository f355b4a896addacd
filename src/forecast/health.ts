import { textAt } from '../model/json/lenient.js';
import { getField, getIn, type Json } from '../model/json/value.js';
import { conditionOf, qualifiedKind, type KubeObject } from '../model/object/object.js';
import type { Forecast } from './changes.js';

/** `progressing` may still become healthy. */
export interface Health {
  state: 'healthy' | 'progressing' | 'failed';
  /** What is amiss, as a clause. */
  reason?: string;
}

const HEALTHY: Health = { state: 'healthy' };
const progressing = (reason: string): Health => ({ state: 'progressing', reason });

/** An object's health, by the rules of kstatus. Undefined for one that does not report any. */
export function healthOf(object: KubeObject): Health | undefined {
  const judge = WORKLOADS.get(qualifiedKind(object));
  const [ready, stalled, reconciling] = ['Ready', 'Stalled', 'Reconciling'].map((type) =>
    conditionOf(object, type),
  );
  const observed = getIn(object, 'status', 'observedGeneration') ?? getField(ready, 'observedGeneration');
  if (!judge && [ready, stalled, reconciling, observed].every((sign) => sign === undefined)) return undefined;

  // Argo Rollouts writes the number as a string.
  if (observed !== undefined && Number(observed) !== object.metadata.generation)
    return progressing('its controller has not seen the latest change');
  if (isTrue(stalled))
    return { state: 'failed', reason: `it is stalled (${textAt(stalled, 'reason') ?? 'no reason given'})` };
  if (isTrue(reconciling)) return progressing('it is still reconciling');
  if (judge) return judge(object, (name) => Number(getIn(object, 'status', name) ?? 0));
  return ready === undefined || isTrue(ready)
    ? HEALTHY
    : progressing(`it is not Ready (${textAt(ready, 'reason') ?? 'no reason given'})`);
}

/** Whether the object's health would show what a change does to it. */
export function healthBefore(live: KubeObject, { rollout }: Forecast): Health | undefined {
  return rollout && getIn(live, 'spec', 'paused') === true
    ? progressing('its rollout is paused')
    : healthOf(live);
}

type Count = (name: string) => number;

const isTrue = (condition: Json | undefined) => textAt(condition, 'status') === 'True';
const replicasOf = (workload: KubeObject) => Number(getIn(workload, 'spec', 'replicas') ?? 1);

/** The first of the counts that falls short. */
function shortfall(count: Count, wanted: number, counts: Record<string, string>): Health | undefined {
  const [name, word] = Object.entries(counts).find(([each]) => count(each) < wanted) ?? [];
  return name === undefined ? undefined : progressing(`${count(name)} of ${wanted} pods are ${word ?? ''}`);
}

function deployment(object: KubeObject, count: Count): Health {
  const reason = textAt(conditionOf(object, 'Progressing'), 'reason');
  if (reason === 'ProgressDeadlineExceeded')
    return { state: 'failed', reason: 'its rollout has passed its deadline' };
  const wanted = replicasOf(object);
  const short = shortfall(count, wanted, {
    updatedReplicas: 'updated',
    readyReplicas: 'ready',
    availableReplicas: 'available',
  });
  if (short) return short;
  if (count('replicas') !== wanted) return progressing('its new pods have not replaced the old ones');
  // With no deadline the controller sets no such condition.
  const hasNoDeadline = getIn(object, 'spec', 'progressDeadlineSeconds') === 2 ** 31 - 1;
  const isDone =
    isTrue(conditionOf(object, 'Available')) && (reason === 'NewReplicaSetAvailable' || hasNoDeadline);
  return isDone ? HEALTHY : progressing('its rollout is not complete');
}

function statefulSet(object: KubeObject, count: Count): Health {
  if (textAt(object, 'spec', 'updateStrategy', 'type') === 'OnDelete') return HEALTHY;
  const wanted = replicasOf(object);
  const partition = Number(getIn(object, 'spec', 'updateStrategy', 'rollingUpdate', 'partition') ?? 0);
  const short = shortfall(count, wanted, { replicas: 'there', readyReplicas: 'ready' });
  if (short) return short;
  if (count('replicas') > wanted) return progressing('it is still scaling down');
  if (partition > 0) return shortfall(count, wanted - partition, { updatedReplicas: 'updated' }) ?? HEALTHY;
  const isCurrent =
    textAt(object, 'status', 'currentRevision') === textAt(object, 'status', 'updateRevision');
  return isCurrent ? HEALTHY : progressing(`${count('updatedReplicas')} of ${wanted} pods are updated`);
}

function daemonSet(object: KubeObject, count: Count): Health {
  if (getIn(object, 'status', 'observedGeneration') === undefined)
    return progressing('its controller has not seen it');
  const rolls = textAt(object, 'spec', 'updateStrategy', 'type') !== 'OnDelete';
  const counts = {
    currentNumberScheduled: 'scheduled',
    ...(rolls && { updatedNumberScheduled: 'updated' }),
    numberReady: 'ready',
    numberAvailable: 'available',
  };
  return shortfall(count, count('desiredNumberScheduled'), counts) ?? HEALTHY;
}

const WORKLOADS = new Map([
  ['Deployment.apps', deployment],
  ['StatefulSet.apps', statefulSet],
  ['DaemonSet.apps', daemonSet],
]);
