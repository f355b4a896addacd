// Since when a release has had an object. That tells a former deployer from a hotfix.
import type { DeployerFacts } from '../../compare/index.js';
import type { KubeObject, ObjectRef } from '../../model/object/object.js';
import { createdAt } from '../../model/ownership/entry.js';
import { keyIn, unpackRevision, type Revision } from './record.js';

/** A stored revision, without its manifests. */
export interface PastRevision extends Pick<Revision, 'began' | 'firstDeployed'> {
  mayList(ref: ObjectRef): boolean;
}

/** A revision that cannot be read may list any object. */
export async function pastRevisionOf(record: KubeObject): Promise<PastRevision> {
  const revision = await unpackRevision(record).catch(() => undefined);
  if (!revision) return { began: createdAt(record), mayList: () => true };
  const { began, firstDeployed, manifests } = revision;
  for (const copies of manifests.values()) copies.length = 0;
  return { began, firstDeployed, mayList: (ref) => keyIn(revision, ref) !== undefined };
}

export function timesOf(
  history: PastRevision[],
  ref: ObjectRef,
): Pick<DeployerFacts, 'listedSince' | 'lackedUntil'> {
  const listing = history.filter((revision) => revision.mayList(ref));
  const having = listing.flatMap(({ began }) => began ?? []);
  const lacking = history.flatMap((each) => (listing.includes(each) ? each.firstDeployed : each.began) ?? []);
  return {
    listedSince: having.length > 0 ? Math.min(...having) : undefined,
    lackedUntil: lacking.length > 0 ? Math.max(...lacking) : undefined,
  };
}
