import { accountFor, IGNORE_MARK, type Account, type Listings } from '../../deployers/index.js';
import { selectTypes } from '../../kube/index.js';
import { hasMark, type KubeObject } from '../../model/object/object.js';
import { keepsWholeObject, managersFor, policyFor, whyIgnored } from '../../policy/index.js';
import { appsFor } from '../load/app-members.js';
import { declaredBy } from '../load/declared-objects.js';
import type { Job } from '../load/subject.js';
import type { Session } from '../session.js';

/** Accounts for each live object of one cluster. */
export class Ledger {
  private constructor(
    readonly listings: Listings,
    private readonly job: Job,
  ) {}

  static async open(session: Session, job: Job): Promise<Ledger> {
    await appsFor(session, job);
    const listings = await session.listings();
    const { scope, source } = job;
    const homes = scope.namespaces.length > 0 ? scope.namespaces : [session.cluster.namespace];
    const isClusterWide =
      scope.allNamespaces ||
      selectTypes(session.discovery, scope).selections.some(({ type }) => !type.namespaced);
    if (isClusterWide) await Promise.all(homes.map((namespace) => listings.readAll(namespace)));
    else {
      const given = (source?.manifests ?? []).map(
        (manifest) => declaredBy(manifest, session.discovery, homes[0]).ref,
      );
      await listings.readAround(
        [...new Set([...homes, ...given.flatMap(({ namespace }) => namespace ?? [])])],
        given.filter(({ namespace }) => !namespace).map(({ name }) => name),
      );
    }
    return new Ledger(listings, job);
  }

  accountFor(live: KubeObject): Account {
    return accountFor(live, this.listings, managersFor(this.job.policy.config, live));
  }

  readonly leftBy = (live: KubeObject): string[] => {
    const { standing = 'deployed', parties } = this.accountFor(live);
    return standing === 'deployed' ? [] : parties.map(({ id }) => id);
  };

  /** Whether the user has asked to leave the object out, or it is on its way out. */
  isLeftOut(live: KubeObject): boolean {
    return (
      live.metadata.deletionTimestamp !== undefined ||
      hasMark(live, IGNORE_MARK, 'true') ||
      whyIgnored(this.job.policy.config, live) !== undefined
    );
  }

  /** Whether a keep rule accepts a finding about the whole object. */
  isAccepted(object: KubeObject): boolean {
    return policyFor(this.job.policy, object).keep.some((flag) => keepsWholeObject(flag, object));
  }
}
