import { isValue, type OwnedNode, type Owner } from '../compare/index.js';
import { moves, removes, type Decision } from './decision.js';
import type { FieldFacts } from './field-facts.js';
import { isTakeable } from './roles.js';
import { decideContainer } from './rules.js';

/**
 * Decides the claims on every map and list, from the innermost out.
 *
 * @param byValue the decisions on each leaf or list item. Those on an extra one cover all that is inside it.
 */
export function decideContainers(facts: FieldFacts, byValue: ReadonlyMap<OwnedNode, Decision[]>): Decision[] {
  const containers: Decision[] = [];

  /** Returns every decision at and beneath the node. */
  function visit(node: OwnedNode): Decision[] {
    const own = byValue.get(node) ?? [];
    if (own.some(({ isDeployers }) => !isDeployers) || !node.children) return own;
    if (node.involved.every((owner) => facts.roleOf(owner) === 'deployer')) return own;

    const beneath = [...node.children.values()].flatMap(visit);
    if (isValue(node) || !facts.isSelected(node.path)) return [...own, ...beneath];
    const decisions = decideClaimsOnContainer(facts, node, beneath);
    containers.push(...decisions);
    return [...beneath, ...decisions];
  }

  facts.comparison.tree.children?.forEach(visit);
  return containers;
}

function decideClaimsOnContainer(
  facts: FieldFacts,
  node: OwnedNode,
  beneath: readonly Decision[],
): Decision[] {
  const isDeployer = (owner: Owner) => facts.roleOf(owner) === 'deployer';
  if (node.owners.every(isDeployer)) return [];
  const isDeclared = facts.isDeployers(node);
  const flag = facts.flagAt(node);

  function yields(owner: Owner): boolean {
    if (isDeployer(owner)) return false;
    const own = beneath.filter((decision) => decision.owner === owner);
    if (own.length > 0) return own.every(moves);
    const claim = facts.claimOf(owner, node, flag, false);
    if (claim.isIgnored || (claim.role === 'active' && !claim.yieldsThisField)) return false;
    const isBlocker = claim.blocks && claim.role !== 'kept';
    return isDeclared || isBlocker || facts.hasConsent(owner);
  }

  const holdsOthers =
    node.involved.some((owner) => facts.isActive(owner) && !yields(owner)) ||
    beneath.some(({ action }) => action === 'leave');
  const guards = flag === 'take' ? [] : facts.ownerGuards(node.path, holdsOthers, true);
  const protectedInside = beneath.filter(({ action }) => action === 'protect');
  const isEmptied = !isDeclared && node.involved.every(yields) && beneath.every(removes);

  return node.owners
    .filter(
      (owner) => facts.isClaimant(owner) || yields(owner) || (!isDeployer(owner) && facts.blocks(node.path)),
    )
    .map((owner) => ({
      path: node.path,
      owner,
      role: facts.roleOf(owner),
      kind: 'container',
      isDeployers: isDeclared,
      emptied: isEmptied || undefined,
      ...decideContainer({
        role: facts.roleOf(owner),
        yields: yields(owner),
        isTakeableBlocker: facts.isActive(owner) && isTakeable(owner) && facts.blocks(node.path),
        isDeclared,
        otherOwner: node.owners.find((other) => !isDeployer(other) && !yields(other))?.manager,
        hasDeployersFields: node.involved.some(isDeployer) && !node.owners.some(isDeployer),
        protectedInside: protectedInside.map((each) => ({ ...each, isOwn: each.owner === owner })),
        rule: facts.firstThatHolds(guards, node),
      }),
    }));
}
