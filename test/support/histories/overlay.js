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
