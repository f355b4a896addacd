import { pathTestsOn } from '../guards/index.js';
import { printFieldsV1 } from '../model/fieldset/fields-v1.js';
import { bookkeepingMarks } from '../model/object/bookkeeping.js';
import { identityOf, parseEntries, printEntries } from '../model/ownership/entry.js';
import { isRemoved } from '../model/ownership/versions.js';
import { isStale, ownerOf, type Skip } from '../policy/index.js';
import { decidedOnce } from './cache.js';
import type { PlannerInput } from './classifier.js';
import { planClientSide } from './client-side.js';
import { hasDeleterEntry, moves, needsReview, type Decision, type Plan, type Relabel } from './plan.js';
import { applyRelabels, goalVersion, planRelabels, workingVersion } from './relabels.js';
import type { Findings, Subject } from './subject.js';
import { suspectedOrphans } from './suspects.js';
import { planUnblock } from './unblock.js';

const LEFT_ON_REQUEST: Skip = {
  reason: 'opted-out',
  hint: "The controller's settings say to leave its stale fields. Change those, or name fields with --take.",
};

/** Decides what to do with one object's managedFields. */
export function planObject(subject: Subject, findings?: Findings): Plan {
  const { live, whole, versions, policy, delivery, next } = subject;
  const { target, handsOff, skip } = delivery;
  const owners = (live.metadata.managedFields ?? []).map((raw) =>
    ownerOf(identityOf(raw), delivery, policy.from),
  );
  const apiVersion =
    whole || !versions
      ? live.apiVersion
      : goalVersion(workingVersion(owners, target, next, versions), policy, versions);
  const staleManagers = [
    ...new Set(
      owners
        .filter(({ role, manager }) => isStale(role) && !delivery.own?.includes(manager))
        .map(({ manager }) => manager),
    ),
  ].sort();
  const conclude = (
    status: Plan['status'],
    { skip, relabels = [], decisions = [], suspects = [] }: Partial<Plan>,
  ): Plan => ({ status, skip, target, apiVersion, staleManagers, relabels, decisions, suspects });
  if (handsOff) return conclude('skipped', { skip: handsOff });

  const mayRelabel =
    !policy.unblock &&
    (policy.relabelVersions || owners.some((owner) => isRemoved(owner.apiVersion, versions)));
  const relabels = mayRelabel ? planRelabels(subject, apiVersion) : [];
  if (skip) return conclude(relabels.length > 0 ? 'fixable' : 'skipped', { skip, relabels });

  const input = inputOf(subject, apiVersion, relabels, findings);
  if (findings?.blockers) return planUnblock(conclude('clean', {}), subject, input, findings.blockers);
  const { tree, decisions } = decidedOnce(input);
  if (delivery.clientSide) {
    const plan = planClientSide(conclude('clean', { decisions }), subject, findings !== undefined);
    return relabels.length > 0 ? conclude('fixable', { skip: delivery.clientSide, relabels }) : plan;
  }
  const found = { relabels, decisions, suspects: suspectedOrphans(live, tree, whole) };
  if (relabels.length > 0 || decisions.some(moves) || hasDeleterEntry(live))
    return conclude('fixable', found);
  if (decisions.some(needsReview)) return conclude('review', found);
  if (decisions.some(isOptedOutStale)) return conclude('skipped', { ...found, skip: LEFT_ON_REQUEST });
  return conclude('clean', found);
}

function inputOf(
  subject: Subject,
  apiVersion: string,
  relabels: Relabel[],
  findings?: Findings,
): PlannerInput {
  const { live, whole, policy, delivery, basis, last, next } = subject;
  const { managedFields = [] } = live.metadata;
  const entries =
    relabels.length > 0 ? printEntries(applyRelabels(parseEntries(managedFields), relabels)) : managedFields;
  const claims = entries.map((raw) => ({
    owner: ownerOf(identityOf(raw), delivery, policy.from),
    fieldsV1: raw.fieldsV1,
  }));
  if (findings?.orphans) {
    const owner = { manager: '', operation: '', apiVersion, role: 'nobody' } as const;
    claims.push({ owner, fieldsV1: printFieldsV1(findings.orphans) });
  }
  return {
    type: { apiVersion: live.apiVersion, kind: live.kind },
    apiVersion,
    claims,
    policy,
    pathTests: pathTestsOn(live),
    marks: bookkeepingMarks(live.metadata),
    exemptions: { managers: delivery.managers, paths: delivery.paths },
    content:
      whole || next || findings
        ? {
            ...findings,
            live: whole ? live : undefined,
            basis,
            last,
            next,
            clientSide: delivery.clientSide !== undefined,
          }
        : undefined,
  };
}

function isOptedOutStale({ rule, owner }: Decision): boolean {
  return rule === 'opted-out' && isStale(owner.role);
}
