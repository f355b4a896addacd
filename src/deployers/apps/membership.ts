import { groupOf, type KubeObject } from '../../model/object/object.js';

/** The id under which a Flux inventory lists an object. Argo CD's lists are filed under it too. */
export function inventoryId(group: string, kind: string, namespace: string, name: string): string {
  const spelled = group === 'rbac.authorization.k8s.io' ? name.replaceAll(':', '__') : name;
  return `${namespace}_${spelled}_${group}_${kind}`;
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
