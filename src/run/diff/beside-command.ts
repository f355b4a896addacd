import { listScope, resolveScope, type Gap } from '../../kube/index.js';
import { objectKey, refOf, type KubeObject } from '../../model/object/object.js';
import { declaredBy } from '../load/declared-objects.js';
import { typeAndLabelTest } from '../load/job-scope.js';
import type { Job } from '../load/subject.js';
import type { Session } from '../session.js';
import type { Results } from '../ui.js';
import type { Ledger } from '../whole/ledger.js';

/**
 * A deploy command's scope is its manifests. This visits what it may have left behind besides: the objects with its
 * release's marks, or where kubectl's manifests are said to be complete, all in their namespaces.
 */
export async function visitBesideCommand(
  session: Session,
  job: Job,
  { ledger, results }: { ledger: Ledger; results: Results },
  visit: (live: KubeObject) => void,
): Promise<void> {
  const { cluster, discovery } = session;
  const { scope, source, stated, isComplete } = job;
  const release = stated?.release;
  if (job.coversDeclared !== 'only' || !(release ? !stated.installs : isComplete)) return;
  const lister = release && (await ledger.listings.ofRelease(release));
  if (release && !lister) return;

  const home = scope.namespaces[0] ?? cluster.namespace;
  const declared = (source?.manifests ?? []).map((manifest) => declaredBy(manifest, discovery, home));
  const namespaces = [...new Set([home, ...declared.flatMap(({ ref }) => ref.namespace ?? [])])];
  const isAskedFor = typeAndLabelTest(session, job);
  const seen = new Set(declared.map(({ ref }) => objectKey(ref)));

  async function search(allNamespaces: boolean): Promise<Gap[]> {
    const selector = release && 'app.kubernetes.io/managed-by=Helm';
    const { excludeNamespaces, excludeTypes } = scope;
    const wide = { args: [], namespaces, allNamespaces, selector, excludeNamespaces, excludeTypes };
    return listScope(cluster, await resolveScope(cluster, discovery, wide), (live) => {
      const key = objectKey(refOf(live));
      if (seen.has(key) || !isAskedFor(declaredBy(live, discovery))) return;
      seen.add(key);
      if (
        !lister ||
        (isComplete && lister.has(live)) ||
        (!lister.has(live) && ledger.leftBy(live).includes(lister.id))
      )
        visit(live);
    });
  }

  // Whoever deploys a release may have rights only in its namespaces.
  if (release && (await search(true)).length === 0) return;
  const gaps = await search(false);
  if (!release) for (const { resource, message } of gaps) results.addGap(resource, message);
  else
    results.warn(
      `The release may have left behind more than is shown, since not every type could be listed${gaps.length > 0 ? '' : ' outside its namespaces'}.`,
    );
}
