import type { Difference, OwnedNode, Owner } from '../compare/index.js';
import type { Rule } from '../guards/index.js';
import { memoized } from '../model/memo.js';
import { isItem, startsWith } from '../model/fieldset/path.js';
import { covers, EMPTY, overlaps } from '../model/fieldset/set.js';
import { isBookkeeping } from '../model/object/bookkeeping.js';
import { LAST_APPLIED_PATH } from '../model/object/last-applied.js';
import { nodesOf } from '../model/ownership/tree.js';
import { isDeclarable } from '../model/ownership/unowned.js';
import { frees, type Decision, type Outcome } from './decision.js';
import type { FieldFacts } from './field-facts.js';
import { isTakeable } from './roles.js';
import { decideExtra, reasonToStay, type ExtraClaim, type ExtraValue } from './rules.js';
import { deletesNow } from './timing.js';

/**
 * Gathers the facts for every claim on an extra leaf or list item, and on its parts, and puts them to the rules.
 *
 * @param editsBeside the hand edits that share fields with the deployer beside this value
 */
export function decideClaimsOnExtra(
  facts: FieldFacts,
  difference: Difference,
  value: OwnedNode,
  editsBeside: readonly Owner[],
): Decision[] {
  const { subject, findings } = facts;
  const { path } = value;
  const nodes = nodesOf(value);
  const flag = nodes.some((node) => facts.flagAt(node) === 'keep') ? 'keep' : facts.flagAt(value);
  const isIgnored = facts.isIgnored(value);
  const isDefault = covers(findings.defaults ?? EMPTY, path);
  const pathRules = facts.pathGuards(path);
  const forecastRules: Rule[] = [
    ...facts.forecastGuards(path),
    ...(difference.unclear ? ['unclear' as const] : []),
  ];
  const bookkeeping = isBookkeeping(path, subject.live.metadata) || undefined;

  const isTakenAlone = (node: OwnedNode) =>
    node !== value && facts.flagAt(node) === 'take' && !facts.fixedGuard(node.path);

  /** fieldmend-kept records no guard, so these are the ones that would hold the value today. */
  function rulesForKept(): Rule[] {
    const isOthers = (owner: Owner) => ['active', 'hand-edit'].includes(facts.roleOf(owner));
    const holdsOthers = nodes.slice(1).some((node) => node.owners.some(isOthers));
    return [...pathRules, ...facts.ownerGuards(path, holdsOthers), ...forecastRules];
  }

  function isReleased(owner: Owner): boolean {
    if (facts.roleOf(owner) !== 'kept') return findings.rejudge === true;
    if (subject.policy.unprotect.includes('kept') || overlaps(findings.released ?? EMPTY, path)) return true;
    return rulesForKept().some((rule) => facts.isUnprotected(rule));
  }

  function claimOf(owner: Owner, node: OwnedNode): ExtraClaim {
    const claim = facts.claimOf(owner, node, isTakenAlone(node) ? 'take' : flag, isIgnored);
    const hasConsent = facts.hasConsent(owner) || claim.blocks;
    return Object.assign(claim, {
      hasConsent,
      isReleased: isReleased(owner),
      keptRule: claim.role === 'kept' ? rulesForKept()[0] : undefined,
      isInsideKeptItem:
        claim.role === 'hand-edit' &&
        value.owners.some((other) => facts.isKeeper(other) && stays(other, value)),
      mayBeDefault: !hasConsent && editsBeside.includes(owner) && !isItem(path.at(-1)),
      isDefault,
      isInAtomicMap: findings.inAtomicMaps?.some(([, key]) => startsWith(key, path)) === true,
      takesEdits: subject.intent.removeFrom.includes('hand-edit'),
      isLastApplied: startsWith(path, LAST_APPLIED_PATH),
      isEndangered: forecastRules.length > 0,
      isUnproven: overlaps(findings.unproven ?? EMPTY, path),
      isNeverPruned:
        subject.deployer.prunes === 'never' && !subject.deployer.clientSide && !deletesNow(subject),
    });
  }

  const stays = (owner: Owner, node: OwnedNode): boolean =>
    facts.roleOf(owner) !== 'deployer' && reasonToStay(claimOf(owner, node)) !== undefined;
  const stayingOwnerOf = memoized(
    (node: OwnedNode) => facts.ownersOf(node).find((owner) => stays(owner, node)) ?? null,
  );

  // A list item that only the deployer owns is its to delete. Its parts are not fieldmend's to remove, unless they block.
  const isUpForJudgement =
    facts.blocks(path) || value.owners.some((owner) => facts.roleOf(owner) !== 'deployer');
  const whole: ExtraValue = {
    flag,
    fixedRule: facts.fixedGuard(path),
    stays: stayingOwnerOf(value) !== null || !isUpForJudgement,
    isBookkeeping: bookkeeping === true,
    pathRule: facts.firstThatHolds(pathRules, value),
    otherRule: facts.firstThatHolds(
      [...facts.ownerGuards(path, nodes.some(stayingOwnerOf)), ...forecastRules],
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
      otherOwner: stayingOwnerOf(node)?.manager,
      isAlsoKept: node.owners.some((other) => facts.roleOf(other) === 'kept'),
      isAtOtherVersion: facts.isAtOtherVersion(owner, node.path),
      isTakenAlone: isTakenAlone(node),
      hasManifest: subject.next !== undefined,
    });
  }

  // A report lists what only strangers own. A known controller's field is nothing to decide on, unless it blocks.
  const isForeign =
    isDeclarable(path) &&
    !bookkeeping &&
    value.involved.every((owner) => facts.isActive(owner)) &&
    value.owners.every(({ by }) => by !== 'controller');
  const isWorthDeciding = (owner: Owner, node: OwnedNode) =>
    facts.isClaimant(owner) ||
    (facts.isActive(owner) && (isTakeable(owner) || owner.evidence === 'journal' || facts.blocks(node.path)));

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
        path: node.path,
        owner,
        role: facts.roleOf(owner),
        kind: isContainer ? 'container' : followsItem ? 'part' : 'value',
        isDeployers: false,
        bookkeeping,
        goesAnyway: facts.goesAnyway(value) || undefined,
        ...outcome,
        reason,
      });
    }
  }
  return decisions;
}
