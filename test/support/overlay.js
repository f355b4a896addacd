export const isMap = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
export const ATOMIC = [
  ...['args', 'tolerations', 'drop', 'nodeSelector', 'volumeClaimTemplates', 'metrics', 'policies'],
  ...['rules', 'tls', 'ingress', 'egress', 'policyTypes', 'subjects', 'clusterRoleSelectors'],
  ...['steps', 'match', 'x.y'],
];

/** Lays a fragment over an object, as a person editing it would. */
export function overlay(object, fragment) {
  if (isMap(object) && isMap(fragment)) {
    const merged = new Map(Object.entries(object));
    for (const [name, value] of Object.entries(fragment)) {
      merged.set(name, ATOMIC.includes(name) ? value : overlay(merged.get(name), value));
    }
    return Object.fromEntries(merged);
  }
  if (!Array.isArray(object) || !Array.isArray(fragment)) return fragment;
  const items = new Map(object.map((item) => [identify(item), item]));
  for (const item of fragment) items.set(identify(item), overlay(items.get(identify(item)), item));
  return [...items.values()];
}

export function identify(item) {
  if (!isMap(item)) return item;
  const { port = item.containerPort, protocol = 'TCP', id, side = 'left', mountPath, ip, name } = item;
  if (port) return `${port}/${protocol}`;
  return id ? `${id}/${side}` : (mountPath ?? ip ?? name);
}

/** A client-side apply: what `last` had and `next` lacks goes. A custom resource's lists are replaced whole. */
export function threeWayMerge(object, lastManifest, nextManifest) {
  const mergesLists = !object.apiVersion.includes('example.com');
  function merge(live, last, next) {
    const isList = mergesLists && Array.isArray(live) && Array.isArray(next);
    if (!isList && !(isMap(live) && isMap(next))) return next;
    const [merged, before, after] = [live, last, next].map(partsOf);
    for (const key of before.keys()) if (!after.has(key)) merged.delete(key);
    for (const [key, value] of after) {
      const isAtomic = Array.isArray(value) && ATOMIC.includes(key);
      if (value === null) merged.delete(key);
      else merged.set(key, isAtomic ? value : merge(merged.get(key), before.get(key), value));
    }
    return isList ? [...merged.values()] : Object.fromEntries(merged);
  }
  return merge(object, lastManifest, nextManifest);
}

/** A map's values by name, or a list's items by their keys. */
export function partsOf(value) {
  if (Array.isArray(value)) return new Map(value.map((item) => [identify(item), item]));
  return new Map(isMap(value) ? Object.entries(value) : []);
}
