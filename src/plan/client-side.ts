import type { Change } from '../forecast/index.js';
import { changedDefaultGuard } from '../guards/index.js';
import { fieldName } from '../model/fieldset/path.js';
import { overlaps, setOf } from '../model/fieldset/set.js';
import { LAST_APPLIED, type KubeObject } from '../model/object/object.js';
import { isServerDefault } from '../model/object/server-defaults.js';
import { hasDeleterEntry, needsReview, prunes, type Decision, type Plan } from './plan.js';
import type { Subject } from './subject.js';

/**
 * Under a client-side deployer ownership stays as it is, and only what the deployer does not declare is of interest.
 * Without a server to ask, whatever lies at a path that the server defaults is passed over.
 */
export function planClientSide(plan: Plan, { live, policy, delivery }: Subject, hasServer: boolean): Plan {
  // No entry records what a guard kept here, so an old record stays while it is the guard's only evidence.
  const isEvidence = plan.decisions.some(({ rule }) => rule === changedDefaultGuard.name);
  const isNeededRecord = ({ path, owner }: Decision) =>
    fieldName(path.at(-1)) === LAST_APPLIED && (isEvidence || delivery.own?.includes(owner.manager) === true);
  const decisions = plan.decisions.filter(
    (each) =>
      each.class !== 'shared' &&
      each.class !== 'blocked' &&
      !isNeededRecord(each) &&
      (hasServer || !isServerDefault(live, each.path)),
  );
  if (!policy.now) return { ...plan, status: 'skipped', skip: delivery.clientSide, decisions };
  return { ...plan, status: clientSideStatus(live, decisions), decisions };
}

/** The plan less its defaults, once the server has shown which values really go. */
export function withoutDefaults(plan: Plan, live: KubeObject, changes: readonly Change[]): Plan {
  const changing = setOf(changes.map(({ path }) => path));
  const isDefault = (each: Decision) =>
    prunes(each) ? !overlaps(changing, each.path) : each.rule === changedDefaultGuard.name;
  const decisions = plan.decisions.filter((each) => !isDefault(each));
  return { ...plan, status: clientSideStatus(live, decisions), decisions };
}

function clientSideStatus(live: KubeObject, decisions: Decision[]): Plan['status'] {
  if (decisions.some((each) => each.kind === 'value' && prunes(each)) || hasDeleterEntry(live))
    return 'fixable';
  return decisions.some(needsReview) ? 'review' : 'clean';
}
