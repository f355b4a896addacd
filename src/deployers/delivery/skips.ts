import type { KubeObject } from '../../model/object/object.js';
import { isApplyOf, isLater, isUpdateOf, lastWrite } from '../../model/ownership/entry.js';
import { isBuiltIn } from '../../model/ownership/versions.js';
import { isStale, ownerOf, type Cast, type Skip } from '../../policy/index.js';
import type { Deployer } from '../deployer.js';
import { DEPLOYERS } from '../list.js';
import { isClientSideWrite } from './detect.js';
import type { DeliveryFacts } from './facts.js';

export const NEEDS_MANIFEST: Skip = {
  reason: 'needs-source',
  hint: 'Its deployer keeps no manifest in the cluster. Pass the rendered manifests with --source.',
};

/** Why there is no target to hand the object's fields to, if there is none. */
export function whyNoTarget(
  { entries, policy, detected }: DeliveryFacts,
  hasManifest: boolean,
): Skip | undefined {
  if (entries.length === 0 && !(policy.to && policy.orphans && hasManifest)) {
    return {
      reason: 'untracked',
      hint: 'It has no managedFields. To adopt it, run migrate with --to, --source and --orphans.',
    };
  }
  if (!policy.to) return detected.skip;
  if (hasManifest || entries.some((entry) => isApplyOf(entry, policy.to))) return undefined;
  return {
    reason: 'unmanaged',
    hint: `${policy.to} has not applied it yet. Pass a --source that holds its rendered manifest.`,
  };
}

/** No controller stands behind `--now` to put a mistake right, so when in doubt it does not delete. */
export function whyNotNow(facts: DeliveryFacts, last: KubeObject | undefined): Skip | undefined {
  const { live, entries, target, about, recorded } = facts;
  const handOver = 'Run migrate without --now.';
  if (!last && !entries.some((entry) => isApplyOf(entry, target))) {
    return {
      reason: 'unmanaged',
      hint: `Nothing tells what is running from it, since ${target ?? ''} has not applied it yet. ${handOver}`,
    };
  }
  if (last && last.apiVersion !== live.apiVersion && !isBuiltIn(live.apiVersion) && live.spec !== undefined) {
    return {
      reason: 'unchecked',
      hint: `It was deployed at ${last.apiVersion}, whose fields may differ from those of ${live.apiVersion}. Deploy it at that version first.`,
    };
  }
  const controller = live.metadata.ownerReferences?.find((owner) => owner.controller);
  if (controller)
    return {
      reason: 'controlled',
      hint: `${controller.kind} ${controller.name} controls it, and may want what its deployer lacks. ${handOver}`,
    };
  if (about?.unreadable)
    return {
      reason: 'unchecked',
      hint: `Its app's opt-outs could not be read. Get the right to read them. Or ${handOver.toLowerCase()}`,
    };
  return whyMoved(facts) ?? recorded?.contested;
}

/** A source or a record settles what is declared, but not by whom: another deployer may have taken over since the target applied. */
function whyMoved({
  live,
  entries,
  target,
  deployer,
  policy,
  rendered,
  recorded,
  about,
}: DeliveryFacts): Skip | undefined {
  if (!(rendered ?? recorded?.last) || policy.to) return undefined;
  const writesOf = (each: Deployer) =>
    lastWrite(entries.filter((entry) => isApplyOf(entry, each.manager) || isClientSideWrite(entry, each)));
  const successor = DEPLOYERS.find(
    (each) =>
      deployer &&
      !(each.usesRelease && deployer.usesRelease) &&
      isLater(writesOf(each), writesOf(deployer)) &&
      !isLater(about?.app?.inSyncAt, writesOf(each)) &&
      each.tracks?.(live, undefined),
  );
  if (!successor) return undefined;
  const hint = `${successor.manager} has written it since ${target ?? ''} did, and its marks are on it. Say which deploys it with --to.`;
  return { reason: 'ambiguous', hint };
}

/** Any write that changes a value strips the target's claim, so what was written after its apply may be in Git. */
export function mayBeOverwritten({ entries, target, policy, about }: DeliveryFacts, cast: Cast): boolean {
  // A deployer that has switched from client-side may never have changed a value since, and then has only that time.
  const applied =
    lastWrite(entries.filter((entry) => isApplyOf(entry, target))) ??
    lastWrite(entries.filter((entry) => isUpdateOf(entry, target)));
  const releasesKept = policy.unprotect.length + policy.take.length > 0;
  const suspects = entries.filter((entry) => {
    const { role } = ownerOf(entry, cast, policy.from);
    const isOtherDeployer =
      role === 'live' &&
      !cast.atWork.includes(entry.manager) &&
      DEPLOYERS.some((each) => isClientSideWrite(entry, each));
    return isStale(role) || role === 'held' || (role === 'kept' && releasesKept) || isOtherDeployer;
  });
  const written = lastWrite(suspects);
  return isLater(written, applied) && !isLater(about?.app?.inSyncAt, written);
}

const OPT_OUTS: NonNullable<Deployer['optOuts']> = [
  ['fieldmend.io/ignore', ['true']],
  ...DEPLOYERS.flatMap(({ optOuts = [] }) => optOuts),
];

/** Why nothing at all may be written to the object, if that is so. An opt-out may be only in Git. */
export function whyHandsOff(object: KubeObject, manifest: KubeObject | undefined): Skip | undefined {
  if (object.metadata.deletionTimestamp) {
    return { reason: 'terminating', hint: 'It is being deleted. If that hangs, look at its finalizers.' };
  }
  for (const { metadata } of manifest ? [object, manifest] : [object]) {
    for (const [key, values] of OPT_OUTS) {
      const marks = [metadata.labels?.[key], metadata.annotations?.[key]];
      const value = marks.find((mark) => mark !== undefined && values.includes(mark.toLowerCase()));
      if (value)
        return { reason: 'opted-out', hint: `It is marked ${key}: ${value}. Remove that to include it.` };
    }
  }
  return undefined;
}
