import { mayBeKubectl } from '../../compare/index.js';
import { isControlled, type KubeObject } from '../../model/object/object.js';
import type { Apps } from '../apps/apps.js';
import { mayBeNewToHelm } from '../helm/adoption.js';
import { releaseNamedBy } from '../helm/recorded.js';
import { detectDeployer, managersAtWork, writersOf } from './detect.js';
import type { DeliveryInputs } from './facts.js';

/**
 * The reads that `deployedState` needs done for this object, if any are left.
 * Only a look at `everyRelease` of the namespace shows that no other lists the object.
 */
export function readRecords(
  live: KubeObject,
  { stated, apps, everyRelease, rendered, template }: DeliveryInputs & { apps: Apps },
): Promise<unknown> | undefined {
  const { releases } = apps;
  const own = stated.release && releases.read(stated.release);
  if (!releaseNamedBy(live)) {
    const needsAll = rendered && !stated.byCommand && mayBeNewToHelm(live, template);
    return needsAll ? releases.readAll(live.metadata.namespace ?? '') : own;
  }
  const { deployer, by } = detectDeployer(live, writersOf(live), managersAtWork(live), { apps });
  // Where no known deployer has written the object, its release may be what shows who deploys it.
  const mayBeHelms = by !== 'entry' && (stated.manager !== undefined || !isControlled(live));
  if (!deployer?.usesRelease && !mayBeHelms && !stated.byCommand) return undefined;
  const name = apps.appOf(live, stated.manager ?? deployer?.manager ?? '')?.release ?? releaseNamedBy(live);
  if (!name) return undefined;
  // Only kubectl's standing depends on the older revisions, which are large.
  const hasKubectl = live.metadata.managedFields?.some((entry) => !entry.subresource && mayBeKubectl(entry));
  const reads = [
    own,
    releases.read(name),
    hasKubectl ? releases.readHistory(name) : undefined,
    everyRelease ? releases.readAll(name.namespace) : undefined,
  ].filter((read) => read !== undefined);
  return reads.length > 0 ? Promise.all(reads) : undefined;
}
