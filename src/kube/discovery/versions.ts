import { getField, listAt, type Json } from '../../model/json/value.js';
import { memoized } from '../../model/memo.js';
import { isBuiltIn, type Versions } from '../../model/ownership/versions.js';
import type { Cluster } from '../cluster.js';
import { hasCode } from '../errors.js';
import { apiVersionOf, typeName, type ResourceType } from './discovery.js';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

/** The API versions of each type. A CRD is read at most once, and only when asked about. */
export class VersionCatalog {
  constructor(private readonly cluster: Cluster) {}

  /** What discovery tells, which is neither the storage version nor what is defined but not served. */
  readonly discovered = memoized((type: ResourceType): Versions => ({
    served: type.versions.map((name) => apiVersionOf(type, name)),
    main: apiVersionOf(type),
  }));

  readonly complete = memoized((type: ResourceType) => this.readCrd(type));

  private async readCrd(type: ResourceType): Promise<Versions> {
    const discovered = this.discovered(type);
    if (isBuiltIn(discovered.main)) return discovered;
    let listed: Json[];
    try {
      const path = `${CRDS}/${encodeURIComponent(typeName(type))}`;
      listed = listAt(await this.cluster.request({ method: 'GET', path }), 'spec', 'versions');
    } catch (error) {
      if (hasCode(error, 404)) return discovered;
      // Taking an unserved version for a removed one costs a needless relabel; the reverse costs every apply.
      if (hasCode(error, 403)) return { ...discovered, defined: discovered.served };
      throw error;
    }
    const namesOf = (...flags: string[]) =>
      listed
        .filter((version) => flags.every((flag) => getField(version, flag) === true))
        .map((version) => apiVersionOf(type, getField(version, 'name') as string));
    const [storage] = namesOf('served', 'storage');
    return { served: namesOf('served'), main: storage ?? discovered.main, defined: namesOf() };
  }
}
