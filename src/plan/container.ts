import { guardNamed } from '../guards/index.js';
import type { Owner } from '../policy/index.js';
import {
  isClaimant,
  isLive,
  isTarget,
  undeclaredClass,
  type Classifier,
  type OwnedNode,
} from './classifier.js';
import { moves, prunes, type Decision } from './plan.js';

/** Decides the claims on a map or list itself, which follow from what was decided `beneath` it. */
export function decideContainer(
  classifier: Classifier,
  node: OwnedNode,
  beneath: readonly Decision[],
): Decision[] {
  const claimants = node.owners.filter(isClaimant);
  if (claimants.length === 0) return [];
  const declared = classifier.declares(node);

  function yields(owner: Owner): boolean {
    if (!isClaimant(owner)) return false;
    const own = beneath.filter((decision) => decision.owner === owner);
    return own.length > 0
      ? own.every(moves)
      : (declared || classifier.yieldsAll(owner)) && !classifier.spares(owner);
  }

  function outcome(owner: Owner): Pick<Decision, 'action' | 'rule' | 'heldBy' | 'held'> {
    if (!yields(owner) && owner.role === 'held') return { action: 'keep', held: true };
    if (!yields(owner)) return { action: owner.role === 'kept' ? 'keep' : 'leave' };
    if (declared) return { action: 'take' };
    const stayer = node.owners.find((other) => !isTarget(other) && !yields(other));
    if (stayer) return { action: 'take', heldBy: stayer.manager };
    // What the target has in a held map may be only what an earlier run gave it to delete.
    if (owner.role !== 'held' && node.involved.some(isTarget) && !node.owners.some(isTarget))
      return { action: 'take' };
    const kept = beneath.filter((decision) => decision.action === 'keep');
    if (kept.length > 0) {
      const foreign = kept.some((decision) => decision.owner === owner && decision.rule === 'other-version');
      return foreign
        ? { action: 'keep', rule: 'other-version' }
        : { action: 'keep', held: kept.every(({ held }) => held) || undefined };
    }
    const holdsOthers = node.involved.some(isLive) || beneath.some((decision) => decision.action === 'leave');
    const rule = classifier.ownerGuards(node.path, holdsOthers, true).find(classifier.protects);
    return rule && classifier.override(node) !== 'take'
      ? { action: 'keep', rule, held: guardNamed(rule).passing }
      : { action: 'take' };
  }

  const isEmptied = !declared && node.involved.every(yields) && beneath.every(prunes);
  return claimants.map((owner) => ({
    path: node.path,
    owner,
    kind: 'container',
    class: declared ? 'shared' : undeclaredClass(owner),
    ...outcome(owner),
    ...(isEmptied && { emptied: true as const }),
  }));
}
