import { getField, getIn, listAt, textAt, type Json } from '../model/json/value.js';
import { conditionOf, qualifiedKind, type KubeObject } from '../model/object/object.js';
import { isBuiltIn } from '../model/ownership/versions.js';
import { realChanges, type Forecast } from './changes.js';
import { isCustomWorkload } from './workload.js';

/** `progressing` may still become healthy. */
export interface Health {
  state: 'healthy' | 'progressing' | 'failed';
  /** What is wrong, as a clause. */
  reason?: string;
}

const HEALTHY: Health = { state: 'healthy' };
const progressing = (reason: string): Health => ({ state: 'progressing', reason });
const broken = (reason: string): Health => ({ state: 'failed', reason });

/** An object's health, mostly by the rules of kstatus. Undefined if its status gives no evidence either way. */
export function healthOf(object: KubeObject): Health | undefined {
  const [stalled, reconciling] = [conditionOf(object, 'Stalled'), conditionOf(object, 'Reconciling')];
  const judge = JUDGES.get(qualifiedKind(object)) ?? (isCustomWorkload(object) ? customWorkload : readiness);
  const count = (name: string) => Number(getIn(object, 'status', name) ?? 0);

  let health = judge(object, count);
  if (isTrue(reconciling)) health = progressing('it is still reconciling');
  if (isTrue(stalled)) health = broken(`it is stalled (${reasonOf(stalled)})`);

  // A status that was written for an earlier generation says nothing about this one.
  const observed = observedGeneration(object);
  const isOutdated = observed !== undefined && observed !== object.metadata.generation;
  return health && isOutdated ? progressing('its controller has not seen the latest change') : health;
}

/** The generation that the status was written for, if the controller says. */
export function observedGeneration(object: KubeObject): number | undefined {
  const holders = [object.status, conditionOf(object, 'Ready'), conditionOf(object, 'Available')];
  // Argo Rollouts writes the number as a string, and its early versions wrote a hash.
  return holders.map((holder) => Number(getField(holder, 'observedGeneration'))).find(Number.isInteger);
}

/**
 * The health of an object that a write is about to delete values from. Undefined if no health check will follow:
 * the write deletes nothing, or the object is no workload and reports no health.
 */
export function healthBefore(live: KubeObject, forecast: Forecast): Health | undefined {
  if (!deletesValues(forecast)) return undefined;
  if (forecast.rollout && getIn(live, 'spec', 'paused') === true) return progressing('its rollout is paused');
  const unknown = isCustomWorkload(live) ? progressing('its status says nothing about its pods') : undefined;
  return healthOf(live) ?? unknown;
}

/** Whether a write deletes from a custom resource whose status could not show that this broke it. */
export function isUnwatchable(live: KubeObject, forecast: Forecast): boolean {
  return deletesValues(forecast) && !isBuiltIn(live.apiVersion) && !healthBefore(live, forecast);
}

const deletesValues = (forecast: Forecast) => forecast.now === true && realChanges(forecast).length > 0;

type Count = (name: string) => number;

const isTrue = (condition: Json | undefined) => textAt(condition, 'status') === 'True';
const reasonOf = (condition: Json | undefined) => textAt(condition, 'reason') ?? 'no reason given';
const replicasOf = (workload: KubeObject) => Number(getIn(workload, 'spec', 'replicas') ?? 1);

/** The first of the counts that falls short. */
function shortfall(count: Count, wanted: number, counts: Record<string, string>): Health | undefined {
  const [name, word] = Object.entries(counts).find(([each]) => count(each) < wanted) ?? [];
  return name === undefined ? undefined : progressing(`${count(name)} of ${wanted} pods are ${word ?? ''}`);
}

function deployment(object: KubeObject, count: Count): Health {
  const reason = textAt(conditionOf(object, 'Progressing'), 'reason');
  if (reason === 'ProgressDeadlineExceeded') return broken('its rollout has passed its deadline');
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

function pod(object: KubeObject): Health {
  const phase = textAt(object, 'status', 'phase');
  if (phase === 'Succeeded') return HEALTHY;
  if (phase === 'Failed') return broken('it has failed');
  return readiness(object) ?? progressing('it has not started');
}

function readiness(object: KubeObject): Health | undefined {
  const ready = conditionOf(object, 'Ready');
  if (ready === undefined) return undefined;
  return isTrue(ready) ? HEALTHY : progressing(`it is not Ready (${reasonOf(ready)})`);
}

const GOOD_PHASES = /^(Healthy|Running|Ready|Available|Succeeded|Completed)$/i;
const FAILED_PHASES = /^(Degraded|Failed|Error|Unhealthy)$/i;
const PASSING_PHASES = /^(Progressing|Paused|Pending|Updating|Upgrading|Initializing|Unknown)$/i;

/** A custom workload is healthy if one of its signs says so, and none says otherwise. */
function customWorkload(object: KubeObject, count: Count): Health | undefined {
  const phase = textAt(object, 'status', 'phase') ?? '';
  if (FAILED_PHASES.test(phase)) return broken(`its phase is ${phase}`);

  // Controllers disagree on whether a finished rollout is Progressing=True or False, so the reason decides.
  const progress = conditionOf(object, 'Progressing');
  const progressReason = textAt(progress, 'reason') ?? '';
  if (/DeadlineExceeded|Abort|Fail|Error/.test(progressReason))
    return broken(`its rollout has failed (${progressReason})`);
  if (PASSING_PHASES.test(phase)) return progressing(`its phase is ${phase}`);

  const signs = listAt(object, 'status', 'conditions').filter((condition) =>
    ['Available', 'Ready'].includes(textAt(condition, 'type') ?? ''),
  );
  const unmet = signs.find((sign) => !isTrue(sign));
  if (unmet) return progressing(`it is not ${textAt(unmet, 'type') ?? ''} (${reasonOf(unmet)})`);
  if (phase === 'Healthy') return HEALTHY;

  const isFinished = /^$|Available$|Complete/.test(progressReason);
  if (isTrue(progress) && !isFinished) return progressing(`its rollout is not complete (${progressReason})`);
  if (signs.length === 0 && !GOOD_PHASES.test(phase) && !(isTrue(progress) && progressReason))
    return undefined;

  const reported = Object.entries({ updatedReplicas: 'updated', readyReplicas: 'ready' }).filter(
    ([name]) => getIn(object, 'status', name) !== undefined,
  );
  const wanted = Number(getIn(object, 'spec', 'replicas') ?? 0);
  return shortfall(count, wanted, Object.fromEntries(reported)) ?? HEALTHY;
}

const JUDGES = new Map<string, (object: KubeObject, count: Count) => Health>([
  ['Deployment.apps', deployment],
  ['StatefulSet.apps', statefulSet],
  ['DaemonSet.apps', daemonSet],
  ['Pod', pod],
]);
