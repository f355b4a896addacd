import { ownerOf, UNTRACKED, type Skip } from '../compare/index.js';
import { overlaps } from '../model/fieldset/set.js';
import {
  identityOf,
  isApplyOf,
  isLater,
  isUpdateOf,
  lastWrite,
  printEntries,
  type Identity,
} from '../model/ownership/entry.js';
import { removes, type Plan, type SubjectWithPolicy } from './decision.js';
import { onlyUnblocks, takesOrphans } from './presets.js';
import { isStale, roleOf } from './roles.js';
import { deletesNow } from './timing.js';

const NEEDS_MANIFEST: Skip = {
  reason: 'needs-source',
  hint: 'Its deployer keeps no manifest in the cluster. Pass the rendered manifests with --source.',
};

/** Why this run decides on none of the object's fields, if that is so. */
export function whySkipped(subject: SubjectWithPolicy): Skip | undefined {
  const { live, deployer, next, intent } = subject;
  if (deployer.skip) return deployer.skip;
  if (!live.metadata.managedFields?.length && !takesOrphans(intent)) return UNTRACKED;
  if (onlyUnblocks(intent)) return next ? deployer.clientSide : NEEDS_MANIFEST;
  return deletesNow(subject) ? deployer.unsafeToDelete : undefined;
}

/**
 * Reading commands use an inferred deployer freely. To write, the user must name it. A run that acts on inference
 * needs only its manifest, or an app or release of it that lists the object.
 */
export function needsConsent({ deployer, intent, basis }: SubjectWithPolicy): boolean {
  return deployer.inferred === true && !(intent.trustsInference && (basis === 'source' || deployer.listed));
}

/** The plan, left for review if it would write without that consent. */
export function awaitingConsent(plan: Plan, subject: SubjectWithPolicy): Plan {
  return plan.status === 'fixable' && needsConsent(subject)
    ? { ...plan, status: 'review', needsConsent: true }
    : plan;
}

/** Why the deployer's entry may be a poor guide to what it declares, as a hint. With a manifest it is not needed. */
export function whyNeedsSource(subject: SubjectWithPolicy, plan: Plan): string | undefined {
  if (subject.basis !== 'ownership') return undefined;
  if (subject.deployer.failing)
    return "Its app's last apply failed, so its manifests have probably changed. Pass the rendered manifests with --source.";
  const writer = deletesNow(subject) ? laterWriter(subject, plan) : undefined;
  return writer === undefined
    ? undefined
    : `${writer} wrote after its deployer, and may have overwritten what that declares. Pass the rendered manifests with --source, or let the deployer apply first.`;
}

/** A write that changes a value erases the deployer's claim on it. So what was written after its apply may be declared. */
function laterWriter(subject: SubjectWithPolicy, { decisions }: Plan): string | undefined {
  const { live, deployer, earlierClaims = [] } = subject;
  const entries = live.metadata.managedFields ?? [];
  const timeOf = (test: (entry: Identity, name: string | undefined) => boolean) =>
    lastWrite(entries.filter((entry) => test(identityOf(entry), deployer.manager)));
  // A deployer that has switched from client-side may never have changed a value since, and then has only that time.
  const applied = timeOf(isApplyOf) ?? timeOf(isUpdateOf);

  // A value that an earlier run protected has lost its writer's name and time, which that run's journal still has.
  const released = decisions.filter((each) => each.role === 'kept' && removes(each));
  const theirWriters = earlierClaims.filter(({ fields }) =>
    released.some(({ path }) => overlaps(fields, path)),
  );

  const suspect = [...entries, ...printEntries(theirWriters)].find((entry) => {
    const written = lastWrite([entry]);
    if (!isLater(written, applied) || isLater(deployer.inSyncAt, written)) return false;
    const owner = ownerOf(entry, subject);
    const role = roleOf(owner, subject, deployer.clientSide !== undefined);
    return isStale(role) || role === 'held' || deployer.rivalManagers.includes(owner.manager);
  });
  return suspect?.manager;
}
