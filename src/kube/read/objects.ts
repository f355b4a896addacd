import { listAt, textAt } from '../../model/json/value.js';
import type { KubeObject, ObjectRef } from '../../model/object/object.js';
import type { Cluster } from '../cluster.js';
import { apiPath, apiVersionOf, type ResourceType } from '../discovery/discovery.js';
import { hasCode, orUndefined } from '../errors.js';

/** Asks for one object's metadata alone; a server that cannot do that sends it whole. */
export const METADATA_ONLY = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json';

/** With no namespace, the type's objects in all of them. */
export function collectionPath(
  type: ResourceType,
  namespace?: string,
  apiVersion = apiVersionOf(type),
): string {
  const within = type.namespaced && namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  return `${apiPath(apiVersion)}${within}/${encodeURIComponent(type.plural)}`;
}

export function objectPath(type: ResourceType, ref: ObjectRef): string {
  return `${collectionPath(type, ref.namespace, ref.apiVersion)}/${encodeURIComponent(ref.name)}`;
}

/** The whole object at `ref.apiVersion`, or undefined if it does not exist. */
export async function readObject(
  cluster: Cluster,
  type: ResourceType,
  ref: ObjectRef,
): Promise<KubeObject | undefined> {
  try {
    return (await cluster.request({ method: 'GET', path: objectPath(type, ref) })) as KubeObject;
  } catch (error) {
    if (hasCode(error, 404)) return undefined;
    if (!hasCode(error, 403)) throw error;
    // A role that cannot write has only `list`, since `get` on everything would let it into pods and nodes.
    const path = collectionPath(type, ref.namespace, ref.apiVersion);
    const list = await orUndefined(
      cluster.request({ method: 'GET', path, query: { fieldSelector: `metadata.name=${ref.name}` } }),
    );
    if (list === undefined) throw error;
    const item = listAt(list, 'items').find((each) => textAt(each, 'metadata', 'name') === ref.name);
    return item === undefined
      ? undefined
      : { ...(item as KubeObject), apiVersion: ref.apiVersion, kind: type.kind };
  }
}

/** Rejects with a 404 for a namespace that does not exist, and a 403 for one that the user may not read. */
export async function namespaceUid(cluster: Cluster, name: string): Promise<string | undefined> {
  const path = `/api/v1/namespaces/${encodeURIComponent(name)}`;
  return textAt(await cluster.request({ method: 'GET', path, accept: METADATA_ONLY }), 'metadata', 'uid');
}

/** kube-system's uid, which outlives any address. Where that is forbidden or absent, the server's URL. */
export async function clusterId(cluster: Cluster): Promise<string> {
  try {
    return (await namespaceUid(cluster, 'kube-system')) ?? cluster.server;
  } catch (error) {
    if (hasCode(error, 403, 404)) return cluster.server;
    throw error;
  }
}

/** A user who may not read the namespace gets the benefit of the doubt. */
export async function isNamespaceMissing(cluster: Cluster, namespace: string): Promise<boolean> {
  try {
    await namespaceUid(cluster, namespace);
    return false;
  } catch (error) {
    if (!hasCode(error, 403, 404)) throw error;
    return hasCode(error, 404);
  }
}
