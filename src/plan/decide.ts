import { isItem } from '../model/fieldset/path.js';
import { resolvesEither } from '../model/ownership/aliases.js';
import type { Owner } from '../policy/index.js';
import { isClaimant, isLive, isTarget, type Classifier, type OwnedNode } from './classifier.js';
import { decideContainer } from './container.js';
import type { Decision } from './plan.js';
import { decideUndeclared } from './undeclared.js';

/** Decides every claim that is not simply the target's or a live manager's own. */
export function decide(classifier: Classifier): Decision[] {
  const decisions: Decision[] = [];

  function visit(node: OwnedNode, accompanied: readonly Owner[]): void {
    if (!needsDeciding(classifier, node)) return;
    const isValue = !node.children || isItem(node.path.at(-1));
    if (isValue && !classifier.declares(node)) {
      decisions.push(...decideUndeclared(classifier, node, accompanied));
      return;
    }
    if (isValue)
      for (const owner of node.owners)
        if (!isTarget(owner)) decisions.push(decideDeclared(classifier, node, owner));
    const start = decisions.length;
    visitChildren(node, accompanied);
    if (!isValue) decisions.push(...decideContainer(classifier, node, decisions.slice(start)));
  }

  function visitChildren(node: OwnedNode, accompanied: readonly Owner[]): void {
    if (!node.children) return;
    const here = node.involved.filter(
      (owner) => owner.role === 'edit' && sharesBeside(classifier, node, owner, accompanied),
    );
    for (const child of node.children.values()) visit(child, here);
  }

  visitChildren(classifier.tree, []);
  return decisions;
}

function needsDeciding(classifier: Classifier, { involved }: OwnedNode): boolean {
  if (involved.some(isClaimant)) return true;
  return involved.some(isLive) && (involved.some(isTarget) || classifier.content.next !== undefined);
}

function decideDeclared(classifier: Classifier, node: OwnedNode, owner: Owner): Decision {
  const name = isLive(owner) ? 'blocked' : 'shared';
  const decision: Decision = {
    path: node.path,
    owner,
    kind: 'value',
    class: name,
    action: isLive(owner) ? 'leave' : 'take',
  };
  const optedOut = classifier.spares(owner) || (!node.children && classifier.isIgnored(node));
  const isAsked = classifier.override(node) === 'take';
  if (optedOut && !isAsked) return { ...decision, action: 'leave', rule: 'opted-out' };
  if (!isContested(classifier, node)) return decision;
  // Handing such an edit over lets the next upgrade revert it, which is for a person to decide.
  const waits = owner.role === 'edit' && !classifier.yieldsAll(owner) && !isAsked;
  return waits || isLive(owner)
    ? { ...decision, class: 'blocked', action: 'leave', contested: true }
    : decision;
}

function isContested(classifier: Classifier, node: OwnedNode): boolean {
  const { basis, next } = classifier.content;
  if (basis !== 'release' || !next || !resolvesEither(next, node.path)) return false;
  return !classifier.ownersOf(node).some((owner) => isTarget(owner) || owner.role === 'deployer');
}

/**
 * Whether the edit's defaults in this map lie beside fields that it shares with the target.
 * Left behind alone, they would make the map invalid once Git drops those fields.
 */
function sharesBeside(
  classifier: Classifier,
  map: OwnedNode,
  edit: Owner,
  accompanied: readonly Owner[],
): boolean {
  const isShared = (node: OwnedNode) =>
    !node.children && node.owners.includes(edit) && classifier.declares(node);
  const children = (node: OwnedNode) => [...(node.children?.values() ?? [])];
  const holdsShared = (node: OwnedNode): boolean => isShared(node) || children(node).some(holdsShared);
  if (map.owners.includes(edit)) return accompanied.includes(edit) || holdsShared(map);
  return children(map).some(isShared);
}
