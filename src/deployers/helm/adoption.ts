import type { DeployerFacts } from '../../compare/index.js';
import type { KubeObject } from '../../model/object/object.js';
import type { ReleaseName } from '../apps/app.js';
import type { DeliveryFacts } from '../delivery/facts.js';
import { helm } from './helm.js';
import { releaseNamedBy } from './recorded.js';

const MANAGED_BY = 'app.kubernetes.io/managed-by';
/** By convention, a chart sets this label to its release's name. */
const INSTANCE = 'app.kubernetes.io/instance';

/**
 * Helm refuses to deploy an object that exists already, unless it is the release's own. A deploy command's dry run
 * tests that itself, so this is for rendered manifests.
 */
export function whyHelmRefuses(facts: DeliveryFacts): DeployerFacts['refusal'] {
  const { live, rendered, stated, entries } = facts;
  if (!rendered || stated.byCommand || !isAppliedByHelm(facts, rendered)) return undefined;

  const owner = releaseNamedBy(live);
  const hint = 'To adopt it, give Helm --take-ownership.';
  if (!owner) {
    const hasHelmsEntry = entries.some(({ manager }) => manager === helm.manager);
    const message = "Helm will not adopt it, since it exists without a release's label and annotations";
    return hasHelmsEntry ? undefined : { message, hint };
  }
  if (!isOfAnotherRelease(rendered, live, owner)) return undefined;
  return {
    message: `Helm will not adopt it, since it belongs to the release ${owner.namespace}/${owner.name}`,
    hint,
  };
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
