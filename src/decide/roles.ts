import { isScaleByHand, namesManager, type Owner } from '../compare/index.js';
import { DELETER, HOLDER } from '../model/ownership/entry.js';
import type { Policy } from '../policy/index.js';
import type { Intent, Role } from './presets.js';

interface Choices {
  policy: Policy;
  intent: Intent;
}

export function roleOf(owner: Owner, { policy, intent }: Choices, isClientSide: boolean): Role {
  const { by, evidence, manager } = owner;
  if (by === 'nobody') return 'nobody';
  if (by === 'kept') return manager === HOLDER ? 'held' : 'kept';
  // A client-side deployer never deletes what only its entries have, so they are treated as a former deployer's.
  if (by === 'deployer') return isClientSide ? 'former-deployer' : 'deployer';

  if (evidence === 'activity') return by === 'person' && intent.trustsInference ? 'hand-edit' : 'active';
  if (evidence === 'config' && by === 'controller') return 'active';
  if (evidence === 'journal') return intent.trustsInference ? 'former-deployer' : 'active';
  if (isNamedByFrom(owner, policy)) return 'former-deployer';
  if (evidence === 'inference' && !intent.trustsInference) return 'active';

  if (by === 'former-deployer') return 'former-deployer';
  return by === 'person' || by === 'restore' ? 'hand-edit' : 'active';
}

export function isStale(role: Role): boolean {
  return role === 'former-deployer' || role === 'hand-edit';
}

/** Whether it is reasonable to suggest `--from` for an active owner. It is not for a known controller. */
export function isTakeable({ by, evidence }: Owner): boolean {
  return by === 'unknown' || (evidence === 'inference' && by !== 'controller');
}

/** Whether an active owner gives up a field that blocks the deployer. The config file's word outranks `--from`. */
export function yieldsBlockers(owner: Owner, policy: Policy): boolean {
  if (owner.evidence === 'config') return false;
  return isScaleByHand(owner) || owner.manager === DELETER || isNamedByFrom(owner, policy);
}

function isNamedByFrom({ manager }: Owner, { from }: Policy): boolean {
  return from.some((glob) => namesManager(glob, manager));
}
