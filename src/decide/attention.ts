import type { By } from '../compare/index.js';
import { isRestartStamp, riskOf } from '../guards/index.js';
import type { Path } from '../model/fieldset/path.js';
import type { Json } from '../model/json/value.js';
import { mayBeDefault } from '../model/object/default-values.js';
import { isWrittenByKubernetes } from '../model/object/kubernetes-marks.js';
import type { KubeObject, ObjectType } from '../model/object/object.js';
import type { Decision } from './decision.js';
import { isTakeable } from './roles.js';

/** Whether a difference is worth a person's time. `diff` and `scan` share this test. */
export function needsAttention(type: ObjectType, path: Path, by: By, value?: Json): boolean {
  if (by === 'controller' || by === 'kept') return false;
  if (isRestartStamp(path) || isWrittenByKubernetes(type, path)) return false;
  return by !== 'unknown' || riskOf(type, path, value) !== 'metadata';
}

/**
 * Whether the decision leaves only what the server filled in. Whoever creates an object, as a restore or an unknown
 * manager may, also owns its defaults.
 */
export function leavesCreatorsDefault(
  live: KubeObject,
  { reason, owner, path, isDeployers }: Decision,
): boolean {
  const mayBeCreator = reason === 'foreign' || (reason === 'hand-edit' && owner.by === 'restore');
  return mayBeCreator && !isDeployers && mayBeDefault(live, path);
}

/** Whether the decision leaves something that a person should look at. */
export function needsReview(live: KubeObject, decision: Decision): boolean {
  const { action, kind, reason, rule, path, owner } = decision;
  if (action !== 'leave' || kind !== 'value' || rule === 'opted-out') return false;
  if (reason === 'never-pruned') return !decision.bookkeeping;
  if (leavesCreatorsDefault(live, decision)) return false;
  if (reason === 'foreign') return needsAttention(live, path, owner.by);
  if (reason !== 'active-manager') return true;
  return decision.isDeployers && (isTakeable(owner) || decision.contested === true);
}
