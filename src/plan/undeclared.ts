import { guardNamed, type Rule } from '../guards/index.js';
import { isItem, startsWith } from '../model/fieldset/path.js';
import { isBookkeeping } from '../model/object/bookkeeping.js';
import { nodesOf } from '../model/ownership/tree.js';
import type { Owner } from '../policy/index.js';
import {
  isClaimant,
  isLive,
  isTarget,
  undeclaredClass,
  type Classifier,
  type OwnedNode,
} from './classifier.js';
import type { Decision } from './plan.js';
import { judge, type Fate } from './precedence.js';

/**
 * Decides a leaf or list item that the target does not declare. An item goes whole or stays whole,
 * so there is one verdict for everything in it.
 *
 * @param accompanied the edits that share fields with the target beside this value
 */
export function decideUndeclared(
  classifier: Classifier,
  value: OwnedNode,
  accompanied: readonly Owner[],
): Decision[] {
  const nodes = nodesOf(value);
  const override = nodes.some((node) => classifier.override(node) === 'keep')
    ? 'keep'
    : classifier.override(value);
  const ignored = classifier.isIgnored(value);
  const pathRules = classifier.pathGuards(value.path);
  const forecastRules = classifier.forecastGuards(value.path);
  const bookkeeping = isBookkeeping(value.path, classifier.input.marks) || undefined;

  const isOptedOut = (owner: Owner) => ignored || classifier.spares(owner);
  const mayBeDefaultOf = (owner: Owner) =>
    !classifier.yieldsAll(owner) && accompanied.includes(owner) && !isItem(value.path.at(-1));
  const takenAlone = (node: OwnedNode) =>
    node !== value && classifier.override(node) === 'take' && !classifier.fixedGuard(node.path);

  /** Whether the claim is up for a verdict, rather than staying where it is. */
  function yields(owner: Owner, node: OwnedNode): boolean {
    if (!isClaimant(owner)) return false;
    if (override === 'take' || takenAlone(node)) return true;
    if (isOptedOut(owner)) return false;
    if (owner.role === 'held' && classifier.isKeeper(owner)) return override === 'keep';
    if (owner.role === 'kept')
      return classifier.isReleased(value.path) || !rulesThatApply().every(classifier.protects);
    if (override === 'keep') return true;
    // An edit inside a kept item is why that is kept, and must stay in sight for `--unprotect collateral`.
    if (
      owner.role === 'edit' &&
      value.owners.some((other) => classifier.isKeeper(other) && !yields(other, value))
    )
      return false;
    if (classifier.yieldsAll(owner)) return true;
    if (owner.role === 'nobody') return forecastRules.length > 0;
    return mayBeDefaultOf(owner) && classifier.isDefault(value.path);
  }

  const stayerOn = (node: OwnedNode) =>
    classifier.ownersOf(node).find((owner) => !isTarget(owner) && !yields(owner, node));

  /** For a field kept by an earlier run, whose entry records no rule. */
  function rulesThatApply(): Rule[] {
    const holdsOthers = nodes
      .slice(1)
      .some((node) => node.owners.some((o) => isLive(o) || o.role === 'edit'));
    return [...pathRules, ...classifier.ownerGuards(value.path, holdsOthers), ...forecastRules];
  }

  const fixedRule = classifier.fixedGuard(value.path);
  const verdict = judge({
    override,
    bookkeeping,
    fixedRule,
    stays: stayerOn(value) !== undefined || !value.owners.some(isClaimant),
    pathRule: pathRules.find(classifier.protects),
    otherRule: [...classifier.ownerGuards(value.path, nodes.some(stayerOn)), ...forecastRules].find(
      classifier.protects,
    ),
    isDefault: classifier.isDefault(value.path),
  });

  const isPassing =
    verdict.rule !== undefined && [verdict.rule, ...forecastRules].every((rule) => guardNamed(rule).passing);

  function outcome(owner: Owner, node: OwnedNode): Partial<Decision> & Fate {
    if (classifier.isForeign(owner, node.path) && (owner.role === 'kept' || yields(owner, node))) {
      return { action: 'keep', rule: 'other-version' };
    }
    if (!yields(owner, node)) {
      if (owner.role === 'kept') return { action: 'keep', rule: rulesThatApply()[0] };
      if (owner.role === 'held') return { action: 'keep', held: true };
      if (isOptedOut(owner)) return { action: 'leave', rule: 'opted-out' };
      return mayBeDefaultOf(owner) ? { action: 'leave', ifDefault: true } : { action: 'leave' };
    }
    const stayer = stayerOn(node);
    if (stayer && override !== 'keep') return { action: 'take', heldBy: stayer.manager };
    if (takenAlone(node)) return { action: 'take', explicit: true };
    // With no manifest to tell, Git most likely replaces this edit rather than lacks it.
    if (owner.role === 'edit' && fixedRule && verdict.rule === fixedRule && !classifier.content.next)
      return { action: 'leave', rule: fixedRule };
    // The next run takes what is held for a leftover, which an unowned value is only where --orphans has found it.
    const isBystander =
      owner.role === 'nobody' && (!classifier.yieldsAll(owner) || verdict.rule === 'collateral');
    const isForGood = isBystander || node.owners.some(({ role }) => role === 'kept');
    const fate = isPassing && !isForGood ? { ...verdict, held: true as const } : verdict;
    return override === undefined && mayBeDefaultOf(owner) ? { ...fate, ifDefault: true } : fate;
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
      const { action, rule, heldBy, ifDefault, explicit, held } = fate;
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
        held,
        bookkeeping,
      });
    }
  }
  return decisions;
}
