import { findType, listObjects, orUndefined } from '../../kube/index.js';
import { groupBy } from '../../model/group.js';
import { getField, getIn, textAt } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';
import type { Site } from './app.js';

/**
 * The names of the Helm releases that Fleet upgrades with `helm.force`. Its BundleDeployments are in the management
 * cluster, one for each cluster that a bundle goes to, so a release counts only if all of its own agree.
 */
export async function releasesForcedByFleet({ cluster, discovery }: Site): Promise<Set<string>> {
  const type = findType(discovery, 'fleet.cattle.io', 'BundleDeployment');
  const bundles = (type && (await orUndefined(listObjects(cluster, type)))) ?? [];
  const helmOptions = (bundle: KubeObject) => getIn(bundle, 'spec', 'options', 'helm');
  const byRelease = groupBy(
    bundles,
    (each) => textAt(helmOptions(each), 'releaseName') ?? each.metadata.name,
  );
  const forced = [...byRelease].filter(([, own]) =>
    own.every((each) => getField(helmOptions(each), 'force') === true),
  );
  return new Set(forced.map(([name]) => name));
}
