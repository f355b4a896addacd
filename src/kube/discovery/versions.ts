import { getField, getIn } from '../../model/json/index.js';
import { isBuiltIn, type Versions } from '../../model/ownership/index.js';
import type { Cluster } from '../cluster.js';
import { hasCode } from '../errors.js';
import { apiVersionOf, typeName, type ResourceType } from './discovery.js';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

/** The API versions of each type. A CRD is read at most once, and only when asked about. */
export class VersionCatalog {
  private readonly fromDiscovery = new Map<ResourceType, Versions>();
  private readonly fromCrd = new Map<ResourceType, Promise<Versions>>();

  constructor(private readonly cluster: Cluster) {}

  /** What discovery tells, which is neither the storage version nor what is defined but not served. */
  discovered(type: ResourceType): Versions {
    let versions = this.fromDiscovery.get(type);
    if (!versions) {
      versions = { served: type.versions.map((name) => apiVersionOf(type, name)), main: apiVersionOf(type) };
      this.fromDiscovery.set(type, versions);
    }
    return versions;
  }

  complete(type: ResourceType): Promise<Versions> {
    const versions = this.fromCrd.get(type) ?? this.readCrd(type);
    this.fromCrd.set(type, versions);
    return versions;
  }

  private async readCrd(type: ResourceType): Promise<Versions> {
    const discovered = this.discovered(type);
    if (isBuiltIn(discovered.main)) return discovered;
    let listed;
    try {
      const path = `${CRDS}/${encodeURIComponent(typeName(type))}`;
      listed = getIn(await this.cluster.request({ method: 'GET', path }), 'spec', 'versions');
    } catch (error) {
      if (hasCode(error, 404)) return discovered;
      // Taking an unserved version for a removed one costs a needless relabel; the reverse costs every apply.
      if (hasCode(error, 403)) return { ...discovered, defined: discovered.served };
      throw error;
    }
    const namesOf = (...flags: string[]) =>
      (Array.isArray(listed) ? listed : [])
        .filter((version) => flags.every((flag) => getField(version, flag) === true))
        .map((version) => apiVersionOf(type, getField(version, 'name') as string));
    const [storage] = namesOf('served', 'storage');
    return { served: namesOf('served'), main: storage ?? discovered.main, defined: namesOf() };
  }
}
