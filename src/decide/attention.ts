import {
  mayBeDefault,
  touchesIgnored,
  wasReplaced,
  type By,
  type ValueDifference,
} from '../compare/index.js';
import {
  guardNamed,
  GUARDS,
  isRestartStamp,
  pathGuards,
  pathTestsOn,
  riskOf,
  type Rule,
} from '../guards/index.js';
import { fieldName, fieldPath, startsWith, type Path } from '../model/fieldset/path.js';
import type { Json } from '../model/json/value.js';
import { isWrittenByKubernetes } from '../model/object/kubernetes-marks.js';
import type { KubeObject, ObjectType } from '../model/object/object.js';
import { HOLDER, KEEPER } from '../model/ownership/entry.js';
import { overrideAt } from '../policy/index.js';
import type { Decision, SubjectWithPolicy } from './decision.js';
import { isTakeable } from './roles.js';

/** Whether a difference is worth a person's time. `diff` and `scan` share this test. */
export function needsAttention(type: ObjectType, path: Path, by: By, value?: Json): boolean {
  if (by === 'controller' || by === 'kept') return false;
  if (isRestartStamp(path) || isWrittenByKubernetes(type, path) || isUpkeep(path)) return false;
  return by !== 'unknown' || riskOf(type, path, value) !== 'metadata';
}

/** Programs of every name keep finalizers and CA bundles up to date. */
export function isUpkeep(path: Path): boolean {
  return startsWith(path, fieldPath('metadata', 'finalizers')) || fieldName(path.at(-1)) === 'caBundle';
}

/**
 * Whether the decision leaves only what the server filled in. Whoever creates an object, as a restore or an unknown
 * manager may, also owns its defaults.
 */
export function leavesCreatorsDefault(
  live: KubeObject,
  { reason, owner, path, isDeployers }: Decision,
): boolean {
  const mayBeCreator = reason === 'foreign' || (reason === 'hand-edit' && owner.by === 'restore');
  return mayBeCreator && !isDeployers && mayBeDefault(live, path);
}

/** Whether the decision leaves something that a person should look at. */
export function needsReview(live: KubeObject, decision: Decision): boolean {
  const { action, kind, reason, rule, path, owner } = decision;
  if (action !== 'leave' || kind !== 'value' || rule === 'opted-out') return false;
  if (reason === 'never-pruned') return !decision.bookkeeping;
  if (leavesCreatorsDefault(live, decision)) return false;
  if (reason === 'foreign') return needsAttention(live, path, owner.by);
  if (reason !== 'active-manager') return true;
  return decision.isDeployers && (isTakeable(owner) || decision.contested === true);
}

/** A guard that holds a value. Where a passing cause holds it, only a forecast tells which guard that is. */
export interface Hold {
  rule?: Rule;
  held?: true;
}

/** What holds an extra value that an earlier run protected. Undefined if no guard does, as after `--keep` or an undo. */
function holdOn(
  live: KubeObject,
  { path, kind, owners, hasOtherDefault }: ValueDifference,
): Hold | undefined {
  const managers = kind === 'extra' ? owners.map(({ manager }) => manager) : [];
  if (!managers.includes(KEEPER)) return managers.includes(HOLDER) ? { held: true } : undefined;
  const [byPath] = pathGuards(pathTestsOn(live))(path);
  const rule = byPath ?? GUARDS.find((guard) => guard.recognises?.({ live, path, hasOtherDefault }))?.name;
  return rule && { rule };
}

const LIFECYCLE_LISTS = ['finalizers', 'ownerReferences'];

/** A guard must not hide what it holds. So that needs attention, unless it is the work of controllers or a restart stamp. */
export function heldNeedsAttention(live: KubeObject, path: Path): boolean {
  const isControllersWork =
    pathGuards(pathTestsOn(live))(path).some((rule) => guardNamed(rule).holdsControllersWork) ||
    LIFECYCLE_LISTS.includes(fieldName(path[1]) ?? '');
  return !isControllersWork && needsAttention(live, path, 'person');
}

/** A difference, and whether it is worth a person's time. `hold` is the guard that keeps it, unless the user accepts it. */
export interface JudgedDifference extends Omit<ValueDifference, 'kind'> {
  /** Only a whole object is `contested`. */
  kind: ValueDifference['kind'] | 'contested';
  attention: boolean;
  hold?: Hold;
  /** With `by: unknown`: the manager is in the way of the next apply, or the deployer has replaced it. */
  displaced?: true;
}

export function judgeDifference(subject: SubjectWithPolicy, difference: ValueDifference): JudgedDifference {
  const { live } = subject;
  const { path, nextApply, owner, dropped, volatile } = difference;
  const accepted = isAccepted(subject, difference);
  const by = accepted ? 'kept' : difference.by;
  const hold = by === 'kept' && !accepted ? holdOn(live, difference) : undefined;
  const isDrift = hold
    ? heldNeedsAttention(live, path)
    : needsAttention(live, path, by, difference.live ?? difference.wanted);
  const conflicts = nextApply === 'conflicts';
  const displaced =
    (by === 'unknown' && (conflicts || dropped === true || (owner && wasReplaced(owner, subject)))) ||
    undefined;
  // What stops the deploy matters whoever wrote it.
  return { ...difference, by, hold, displaced, attention: (isDrift && !volatile) || conflicts };
}

/** Whether a keep rule, or the deployer's own ignore rules, say that the field is meant to differ. */
function isAccepted(
  { live, policy, deployer }: SubjectWithPolicy,
  { path, kind, by, owners }: ValueDifference,
): boolean {
  if (by === 'controller') return false;
  // A rule about a part of a list item does not excuse the whole item, but it may be all that changed in a value.
  const isIgnored = deployer.ignoredPaths.some(
    (steps) => (steps.length <= path.length || kind === 'changed') && touchesIgnored(steps, path, live),
  );
  return (
    isIgnored ||
    owners.some(({ manager }) => deployer.ignoredManagers.includes(manager)) ||
    overrideAt(policy, live, path) === 'keep'
  );
}
