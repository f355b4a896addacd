import { isValue, type OwnedNode, type Owner } from '../compare/index.js';
import { moves, removes, type Decision } from './decision.js';
import type { Grounds } from './grounds.js';
import { isTakeable } from './roles.js';
import { decideContainer } from './rules.js';

/**
 * Decides the claims on every map and list, from the innermost out.
 *
 * @param byValue the decisions on each leaf or list item. Those on an extra one cover all that is inside it.
 */
export function decideContainers(grounds: Grounds, byValue: ReadonlyMap<OwnedNode, Decision[]>): Decision[] {
  const containers: Decision[] = [];

  /** Returns every decision at and beneath the node. */
  function visit(node: OwnedNode): Decision[] {
    const own = byValue.get(node) ?? [];
    if (own.some(({ isDeployers }) => !isDeployers) || !node.children) return own;
    if (node.involved.every((owner) => grounds.roleOf(owner) === 'deployer')) return own;

    const beneath = [...node.children.values()].flatMap(visit);
    if (isValue(node) || !grounds.isSelected(node.path)) return [...own, ...beneath];
    const decisions = decideClaimsOnContainer(grounds, node, beneath);
    containers.push(...decisions);
    return [...beneath, ...decisions];
  }

  grounds.comparison.tree.children?.forEach(visit);
  return containers;
}

function decideClaimsOnContainer(
  grounds: Grounds,
  node: OwnedNode,
  beneath: readonly Decision[],
): Decision[] {
  const isDeployer = (owner: Owner) => grounds.roleOf(owner) === 'deployer';
  if (node.owners.every(isDeployer)) return [];
  const isDeclared = grounds.isDeployers(node);
  const flag = grounds.flagAt(node);

  function yields(owner: Owner): boolean {
    if (isDeployer(owner)) return false;
    const own = beneath.filter((decision) => decision.owner === owner);
    if (own.length > 0) return own.every(moves);
    const claim = grounds.claimOf(owner, node, flag, false);
    if (claim.isIgnored || (claim.role === 'active' && !claim.yieldsThisField)) return false;
    const isBlocker = claim.blocks && claim.role !== 'kept';
    return isDeclared || isBlocker || grounds.hasConsent(owner);
  }

  const holdsOthers =
    node.involved.some((owner) => grounds.isActive(owner) && !yields(owner)) ||
    beneath.some(({ action }) => action === 'leave');
  const guards = flag === 'take' ? [] : grounds.ownerGuards(node.path, holdsOthers, true);
  const protectedInside = beneath.filter(({ action }) => action === 'protect');
  const isEmptied = !isDeclared && node.involved.every(yields) && beneath.every(removes);

  return node.owners
    .filter(
      (owner) =>
        grounds.isClaimant(owner) || yields(owner) || (!isDeployer(owner) && grounds.blocks(node.path)),
    )
    .map((owner) => ({
      path: node.path,
      owner,
      role: grounds.roleOf(owner),
      kind: 'container',
      isDeployers: isDeclared,
      emptied: isEmptied || undefined,
      ...decideContainer({
        role: grounds.roleOf(owner),
        yields: yields(owner),
        isTakeableBlocker: grounds.isActive(owner) && isTakeable(owner) && grounds.blocks(node.path),
        isDeclared,
        otherOwner: node.owners.find((other) => !isDeployer(other) && !yields(other))?.manager,
        hasDeployersFields: node.involved.some(isDeployer) && !node.owners.some(isDeployer),
        protectedInside: protectedInside.map((each) => ({ ...each, isOwn: each.owner === owner })),
        rule: grounds.firstThatHolds(guards, node),
      }),
    }));
}
