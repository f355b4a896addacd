import { fieldSetByCreate, KUBECTL_NAMES, nextHas, type OwnedNode, type Owner } from '../compare/index.js';
import { startsWith, type Path } from '../model/fieldset/path.js';
import { memoized } from '../model/memo.js';
import { nodeAt } from '../model/ownership/tree.js';
import { decideContainers } from './containers.js';
import { moves, type Decision } from './decision.js';
import { decideClaimsOnExtra } from './extra.js';
import type { FieldFacts } from './field-facts.js';
import { decideDeclared } from './rules.js';

/** Decides every claim on the object's differences, and then those on the maps and lists around them. */
export function decide(facts: FieldFacts): Decision[] {
  const byValue = new Map(decideValues(facts));
  return keepingEvidence(facts, [...[...byValue.values()].flat(), ...decideContainers(facts, byValue)]);
}

export function movesAnyValue(facts: FieldFacts): boolean {
  for (const [, decisions] of decideValues(facts)) if (decisions.some(moves)) return true;
  return false;
}

function* decideValues(facts: FieldFacts): Iterable<[OwnedNode, Decision[]]> {
  const { differences, tree } = facts.comparison;
  const editsBeside = editsBesideFinder(facts);
  /** The latest value that was decided whole. The differences inside it follow it in the list. */
  let decidedWhole: Path | undefined;

  for (const difference of differences) {
    const { path, unclear } = difference;
    const node = nodeAt(tree, path);
    if (!node || !facts.isSelected(path) || (decidedWhole && startsWith(path, decidedWhole))) continue;
    if (!unclear && facts.isDeployers(node)) {
      yield [node, decideClaimsOnDeclared(facts, node)];
    } else {
      yield [node, decideClaimsOnExtra(facts, difference, node, editsBeside(node))];
      decidedWhole = path;
    }
  }
}

/** While a former deployer keeps leftovers, it also keeps the field which shows a later run that it created the object. */
function keepingEvidence({ subject }: FieldFacts, decisions: Decision[]): Decision[] {
  const mark = fieldSetByCreate(subject.live);
  const keepsLeftovers = (owner: Owner) =>
    owner.by === 'former-deployer' &&
    KUBECTL_NAMES.includes(owner.manager) &&
    decisions.some((each) => each.owner === owner && each.action === 'leave' && !each.isDeployers);
  return decisions.filter(({ path, owner }) => !(mark && startsWith(path, mark) && keepsLeftovers(owner)));
}

function decideClaimsOnDeclared(facts: FieldFacts, node: OwnedNode): Decision[] {
  const { basis, intent } = facts.subject;
  const isIgnored = !node.children && facts.isIgnored(node);
  const isContested =
    basis === 'release' &&
    nextHas(facts.subject, node.path) &&
    !facts.ownersOf(node).some((owner) => ['deployer', 'former-deployer'].includes(facts.roleOf(owner)));

  return node.owners
    .filter((owner) => facts.roleOf(owner) !== 'deployer')
    .map((owner) => ({
      path: node.path,
      owner,
      role: facts.roleOf(owner),
      kind: 'value',
      isDeployers: true,
      ...decideDeclared({
        isContested,
        takesEdits: intent.removeFrom.includes('hand-edit') || intent.trustsManifest,
        ...facts.claimOf(owner, node, facts.flagAt(node), isIgnored),
      }),
    }));
}

/** Tells, for a value, the hand edits that share fields with the deployer in the map around it. */
function editsBesideFinder(facts: FieldFacts): (value: OwnedNode) => readonly Owner[] {
  const parentOf = ({ path }: OwnedNode) =>
    path.length > 0 ? nodeAt(facts.comparison.tree, path.slice(0, -1)) : undefined;
  const childrenOf = (node: OwnedNode) => [...(node.children?.values() ?? [])];
  const isShared = (node: OwnedNode, edit: Owner) =>
    !node.children && node.owners.includes(edit) && facts.isDeployers(node);
  const holdsShared = (node: OwnedNode, edit: Owner): boolean =>
    isShared(node, edit) || childrenOf(node).some((child) => holdsShared(child, edit));

  const editsIn = memoized((map: OwnedNode | undefined): readonly Owner[] => {
    if (!map) return [];
    return map.involved.filter((edit) => {
      if (facts.roleOf(edit) !== 'hand-edit') return false;
      // An edit that made the map also owns the defaults in it, at any depth.
      if (map.owners.includes(edit)) return editsIn(parentOf(map)).includes(edit) || holdsShared(map, edit);
      return childrenOf(map).some((child) => isShared(child, edit));
    });
  });
  return (value) => editsIn(parentOf(value));
}
