import { UNTRACKED, Wholeness, type Skip } from '../../compare/index.js';
import { hasMark, refOf, type KubeObject } from '../../model/object/object.js';
import { isApplyOf, isLater, lastWrite } from '../../model/ownership/entry.js';
import { isBuiltIn } from '../../model/ownership/versions.js';
import { appTitle } from '../apps/app.js';
import type { Deployer } from '../deployer.js';
import { releaseNamedBy } from '../helm/recorded.js';
import { DEPLOYERS } from '../list.js';
import { isClientSideWrite } from './detect.js';
import type { DeliveryFacts } from './facts.js';

/** Why there is no deployer to hand the object's fields to, if there is none. */
export function whyNoDeployer(
  { entries, stated, detected, target }: DeliveryFacts,
  hasManifest: boolean,
): Skip | undefined {
  if (entries.length === 0 && !(target && hasManifest)) return UNTRACKED;
  if (target === undefined) return detected.skip;
  if (!stated.manager && detected.by !== 'listing') return undefined;
  if (hasManifest || entries.some((entry) => isApplyOf(entry, target))) return undefined;
  return {
    reason: 'unmanaged',
    hint: `${target} has not applied it yet. Pass a --source that holds its rendered manifest.`,
  };
}

/** No controller stands behind `--now` to put a mistake right, so when in doubt it does not delete. */
export function whyUnsafeToDelete(
  facts: DeliveryFacts,
  last: KubeObject | undefined,
  clientSide: Skip | undefined,
): Skip | undefined {
  const { live, entries, target, detected, rendered, about, recorded } = facts;
  const handOver = 'Run migrate without --now.';
  if (clientSide && !last) return clientSide;
  if (detected.by === 'listing' && about?.app && recorded?.basis === 'last-applied' && !rendered) {
    return {
      reason: 'needs-source',
      hint: `Its last-applied annotation is from before ${target ?? ''} took it on. Pass the rendered manifests with --source.`,
    };
  }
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

/** A source or a record settles what is declared, but not by whom: another deployer may have taken over since this one applied. */
function whyMoved(facts: DeliveryFacts): Skip | undefined {
  const { live, entries, target, deployer, stated, rendered, recorded, about } = facts;
  if (!(rendered ?? recorded?.last) || stated.manager) return undefined;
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

/** Why a deploy command only applies the object, and does not become its deployer. */
export function whyAppliesBeside(facts: DeliveryFacts, onlyPatches: boolean): Skip | undefined {
  const { live, stated, rendered, detected, target, deployer, apps } = facts;
  if (!stated.byCommand || !rendered) return undefined;
  const appliesBeside = (why: string): Skip => ({
    reason: 'unmanaged',
    hint: `${why}, so the command does not become its deployer.`,
  });

  const [app] = apps?.appsListing(live).filter((each) => !each.notApplied?.(live)) ?? [];
  if (app) return appliesBeside(`${appTitle(app)} lists it`);
  const release = releaseNamedBy(live);
  const isOthers = release?.name !== stated.release?.name || release?.namespace !== stated.release?.namespace;
  if (release && isOthers && apps?.releases.lists(release, refOf(live)))
    return appliesBeside(`The Helm release ${release.namespace}/${release.name} lists it`);

  const isDeployerAlready = deployer?.usesRelease === true || detected.deployer?.manager === target;
  const isPatch = onlyPatches || (!isDeployerAlready && !new Wholeness(live).isWholeManifest(rendered));
  return isPatch ? appliesBeside('Its manifest is only a patch') : undefined;
}

export const IGNORE_MARK = 'fieldmend.io/ignore';

const OPT_OUTS: NonNullable<Deployer['optOuts']> = [
  [IGNORE_MARK, ['true']],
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

/** Whether an object that fieldmend may not write is applied all the same, and the user has not asked to leave it out. */
export function isStillApplied(
  { live, deployer, recorded }: DeliveryFacts,
  next: KubeObject | undefined,
): boolean {
  if (!next || recorded?.locked) return recorded?.refusal !== undefined;
  const isIgnored = [live, next].some((each) => hasMark(each, IGNORE_MARK, 'true'));
  return !isIgnored && !deployer?.passesOver?.(next, live);
}
