import { manifestsIn, revisionsOf, type ReleaseName } from '../../deployers/index.js';
import { UsageError } from '../../errors.js';
import { isRequestError, resolveScope, type Scope } from '../../kube/index.js';
import type { KubeObject } from '../../model/object/object.js';
import type { Session } from '../session.js';
import type { Results } from '../ui.js';

/** One manifest to check. That of a release is read back from the record, with the rest of the object's facts. */
export interface Placed {
  manifest: KubeObject;
  namespace: string;
  release?: ReleaseName;
}

export function inNamespaces({ cluster }: Session, manifests: KubeObject[], { namespaces }: Scope): Placed[] {
  if (namespaces.length > 1) {
    throw new UsageError('With manifests, -n only fills in the namespaces that they lack.', 'Give it once.');
  }
  return manifests.map((manifest) => ({
    manifest,
    namespace: manifest.metadata.namespace || (namespaces[0] ?? cluster.namespace),
  }));
}

/** The manifests of the Helm releases in scope, each from its newest record. */
export async function inReleases(session: Session, scope: Scope, results: Results): Promise<Placed[]> {
  const { cluster, discovery } = session;
  const { releases } = await session.apps();
  const { reads } = await resolveScope(cluster, discovery, { ...scope, args: ['secrets'] });
  const lists = reads.map(({ namespace }) =>
    releases.namesIn(namespace).catch((error: unknown) => {
      if (!isRequestError(error)) throw error;
      results.addGap('Helm releases', error.message);
      return [];
    }),
  );
  const names = (await Promise.all(lists)).flat();
  await Promise.all(names.map(async (name) => releases.read(name)));
  return names.flatMap((release) => {
    const known = releases.get(release);
    if (!known)
      results.addGap(`the Helm release ${release.namespace}/${release.name}`, 'its record could not be read');
    const [revision] = known && known.status !== 'uninstalled' ? revisionsOf(known) : [];
    return (revision ? manifestsIn(revision) : []).map(({ apiVersion, kind, metadata }) => {
      const manifest = { apiVersion, kind, metadata: { name: metadata.name } };
      return { manifest, namespace: metadata.namespace || (revision?.namespace ?? ''), release };
    });
  });
}
