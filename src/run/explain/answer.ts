import type { Wanted } from '../../compare/index.js';
import {
  frees,
  removes,
  valuePaths,
  withOverrides,
  type Decision,
  type Plan,
  type Role,
} from '../../decide/index.js';
import { realChanges } from '../../forecast/index.js';
import { UNPROTECTABLE_RULES } from '../../guards/index.js';
import { isItem, startsWith, type Path } from '../../model/fieldset/path.js';
import type { KubeObject } from '../../model/object/object.js';
import { holdersAt } from '../../model/ownership/aliases.js';
import { entryId, isApplyOf, parseEntries, type Identity } from '../../model/ownership/entry.js';
import { buildTree, nodeAt, type OwnerTree } from '../../model/ownership/tree.js';
import { isDeclarable } from '../../model/ownership/unowned.js';
import type { Policy } from '../../policy/index.js';
import { rewriteEntries, type CheckedPlan } from '../../repair/index.js';
import type { Answer, Deletion } from './explanation.js';
import type { Outline, Party } from './outline.js';

/** A plan, with its forecast where a server has checked it. */
export type Simulation = Pick<CheckedPlan, 'plan'> & Partial<CheckedPlan>;

/** The object in question, and what can be asked about it. */
export interface Questioned {
  object: KubeObject;
  tree: OwnerTree<Party>;
  wanted: Wanted;
  tryDeleting(path: Path): Promise<Deletion | undefined>;
  /** What `migrate` would do. `orphan` is a path that is known to have no owner. */
  simulate(policy: Policy, orphan?: Path): Promise<Simulation>;
  /** Whether a fresh install gets the value too. False where that cannot be known. */
  isDefault(path: Path): Promise<boolean>;
}

/** Each round adds flags for what is still in the way: an owner, then the guard behind it. */
const MAX_ROUNDS = 4;

/** Whether deleting a field from Git would remove it, and if not, which policy makes `migrate` put that right. */
export async function answerFor(subject: Questioned, asked: Outline, policy: Policy): Promise<Answer> {
  const path = asked.within ?? asked.path;
  const holders = holdersAt(subject.object, subject.tree, path);
  const blockers = holders.filter(({ role }) => role !== 'deployer');
  const declared =
    blockers.length < holders.length || (isDeclarable(path) && subject.wanted.of(path) === 'declared');
  if (holders.length === 0 && !isDeclarable(path)) return { path, declared, blockers, class: 'server' };

  const orphan = holders.length === 0 ? path : undefined;
  const first = await subject.simulate(policy, orphan);
  const { plan } = first;
  const bearing = decisionsOn(plan, path);
  if (plan.skip && (plan.decisions.length === 0 || plan.skip.reason === 'client-side'))
    return { path, declared, blockers, class: 'skipped' };
  const facts = {
    path,
    declared,
    blockers,
    deletion: declared && !orphan ? await subject.tryDeleting(path) : undefined,
  };
  if (declared && !orphan && blockers.length === 0) return { ...facts, class: 'owned' };
  if (orphan && !declared && (await subject.isDefault(path))) return { ...facts, class: 'default' };

  const held = bearing.find(({ action, rule }) => action === 'protect' || rule === 'opted-out');
  const name = orphan ? 'orphan' : classOf(facts.declared, blockers, held);
  return {
    ...facts,
    class: name,
    rule: held?.rule,
    ...(await findFix(subject, path, orphan, policy, first)),
  };
}

function classOf(declared: boolean, blockers: Party[], held: Decision | undefined): Answer['class'] {
  const has = (role: Role) => blockers.some((owner) => owner.role === role);
  if (declared) return has('active') ? 'blocked' : 'shared';
  if (blockers.every(({ role }) => role === 'active')) return 'foreign';
  if (held?.action === 'protect') return 'kept';
  return has('hand-edit') ? 'edit' : 'leftover';
}

/** Nothing here knows the rules: a policy is offered only once the planner shows that it frees the field. */
async function findFix(
  subject: Questioned,
  path: Path,
  orphan: Path | undefined,
  given: Policy,
  first: Simulation,
): Promise<Pick<Answer, 'fix' | 'obstacle'>> {
  const { object, tree } = subject;
  const isCollection = nodeAt(tree, path)?.children !== undefined && !isItem(path.at(-1));
  let [policy, simulation] = [given, first];

  for (let round = 0; round < MAX_ROUNDS; round++) {
    const { plan, forecast } = simulation;
    const bearing = decisionsOn(plan, path);
    const after = rewriteEntries(parseEntries(object.metadata.managedFields), plan, '');
    const holders = holdersAt(object, buildTree(after.map((entry) => [entry, entry.fields] as const)), path);
    const others = holders.filter((entry) => !isApplyOf(entry, plan.deployer));
    // An active manager's own values in a map are no fault, and nothing to take.
    const isContested = (entry: Identity) =>
      bearing.some(({ owner, isDeployers }) => isDeployers && owner.manager === entry.manager);
    const isActive = (entry: Identity) =>
      tree.involved.some((owner) => owner.role === 'active' && entryId(owner) === entryId(entry));
    const inTheWay = others.filter((entry) => !isCollection || !isActive(entry) || isContested(entry));

    if (inTheWay.length === 0 && holders.length > 0) {
      if (!bearing.some(frees)) return {};
      const remaining = others.map(({ manager }) => manager);
      const checked = forecast?.checked ?? 'local';
      return {
        fix: { policy, checked, changes: changesOf(simulation), rollout: forecast?.rollout, remaining },
      };
    }
    const obstacle = obstacleIn(bearing);
    const isInTheWay = ({ owner, role }: Decision) =>
      role !== 'active' || inTheWay.some((entry) => entryId(entry) === entryId(owner));
    const next = withOverrides(policy, bearing.filter(isInTheWay), () => path);
    if (obstacle !== undefined || !next) return { obstacle };
    policy = next;
    simulation = await subject.simulate(policy, orphan);
  }
  return {};
}

function obstacleIn(decisions: Decision[]): Answer['obstacle'] {
  if (decisions.some(({ reason }) => reason === 'keep-flag')) return 'keep';
  return decisions.map(({ rule }) => rule).find((rule) => rule && !UNPROTECTABLE_RULES.includes(rule));
}

function changesOf({ plan, forecast }: Simulation): Path[] {
  if (forecast) return realChanges(forecast).map(({ path }) => path);
  return valuePaths(plan, (each) => removes(each) && !each.bookkeeping);
}

function decisionsOn({ decisions }: Plan, path: Path): Decision[] {
  return decisions.filter((decision) => startsWith(decision.path, path));
}
