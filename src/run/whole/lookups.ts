import { listScope, resolveScope, typeName, type Gap, type Read } from '../../kube/index.js';
import { groupBy } from '../../model/group.js';
import { getOrAdd, weaklyMemoized } from '../../model/memo.js';
import { compareRefs } from '../../model/object/names.js';
import {
  groupOf,
  objectKey,
  refOf,
  stubOf,
  type KubeObject,
  type ObjectRef,
} from '../../model/object/object.js';
import { someOf } from '../../model/text/words.js';
import { declaredBy } from '../load/declared-objects.js';
import { readsOf } from '../load/listed.js';
import type { Session } from '../session.js';
import type { Results } from '../ui.js';

const CLAIMS = 'persistentvolumeclaims';

/** Finds the objects that a deletion may reach. It reads only metadata, and each list once. */
export class Lookups {
  private readonly namespaces = new Map<
    string | undefined,
    Promise<{ objects: KubeObject[]; gaps: Gap[] }>
  >();
  private readonly reported = new Set<Gap>();

  constructor(
    private readonly session: Session,
    private readonly results: Pick<Results, 'addGap' | 'warn'>,
  ) {}

  /** Those of the objects that exist. */
  async live(refs: ObjectRef[]): Promise<KubeObject[]> {
    const { discovery } = this.session;
    const wanted = [
      ...new Map(
        refs.map((ref) => declaredBy(stubOf(ref), discovery)).map((each) => [objectKey(each.ref), each]),
      ).values(),
    ];
    const gaps = discovery.gaps.filter(({ resource }) =>
      wanted.some(({ type, ref }) => !type && groupOf(resource) === groupOf(ref.apiVersion)),
    );
    return this.all(await this.read(readsOf(wanted), gaps));
  }

  async inNamespace(name: string): Promise<KubeObject[]> {
    return this.all(await this.everythingIn(name));
  }

  async ofCrd({ metadata: { name } }: KubeObject): Promise<KubeObject[]> {
    const type = this.session.discovery.types.find((each) => typeName(each) === name);
    return this.all(await this.read(type ? [{ type }] : [], []));
  }

  /** The objects that name this one as an owner. Those of a cluster-scoped owner can be anywhere. */
  async dependentsOf({ metadata: { namespace, uid } }: KubeObject): Promise<KubeObject[]> {
    const { objects, gaps } = await this.everythingIn(namespace);
    // Few users may list every type, and few types are ever owned. A claim is what must not be missed.
    const [grave, others] = [true, false].map((isClaims) =>
      gaps.filter(({ resource }) => (resource === CLAIMS) === isClaims),
    );
    this.all({ objects, gaps: grave ?? [] });
    if (others?.length)
      this.results.warn(
        `A deleted object may own more than is shown, since these could not be listed: ${someOf([...new Set(others.map(({ resource }) => resource))], 3)}.`,
      );
    return (byOwner(objects).get(uid) ?? []).map(({ object }) => object);
  }

  private everythingIn(namespace: string | undefined) {
    const { cluster, discovery } = this.session;
    return getOrAdd(this.namespaces, namespace, async () => {
      const places = { namespaces: namespace ? [namespace] : [], allNamespaces: !namespace };
      const { reads, gaps } = await resolveScope(cluster, discovery, {
        ...places,
        args: [],
        excludeNamespaces: [],
        excludeTypes: [],
      });
      // Of the whole cluster, only what has an owner is needed.
      return this.read(reads, gaps, (object) => namespace !== undefined || ownersOfObject(object).length > 0);
    });
  }

  private async read(reads: Read[], known: Gap[], isWanted: (object: KubeObject) => boolean = () => true) {
    const objects: KubeObject[] = [];
    const scope = { reads, gaps: known, types: [], excludeNamespaces: [], warnings: [] };
    const gaps = await listScope(this.session.cluster, scope, (object) => {
      if (!object.metadata.deletionTimestamp && isWanted(object)) objects.push(object);
    });
    return { objects: objects.sort((a, b) => compareRefs(refOf(a), refOf(b))), gaps };
  }

  /** The objects, where every gap makes the answer incomplete. */
  private all({ objects, gaps }: { objects: KubeObject[]; gaps: Gap[] }): KubeObject[] {
    for (const gap of gaps.filter((each) => !this.reported.has(each))) {
      this.reported.add(gap);
      this.results.addGap(gap.resource, `what would be deleted there is not known: ${gap.message}`);
    }
    return objects;
  }
}

/** The uids of the objects that this one is deleted with, once all of them are gone. A token goes with its ServiceAccount. */
export function ownersOfObject({ metadata }: KubeObject): string[] {
  const account = metadata.annotations?.['kubernetes.io/service-account.uid'];
  return account ? [account] : (metadata.ownerReferences ?? []).flatMap(({ uid }) => uid ?? []);
}

const byOwner = weaklyMemoized((objects: KubeObject[]) =>
  groupBy(
    objects.flatMap((object) =>
      ownersOfObject(object).map((uid): { uid?: string; object: KubeObject } => ({ uid, object })),
    ),
    ({ uid }) => uid,
  ),
);
