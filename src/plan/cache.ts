import { groupOf, isManagedByHelm, type KubeObject } from '../model/object/index.js';
import { belongsToCluster, sparedManagers, type Policy } from '../policy/index.js';
import type { Node } from './input.js';
import type { Decision, Facts } from './plan.js';

export interface Decided {
  tree: Node;
  decisions: Decision[];
}

const CAPACITY = 2000;
const byPolicy = new WeakMap<Policy, Map<string, Decided | undefined>>();

/**
 * Objects made from one chart or template have the same entries, and from metadata alone get the same
 * decisions. Those are remembered from their second appearance, so that unique objects cost no memory.
 */
export function decidedOnce(
  object: KubeObject,
  apiVersion: string,
  policy: Policy,
  facts: Facts,
  decide: () => Decided,
): Decided {
  const key = keyOf(object, apiVersion, policy, facts);
  if (key === undefined) return decide();
  const known = byPolicy.get(policy) ?? new Map<string, Decided | undefined>();
  const earlier = known.get(key);
  if (earlier) return earlier;
  const decided = decide();
  if (known.size >= CAPACITY) known.clear();
  byPolicy.set(policy, known.set(key, known.has(key) ? decided : undefined));
  return decided;
}

/** All that deciding reads of an object's metadata. Undefined where it may read more. */
function keyOf(object: KubeObject, apiVersion: string, policy: Policy, facts: Facts): string | undefined {
  const { versions, exemptions, ...others } = facts;
  const isPlain =
    Object.values(others).every((fact) => !fact) && !exemptions?.paths.length && !versions?.defined;
  if (!isPlain || policy.keep.length + policy.take.length > 0) return undefined;
  const { kind, metadata } = object;
  const entries = metadata.managedFields?.map((each) => [
    each.manager,
    each.operation,
    each.apiVersion,
    each.subresource,
    each.fieldsV1,
  ]);
  const traits = [belongsToCluster(metadata), isManagedByHelm(metadata), sparedManagers(object, exemptions)];
  return JSON.stringify([groupOf(object.apiVersion), kind, apiVersion, traits, entries]);
}
