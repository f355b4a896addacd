import { isItem, startsWith } from '../model/fieldset/index.js';
import { isBookkeeping } from '../model/object/index.js';
import { nodesOf } from '../model/ownership/index.js';
import type { Rule } from '../policy/index.js';
import { isClaimant, isLive, isTarget, undeclaredClass, type Inquiry, type Node } from './input.js';
import type { Decision, Owner } from './plan.js';

type Verdict = Pick<Decision, 'action' | 'rule' | 'ifDefault' | 'explicit'>;

/**
 * Decides a leaf or list item that the target does not declare. An item goes whole or stays whole,
 * so there is one verdict for everything in it.
 *
 * @param accompanied the edits that share fields with the target beside this value
 */
export function decideUndeclared(inquiry: Inquiry, value: Node, accompanied: readonly Owner[]): Decision[] {
  const nodes = nodesOf(value);
  const override = nodes.some((node) => inquiry.override(node) === 'keep') ? 'keep' : inquiry.override(value);
  const ignored = inquiry.isIgnored(value);
  const pathRules = inquiry.pathGuards(value.path);
  const forecastRules = inquiry.forecastGuards(value.path);
  const bookkeeping = isBookkeeping(value.path, inquiry.object.metadata) || undefined;

  const isOptedOut = (owner: Owner) => ignored || inquiry.spares(owner);
  const mayBeDefaultOf = (owner: Owner) =>
    !inquiry.yieldsAll(owner) && accompanied.includes(owner) && !isItem(value.path.at(-1));
  const takenAlone = (node: Node) =>
    node !== value &&
    inquiry.override(node) === 'take' &&
    !inquiry.forecastGuards(node.path).includes('rejected');

  /** Whether the claim is up for a verdict, rather than staying where it is. */
  function yields(owner: Owner, node: Node): boolean {
    if (!isClaimant(owner)) return false;
    if (override === 'take' || takenAlone(node)) return true;
    if (isOptedOut(owner)) return false;
    if (owner.role === 'kept') return inquiry.isReleased(value.path) || !rulesThatApply().every(isProtected);
    if (override === 'keep') return true;
    // An edit inside a kept item is why that is kept, and must stay in sight for `--unprotect collateral`.
    if (owner.role === 'edit' && value.owners.some((other) => other.role === 'kept' && !yields(other, value)))
      return false;
    if (inquiry.yieldsAll(owner)) return true;
    if (owner.role === 'nobody') return forecastRules.includes('collateral');
    return mayBeDefaultOf(owner) && inquiry.isDefault(value.path);
  }

  const isProtected = (rule: Rule) => inquiry.protects(rule);
  const stayerOn = (node: Node) =>
    inquiry.ownersOf(node).find((owner) => !isTarget(owner) && !yields(owner, node));

  /** For a field kept by an earlier run, whose entry records no rule. */
  function rulesThatApply(): Rule[] {
    const holdsOthers = nodes
      .slice(1)
      .some((node) => node.owners.some((o) => isLive(o) || o.role === 'edit'));
    return [...pathRules, ...(holdsOthers ? (['collateral'] as const) : []), ...forecastRules];
  }

  function judge(): Verdict {
    if (override === 'keep') return { action: 'keep', explicit: true };
    if (forecastRules.includes('rejected')) return { action: 'keep', rule: 'rejected' };
    const isHeld = stayerOn(value) !== undefined || !value.owners.some(isClaimant);
    if (isHeld) return { action: 'keep', rule: 'collateral' };
    if (override === 'take') return { action: 'take', explicit: true };
    if (bookkeeping) return { action: 'take' };
    const pathRule = pathRules.find(isProtected);
    const rule =
      isProtected('collateral') && nodes.some(stayerOn) ? 'collateral' : forecastRules.find(isProtected);
    if (rule) return { action: 'keep', rule: pathRule ?? rule };
    if (!pathRule) return { action: 'take' };
    if (inquiry.isDefault(value.path)) return { action: 'take', ifDefault: true };
    return { action: 'keep', rule: pathRule, ifDefault: true };
  }

  const verdict = judge();

  function outcome(owner: Owner, node: Node): Partial<Decision> & Verdict {
    if (inquiry.isForeign(owner, node.path) && (owner.role === 'kept' || yields(owner, node))) {
      return { action: 'keep', rule: 'other-version' };
    }
    if (!yields(owner, node)) {
      if (owner.role === 'kept') return { action: 'keep', rule: rulesThatApply()[0] };
      if (isOptedOut(owner)) return { action: 'leave', rule: 'opted-out' };
      return mayBeDefaultOf(owner) ? { action: 'leave', ifDefault: true } : { action: 'leave' };
    }
    const stayer = stayerOn(node);
    if (stayer && override !== 'keep') return { action: 'take', heldBy: stayer.manager };
    if (takenAlone(node)) return { action: 'take', explicit: true };
    return override === undefined && mayBeDefaultOf(owner) ? { ...verdict, ifDefault: true } : verdict;
  }

  const decisions: Decision[] = [];
  for (const node of nodes) {
    for (const owner of node.owners) {
      if (!isClaimant(owner)) continue;
      const fate = outcome(owner, node);
      const followsItem = decisions.some(
        (item) =>
          item.kind === 'value' &&
          item.owner === owner &&
          item.action === fate.action &&
          startsWith(node.path, item.path),
      );
      const isContainer = node.children !== undefined && !isItem(node.path.at(-1));
      const kind = isContainer ? 'container' : followsItem ? 'part' : 'value';
      const { action, rule, heldBy, ifDefault, explicit } = fate;
      const name = undeclaredClass(owner);
      decisions.push({
        path: node.path,
        owner,
        kind,
        class: name,
        action,
        rule,
        heldBy,
        ifDefault,
        explicit,
        bookkeeping,
      });
    }
  }
  return decisions;
}
