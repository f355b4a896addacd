import { parseFieldsV1, printFieldsV1 } from '../model/fieldset/fields-v1.js';
import { isItem } from '../model/fieldset/path.js';
import { resolves } from '../model/fieldset/resolve.js';
import {
  covers,
  difference,
  filter,
  has,
  intersection,
  setOf,
  union,
  type FieldSet,
} from '../model/fieldset/set.js';
import type { KubeObject } from '../model/object/object.js';
import { aliasOf } from '../model/ownership/aliases.js';
import {
  DELETER,
  isApplyOf,
  isUpdateOf,
  ownedFields,
  parseEntries,
  type Identity,
} from '../model/ownership/entry.js';
import { namesManager, SCALER, type Owner } from '../policy/index.js';
import { Classifier, isLive, type PlannerInput } from './classifier.js';
import { decide } from './decide.js';
import { moves, type Plan } from './plan.js';
import type { Blockers, Delivery, Subject } from './subject.js';

/** Whether `--unblock` may take a blocker from this owner. Guards and fieldmend-kept still have their say. */
export function yieldsBlockers(
  { role, manager, subresource, pinned }: Owner,
  from: readonly string[],
): boolean {
  if (role !== 'live') return true;
  if (pinned) return false;
  return (
    (manager === SCALER && subresource === 'scale') ||
    manager === DELETER ||
    from.some((glob) => namesManager(glob, manager))
  );
}

/** Whether the entry is the target's by the time that it applies. */
export function isApplier(entry: Identity, { target, absorbs }: Delivery): boolean {
  return isApplyOf(entry, target) || (absorbs === true && isUpdateOf(entry, target));
}

/** The paths that a handover of the blockers moves, a value's other name included. */
export function blockerFields(
  live: KubeObject,
  owned: FieldSet,
  { conflicts, removals, shape }: Blockers,
): FieldSet {
  const going = setOf(removals.flatMap((path) => [path, aliasOf(live, path) ?? path]));
  const stored = removals.filter((path) => resolves(live, path));
  return union(
    setOf([...conflicts, ...stored]),
    filter(union(owned, shape), (path) => covers(going, path)),
  );
}

/**
 * Decides on the blockers and nothing else. Every claim outside them counts as a live manager's, and what must go
 * counts as a leftover, so that the usual guards judge it. The plan is fixable only if all of them are taken.
 */
export function planUnblock(
  blank: Plan,
  { live, delivery }: Subject,
  input: PlannerInput,
  blockers: Blockers,
): Plan {
  const entries = parseEntries(live.metadata.managedFields);
  const moving = blockerFields(live, ownedFields(entries), blockers);
  const claims = input.claims.flatMap(({ owner, fieldsV1 }): [Owner, FieldSet][] => {
    const fields = parseFieldsV1(fieldsV1);
    if (owner.role === 'nobody') return [[owner, fields]];
    if (isApplier(owner, delivery)) return [[{ ...owner, role: 'target' }, difference(fields, moving)]];
    const role = !yieldsBlockers(owner, input.policy.from)
      ? 'live'
      : ['kept', 'edit'].includes(owner.role)
        ? owner.role
        : 'deployer';
    return [
      [{ ...owner, role }, intersection(fields, moving)],
      [{ ...owner, role: 'live' }, difference(fields, moving)],
    ];
  });
  const applied = ownedFields(entries.filter((entry) => isApplier(entry, delivery)));
  const others = ownedFields(entries.filter((entry) => !isApplier(entry, delivery)));
  const unowned = filter(
    difference(moving, others),
    (path) => resolves(live, path) && (!has(applied, path) || isItem(path.at(-1))),
  );
  const nobody: Owner = { manager: '', operation: '', apiVersion: input.apiVersion, role: 'nobody' };

  const classifier = new Classifier({
    ...input,
    claims: [...claims, [nobody, unowned] as const].map(([owner, fields]) => ({
      owner,
      fieldsV1: printFieldsV1(fields),
    })),
    policy: { ...input.policy, takeEdits: true, orphans: true },
    content: { ...input.content, last: undefined, basis: 'source' },
  });
  const decisions = decide(classifier).filter((each) => !isLive(each.owner) || has(moving, each.path));
  const isWhole = decisions.every((each) => !has(moving, each.path) || each.action === 'take');
  const plan: Plan = { ...blank, status: isWhole && decisions.some(moves) ? 'fixable' : 'review', decisions };
  if (entries.some((entry) => isApplyOf(entry, delivery.target))) return plan;

  // An Apply entry of a few fields would make all the rest look left over, so there is none, or one with all that is declared.
  if (blockers.removals.length === 0) return { ...plan, dropsClaims: true };
  const { next } = classifier.content;
  return { ...plan, alsoClaims: filter(blockers.shape, (path) => resolves(next, path)) };
}
