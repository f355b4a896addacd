import type { Difference, OwnedNode, Owner } from '../compare/index.js';
import type { Rule } from '../guards/index.js';
import { memoized } from '../model/fieldset/memo.js';
import { isItem, startsWith } from '../model/fieldset/path.js';
import { covers, EMPTY, overlaps } from '../model/fieldset/set.js';
import { isBookkeeping } from '../model/object/bookkeeping.js';
import { LAST_APPLIED_PATH } from '../model/object/last-applied.js';
import { nodesOf } from '../model/ownership/tree.js';
import { isDeclarable } from '../model/ownership/unowned.js';
import { frees, type Decision, type Outcome } from './decision.js';
import type { Grounds } from './grounds.js';
import { isTakeable } from './roles.js';
import { decideExtra, reasonToStay, type ExtraClaim, type ExtraValue } from './rules.js';
import { deletesNow } from './timing.js';

/**
 * Gathers the grounds for every claim on an extra leaf or list item, and on its parts, and puts them to the rules.
 *
 * @param editsBeside the hand edits that share fields with the deployer beside this value
 */
export function decideClaimsOnExtra(
  grounds: Grounds,
  difference: Difference,
  value: OwnedNode,
  editsBeside: readonly Owner[],
): Decision[] {
  const { subject, findings } = grounds;
  const { path } = value;
  const nodes = nodesOf(value);
  const flag = nodes.some((node) => grounds.flagAt(node) === 'keep') ? 'keep' : grounds.flagAt(value);
  const isIgnored = grounds.isIgnored(value);
  const isDefault = covers(findings.defaults ?? EMPTY, path);
  const pathRules = grounds.pathGuards(path);
  const forecastRules: Rule[] = [
    ...grounds.forecastGuards(path),
    ...(difference.unclear ? ['unclear' as const] : []),
  ];
  const bookkeeping = isBookkeeping(path, subject.live.metadata) || undefined;

  const isTakenAlone = (node: OwnedNode) =>
    node !== value && grounds.flagAt(node) === 'take' && !grounds.fixedGuard(node.path);

  /** fieldmend-kept records no guard, so these are the ones that would hold the value today. */
  function rulesForKept(): Rule[] {
    const isOthers = (owner: Owner) => ['active', 'hand-edit'].includes(grounds.roleOf(owner));
    const holdsOthers = nodes.slice(1).some((node) => node.owners.some(isOthers));
    return [...pathRules, ...grounds.ownerGuards(path, holdsOthers), ...forecastRules];
  }

  function isReleased(owner: Owner): boolean {
    if (grounds.roleOf(owner) !== 'kept') return findings.rejudge === true;
    if (subject.policy.unprotect.includes('kept') || overlaps(findings.released ?? EMPTY, path)) return true;
    return rulesForKept().some((rule) => grounds.isUnprotected(rule));
  }

  function claimOf(owner: Owner, node: OwnedNode): ExtraClaim {
    const claim = grounds.claimOf(owner, node, isTakenAlone(node) ? 'take' : flag, isIgnored);
    const hasConsent = grounds.hasConsent(owner) || claim.blocks;
    return Object.assign(claim, {
      hasConsent,
      isReleased: isReleased(owner),
      keptRule: claim.role === 'kept' ? rulesForKept()[0] : undefined,
      isInsideKeptItem:
        claim.role === 'hand-edit' &&
        value.owners.some((other) => grounds.isKeeper(other) && stays(other, value)),
      mayBeDefault: !hasConsent && editsBeside.includes(owner) && !isItem(path.at(-1)),
      isDefault,
      isLastApplied: startsWith(path, LAST_APPLIED_PATH),
      isEndangered: forecastRules.length > 0,
      isUnproven: overlaps(findings.unproven ?? EMPTY, path),
      isNeverPruned:
        subject.deployer.prunes === 'never' && !subject.deployer.clientSide && !deletesNow(subject),
    });
  }

  const stays = (owner: Owner, node: OwnedNode): boolean =>
    grounds.roleOf(owner) !== 'deployer' && reasonToStay(claimOf(owner, node)) !== undefined;
  const stayerOn = memoized(
    (node: OwnedNode) => grounds.ownersOf(node).find((owner) => stays(owner, node)) ?? null,
  );

  // A list item that only the deployer owns is its to delete. Its parts are not fieldmend's to remove, unless they block.
  const isUpForJudgement =
    grounds.blocks(path) || value.owners.some((owner) => grounds.roleOf(owner) !== 'deployer');
  const whole: ExtraValue = {
    flag,
    fixedRule: grounds.fixedGuard(path),
    stays: stayerOn(value) !== null || !isUpForJudgement,
    isBookkeeping: bookkeeping === true,
    pathRule: grounds.firstThatHolds(pathRules, value),
    otherRule: grounds.firstThatHolds(
      [...grounds.ownerGuards(path, nodes.some(stayerOn)), ...forecastRules],
      value,
    ),
    forecastRules,
    isDefault,
  };

  function outcomeOf(owner: Owner, node: OwnedNode): Outcome {
    const claim = claimOf(owner, node);
    return decideExtra(claim, {
      value: whole,
      staying: reasonToStay(claim),
      otherOwner: stayerOn(node)?.manager,
      isAlsoKept: node.owners.some((other) => grounds.roleOf(other) === 'kept'),
      isAtOtherVersion: grounds.isAtOtherVersion(owner, node.path),
      isTakenAlone: isTakenAlone(node),
      hasManifest: subject.next !== undefined,
    });
  }

  // A report lists what only strangers own. A known controller's field is nothing to decide on, unless it blocks.
  const isForeign =
    isDeclarable(path) &&
    !bookkeeping &&
    value.involved.every((owner) => grounds.isActive(owner)) &&
    value.owners.every(({ by }) => by !== 'controller');
  const isWorthDeciding = (owner: Owner, node: OwnedNode) =>
    grounds.isClaimant(owner) ||
    (grounds.isActive(owner) &&
      (isTakeable(owner) || owner.evidence === 'journal' || grounds.blocks(node.path)));

  const decisions: Decision[] = [];
  for (const node of nodes) {
    for (const owner of node.owners.filter((each) => isWorthDeciding(each, node))) {
      const outcome = outcomeOf(owner, node);
      const followsItem = decisions.some(
        (item) =>
          item.kind === 'value' &&
          item.owner === owner &&
          (item.action === outcome.action || (frees(item) && frees(outcome))) &&
          startsWith(node.path, item.path),
      );
      const isContainer = node.children !== undefined && !isItem(node.path.at(-1));
      const reason = isForeign && outcome.reason === 'active-manager' ? 'foreign' : outcome.reason;
      decisions.push({
        difference,
        path: node.path,
        owner,
        role: grounds.roleOf(owner),
        kind: isContainer ? 'container' : followsItem ? 'part' : 'value',
        isDeployers: false,
        bookkeeping,
        goesAnyway: grounds.goesAnyway(value) || undefined,
        ...outcome,
        reason,
      });
    }
  }
  return decisions;
}
