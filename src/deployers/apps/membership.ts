import { groupOf, type KubeObject, type ObjectRef } from '../../model/object/object.js';

const RBAC = 'rbac.authorization.k8s.io';

/** The id under which a Flux inventory lists an object. Argo CD's lists are filed under it too. */
export function inventoryId(group: string, kind: string, namespace: string, name: string): string {
  const spelled = group === RBAC ? name.replaceAll(':', '__') : name;
  return `${namespace}_${spelled}_${group}_${kind}`;
}

/** The object that an id names. Its version is not part of the id. */
export function refOfInventoryId(id: string, version = 'v1'): ObjectRef {
  const [, namespace, spelled = '', group = '', kind = ''] = /^([^_]*)_(.*)_([^_]*)_([^_]*)$/.exec(id) ?? [];
  const name = group === RBAC ? spelled.replaceAll('__', ':') : spelled;
  return {
    apiVersion: group ? `${group}/${version}` : version,
    kind,
    namespace: namespace || undefined,
    name,
  };
}

/** Stands for every object of a HelmRelease that keeps no inventory. No inventory id starts with `/`. */
export function releaseKey(namespace: string, name: string, release: string): string {
  return `/${namespace}/${name}/${release}`;
}

/** Every key under which an app may list the object. */
export function keysOf({ apiVersion, kind, metadata }: KubeObject): string[] {
  const id = inventoryId(groupOf(apiVersion), kind, metadata.namespace ?? '', metadata.name);
  // Labels alone prove nothing: Endpoints get their Service's. They do not get its annotations.
  const namespace = metadata.labels?.['helm.toolkit.fluxcd.io/namespace'];
  const name = metadata.labels?.['helm.toolkit.fluxcd.io/name'];
  const release = metadata.annotations?.['meta.helm.sh/release-name'];
  return namespace && name && release ? [id, releaseKey(namespace, name, release)] : [id];
}
