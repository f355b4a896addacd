import { isApplier, type Owner, type StayingValue } from '../compare/index.js';
import { pathGuards, pathTestsOn, type Rule } from '../guards/index.js';
import type { Path } from '../model/fieldset/path.js';
import { leavesOf, setOf } from '../model/fieldset/set.js';
import { overrideAt } from '../policy/index.js';
import type { SubjectWithPolicy } from './decision.js';
import { isTakeable, roleOf, yieldsBlockers } from './roles.js';

/**
 * Whether the owner is entitled to a field that the deployer wants to change or drop. It is if it may still be writing
 * the object: a controller, or an unknown manager that the user has not called stale.
 */
export function isEntitled(owner: Owner, path: Path, subject: SubjectWithPolicy): boolean {
  const { live, deployer, policy, intent } = subject;
  if (isApplier(owner, deployer) || roleOf(owner, subject, false) !== 'active') return false;
  if (owner.evidence === 'inference' || yieldsBlockers(owner, policy)) return false;
  return !(intent.trustsInference && isTakeable(owner) && overrideAt(policy, live, path) === 'take');
}

export interface StuckOrHeld {
  /** Values that stay for no good reason, and that a handover may remove. */
  stuck: Path[];
  /** Values that stay for an entitled manager, or for a guard. */
  held: (StayingValue & { rule?: Rule })[];
}

/** Which of the dropped values that would outlast the apply are a fault. */
export function stuckOrHeld(dropped: readonly StayingValue[], subject: SubjectWithPolicy): StuckOrHeld {
  const { live, policy } = subject;
  const guardsAt = pathGuards(pathTestsOn(live));
  const sorted: StuckOrHeld = { stuck: [], held: [] };

  for (const { path, holders } of dropped) {
    const entitled = holders.filter((owner) => isEntitled(owner, path, subject));
    // People drop `replicas` to leave it to an autoscaler, and do not mean to scale down to one.
    const isScale =
      guardsAt(path).includes('replicas') &&
      !policy.unprotect.includes('replicas') &&
      overrideAt(policy, live, path) !== 'take';
    if (entitled.length > 0) sorted.held.push({ path, holders: entitled });
    else if (isScale) sorted.held.push({ path, holders, rule: 'replicas' });
    else sorted.stuck.push(path);
  }
  return { ...sorted, stuck: leavesOf(setOf(sorted.stuck)) };
}
