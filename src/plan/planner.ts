import type { FieldSet } from '../model/fieldset/index.js';
import type { KubeObject } from '../model/object/index.js';
import { buildTree, identityOf, isRemoved, parseEntries, type Identity } from '../model/ownership/index.js';
import {
  handsOff,
  isStale,
  maySuggestTaking,
  roleOf,
  targetOf,
  targetProblem,
  type Policy,
  type Skip,
} from '../policy/index.js';
import { decidedOnce } from './cache.js';
import { decide } from './decide.js';
import { Inquiry } from './input.js';
import { moves, type Decision, type Facts, type Owner, type Plan } from './plan.js';
import { applyRelabels, goalVersion, planRelabels, workingVersion } from './relabels.js';
import { suspectedOrphans } from './suspects.js';

const LEFT_ON_REQUEST: Skip = {
  reason: 'opted-out',
  hint: "The controller's settings say to leave its stale fields. Change those, or name fields with --take.",
};

/** Decides what to do with one object's managedFields. */
export function planObject(object: KubeObject, policy: Policy, facts: Facts = {}): Plan {
  const identities = (object.metadata.managedFields ?? []).map(identityOf);
  const target = targetOf(identities, policy);
  const ownerOf = (identity: Identity): Owner => {
    const { manager, operation, apiVersion, subresource } = identity;
    const role = roleOf(identity, object, target, policy.from);
    const takeable = role === 'live' && maySuggestTaking(identity, object);
    return { manager, operation, apiVersion, subresource, role, takeable: takeable || undefined };
  };
  const stale = identities.map(ownerOf).filter(({ role }) => isStale(role));
  const apiVersion =
    facts.whole || !facts.versions
      ? object.apiVersion
      : goalVersion(
          workingVersion(identities, target, facts.manifest, facts.versions),
          policy,
          facts.versions,
        );
  const staleManagers = [...new Set(stale.map(({ manager }) => manager))].sort();
  const conclude = (
    status: Plan['status'],
    { skip, relabels = [], decisions = [], suspects = [] }: Partial<Plan>,
  ): Plan => ({
    status,
    skip,
    target,
    apiVersion,
    staleManagers,
    relabels,
    decisions,
    suspects,
  });

  const { skip: appSkip } = facts.exemptions ?? {};
  const untouchable =
    handsOff(object, facts.manifest) ?? (appSkip?.reason === 'opted-out' ? appSkip : undefined);
  if (untouchable) return conclude('skipped', { skip: untouchable });

  const skip = targetProblem(object, identities, policy, facts.manifest !== undefined) ?? appSkip;
  const mayRelabel =
    policy.relabelVersions || identities.some((entry) => isRemoved(entry.apiVersion, facts.versions));
  if (skip && !mayRelabel) return conclude('skipped', { skip });

  const entries = () => parseEntries(object.metadata.managedFields);
  const relabels = mayRelabel ? planRelabels(object, entries(), apiVersion, policy, facts) : [];
  if (skip) return conclude(relabels.length > 0 ? 'fixable' : 'skipped', { skip, relabels });

  const { tree, decisions } = decidedOnce(object, apiVersion, policy, facts, () => {
    const claims = applyRelabels(entries(), relabels).map((entry): [Owner, FieldSet] => [
      ownerOf(entry),
      entry.fields,
    ]);
    if (facts.orphans)
      claims.push([{ manager: '', operation: '', apiVersion, role: 'nobody' }, facts.orphans]);
    const tree = buildTree(claims);
    return { tree, decisions: decide(new Inquiry(object, policy, facts, tree, apiVersion)) };
  });
  const suspects = suspectedOrphans(object, tree, facts.whole ?? false);
  const findings = { relabels, decisions, suspects };

  if (relabels.length > 0 || decisions.some(moves)) return conclude('fixable', findings);
  if (decisions.some(needsReview)) return conclude('review', findings);
  if (decisions.some(isOptedOutStale)) return conclude('skipped', { ...findings, skip: LEFT_ON_REQUEST });
  return conclude('clean', findings);
}

function needsReview({ action, kind, rule, owner }: Decision): boolean {
  if (action !== 'leave' || kind !== 'value' || rule === 'opted-out') return false;
  return owner.role !== 'live' || owner.takeable === true;
}

function isOptedOutStale({ rule, owner }: Decision): boolean {
  return rule === 'opted-out' && isStale(owner.role);
}
