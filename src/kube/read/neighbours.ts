import { getOrAdd } from '../../model/memo.js';
import { groupOf, type KubeObject } from '../../model/object/object.js';
import type { Cluster } from '../cluster.js';
import { findType, type Discovery } from '../discovery/discovery.js';
import { listObjects } from './list.js';

/** A run goes namespace by namespace, so only the latest few lists are worth their memory. */
const CAPACITY = 64;

/** Lists whole objects for the guards that look at what else a namespace holds. */
export class Neighbours {
  private readonly lists = new Map<string, Promise<KubeObject[]>>();

  constructor(
    private readonly cluster: Cluster,
    private readonly discovery: Discovery,
  ) {}

  list(typeName: string, namespace: string | undefined): Promise<KubeObject[]> {
    const key = `${typeName} ${namespace ?? ''}`;
    const list = getOrAdd(this.lists, key, () => this.read(typeName, namespace));
    const [oldest = ''] = this.lists.keys();
    if (this.lists.size > CAPACITY) this.lists.delete(oldest);
    return list;
  }

  private async read(typeName: string, namespace: string | undefined): Promise<KubeObject[]> {
    const [kind = '', ...group] = typeName.split('.');
    const type = findType(this.discovery, group.join('.'), kind);
    const gap = this.discovery.gaps.find(({ resource }) => groupOf(resource) === group.join('.'));
    if (!type && gap) throw new Error(`${gap.resource} does not answer`);
    if (!type) return [];
    const objects = await listObjects(this.cluster, type, { namespace });
    return objects.map(({ apiVersion, metadata: { name, ownerReferences }, spec = null }) => ({
      apiVersion,
      kind,
      metadata: { name, ...(ownerReferences && { ownerReferences }) },
      spec,
    }));
  }
}
