import { isItem } from '../model/fieldset/index.js';
import { decideContainer } from './container.js';
import { isClaimant, isLive, isTarget, type Inquiry, type Node } from './input.js';
import type { Decision, Owner } from './plan.js';
import { decideUndeclared } from './undeclared.js';

/** Decides every claim that is not simply the target's or a live manager's own. */
export function decide(inquiry: Inquiry): Decision[] {
  const decisions: Decision[] = [];

  function visit(node: Node, accompanied: readonly Owner[]): void {
    if (!needsDeciding(inquiry, node)) return;
    const isValue = !node.children || isItem(node.path.at(-1));
    if (isValue && !inquiry.declares(node)) {
      decisions.push(...decideUndeclared(inquiry, node, accompanied));
      return;
    }
    if (isValue)
      for (const owner of node.owners)
        if (!isTarget(owner)) decisions.push(decideDeclared(inquiry, node, owner));
    const start = decisions.length;
    visitChildren(node, accompanied);
    if (!isValue) decisions.push(...decideContainer(inquiry, node, decisions.slice(start)));
  }

  function visitChildren(node: Node, accompanied: readonly Owner[]): void {
    if (!node.children) return;
    const here = node.involved.filter(
      (owner) => owner.role === 'edit' && sharesBeside(inquiry, node, owner, accompanied),
    );
    for (const child of node.children.values()) visit(child, here);
  }

  visitChildren(inquiry.tree, []);
  return decisions;
}

function needsDeciding(inquiry: Inquiry, { involved }: Node): boolean {
  if (involved.some(isClaimant)) return true;
  return involved.some(isLive) && (involved.some(isTarget) || inquiry.facts.manifest !== undefined);
}

function decideDeclared(inquiry: Inquiry, node: Node, owner: Owner): Decision {
  const name = isLive(owner) ? 'blocked' : 'shared';
  const decision: Decision = {
    path: node.path,
    owner,
    kind: 'value',
    class: name,
    action: isLive(owner) ? 'leave' : 'take',
  };
  const optedOut = inquiry.spares(owner) || (!node.children && inquiry.isIgnored(node));
  return optedOut && inquiry.override(node) !== 'take'
    ? { ...decision, action: 'leave', rule: 'opted-out' }
    : decision;
}

/**
 * Whether the edit's defaults in this map lie beside fields that it shares with the target.
 * Left behind alone, they would make the map invalid once Git drops those fields.
 */
function sharesBeside(inquiry: Inquiry, map: Node, edit: Owner, accompanied: readonly Owner[]): boolean {
  const isShared = (node: Node) => !node.children && node.owners.includes(edit) && inquiry.declares(node);
  const children = (node: Node) => [...(node.children?.values() ?? [])];
  const holdsShared = (node: Node): boolean => isShared(node) || children(node).some(holdsShared);
  if (map.owners.includes(edit)) return accompanied.includes(edit) || holdsShared(map);
  return children(map).some(isShared);
}
