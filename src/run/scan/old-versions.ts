import { orUndefined, type ResourceType } from '../../kube/index.js';
import { qualifiedKind, type KubeObject } from '../../model/object/object.js';
import { isBuiltIn, isOlder } from '../../model/ownership/versions.js';
import type { Session } from '../session.js';

/** Finds the entries at a version that a CRD still serves and no longer stores. Every apply fails once it is removed. */
export class OldVersions {
  private readonly seen = new Map<ResourceType, Set<string>>();

  see(type: ResourceType, { apiVersion, metadata }: KubeObject): void {
    if (type.versions.length < 2 || isBuiltIn(apiVersion)) return;
    const versions = this.seen.get(type) ?? new Set();
    for (const entry of metadata.managedFields ?? []) versions.add(entry.apiVersion ?? '');
    this.seen.set(type, versions);
  }

  /** A CRD is read only if the type has a newer version than one of its entries. */
  async warnings({ versions: catalog }: Session): Promise<string[]> {
    const found = [...this.seen].map(async ([type, versions]) => {
      const { served } = catalog.discovered(type);
      const suspects = served.filter(
        (old) => versions.has(old) && served.some((other) => isOlder(old, other)),
      );
      const stored = suspects.length > 0 ? (await orUndefined(catalog.complete(type)))?.main : undefined;
      const old = suspects.filter((version) => stored !== undefined && isOlder(version, stored));
      if (stored === undefined || old.length === 0) return [];
      const kind = qualifiedKind({ apiVersion: stored, kind: type.kind });
      return `${kind} is stored as ${stored}, and has entries at ${old.join(' and ')}. Applies will fail once the CRD drops that. Add --relabel-versions to move them.`;
    });
    return (await Promise.all(found)).flat();
  }
}
