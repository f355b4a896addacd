import type { DeployerFacts } from '../../compare/index.js';
import { isInCrdsFolder } from '../../input/index.js';
import { isCrd, refOf, type KubeObject } from '../../model/object/object.js';
import type { ReleaseName } from '../apps/app.js';
import { hasEntryOf } from '../apps/deletion.js';
import type { DeliveryFacts } from '../delivery/facts.js';
import { helm } from './helm.js';
import { keyIn } from './record.js';
import { releaseNamedBy } from './recorded.js';
import { upgradedFrom } from './releases.js';

const MANAGED_BY = 'app.kubernetes.io/managed-by';
/** By convention, a chart sets this label to its release's name. */
const INSTANCE = 'app.kubernetes.io/instance';

/** Why Helm will not adopt an object that exists and is new to the release. It wants its label and both annotations. */
export function whyNotAdopted(live: KubeObject, release: ReleaseName | undefined): DeployerFacts['refusal'] {
  const owner = releaseNamedBy(live);
  if (owner && (owner.name !== release?.name || owner.namespace !== release.namespace))
    return notAdopted(`${owner.namespace}/${owner.name}`);
  return owner && live.metadata.labels?.[MANAGED_BY] === 'Helm' ? undefined : notAdopted(undefined);
}

/** `owner` is the release that the object's annotations name, if that is another. */
export function notAdopted(owner: string | undefined): NonNullable<DeployerFacts['refusal']> {
  const hint = 'To have Helm adopt it, add --take-ownership.';
  return owner === undefined
    ? { message: "Helm will not adopt it without this release's label and annotations", hint }
    : {
        message: `Helm will not adopt it from the release ${owner}`,
        hint: `${hint} The old release can then still delete it, at an upgrade or an uninstall.`,
      };
}

/** The same for rendered manifests, which do not say what release they are for. A deploy command's dry run tests that itself. */
export function whyHelmRefuses(facts: DeliveryFacts): DeployerFacts['refusal'] {
  const { live, rendered, stated, apps, template } = facts;
  if (!rendered || stated.byCommand || !isAppliedByHelm(facts, rendered) || isInCrdsFolder(template))
    return undefined;
  const [owner, ref] = [releaseNamedBy(live), refOf(live)];
  if (!owner && !hasEntryOf(live, helm.manager)) return notAdopted(undefined);
  if (owner && isOfAnotherRelease(rendered, live, owner)) return whyNotAdopted(live, undefined);
  // Where the records cannot be read, the release may well have the object.
  const releases = apps?.releases;
  const isNew = owner
    ? releases?.get(owner) && !releases.lists(owner, ref)
    : mayBeNewToHelm(live, template) && releases?.hasSearched && releases.listing(ref).length === 0;
  return isNew ? whyNotAdopted(live, owner) : undefined;
}

/**
 * Whether an object that has Helm's entry and lacks its marks may be outside any release. Helm creates hooks, `crds/` and
 * a Namespace without marks. Of any other object, only a manifest that names its `template` shows that Helm is at work.
 */
export function mayBeNewToHelm(live: KubeObject, template: string | undefined): boolean {
  const isMadeUnmarked =
    isCrd(live) || live.kind === 'Namespace' || live.metadata.annotations?.['helm.sh/hook'] !== undefined;
  return hasEntryOf(live, helm.manager) && (isMadeUnmarked || template !== undefined);
}

/** Whether the object exists, and is new to the release that a command deploys. */
export function isAdopting({ live, stated: { release, installs }, apps }: DeliveryFacts): boolean {
  const known = release && apps?.releases.get(release);
  const base = known && upgradedFrom(known);
  return installs ?? (base !== undefined && keyIn(base, refOf(live)) === undefined);
}

/** Where no deployer is known for certain, a manifest that is new in carrying Helm's label comes from a chart. */
function isAppliedByHelm({ live, target, stated, detected }: DeliveryFacts, manifest: KubeObject): boolean {
  if (target === helm.manager) return true;
  if (stated.manager !== undefined || detected.by === 'entry' || detected.by === 'listing') return false;
  return manifest.metadata.labels?.[MANAGED_BY] === 'Helm' && live.metadata.labels?.[MANAGED_BY] !== 'Helm';
}

function isOfAnotherRelease(manifest: KubeObject, live: KubeObject, owner: ReleaseName): boolean {
  const named = releaseNamedBy(manifest);
  if (named) return named.name !== owner.name || named.namespace !== owner.namespace;
  const instance = manifest.metadata.labels?.[INSTANCE];
  return live.metadata.labels?.[INSTANCE] === owner.name && instance !== undefined && instance !== owner.name;
}
