import { hasCode, isRequestError, orUndefined, type Cluster } from '../../kube/index.js';
import { getField, listAt, textAt, type Json } from '../../model/json/value.js';
import type { IgnoreRule } from '../apps/ignore-rules.js';
import type { Registry } from './destination.js';
import { settingsRules } from './ignore.js';
import { skipsReconcile } from './sync.js';

// What Argo CD keeps in its own namespace.

/** What argocd-cm says for all Applications. */
export interface Settings {
  rules: IgnoreRule[];
  /** The key of the label by which it tracks objects, if that is not the default. */
  trackingLabel?: string;
  /** `label`, `annotation` or `annotation+label`, where that is set. The default depends on Argo CD's version. */
  trackingMethod?: string;
  unchecked?: string;
}

const pathIn = (namespace: string, rest: string) =>
  `/api/v1/namespaces/${encodeURIComponent(namespace)}/${rest}`;

export async function readSettings(cluster: Cluster, namespace: string): Promise<Settings> {
  try {
    const configMap = await cluster.request({
      method: 'GET',
      path: pathIn(namespace, 'configmaps/argocd-cm'),
    });
    return {
      rules: settingsRules(getField(configMap, 'data')),
      trackingMethod: textAt(configMap, 'data', 'application.resourceTrackingMethod')?.trim(),
      trackingLabel: textAt(configMap, 'data', 'application.instanceLabelKey')?.trim(),
    };
  } catch (error) {
    if (!isRequestError(error)) throw error;
    if (hasCode(error, 404)) return { rules: [] };
    return { rules: [], unchecked: `Opt-outs in ${namespace}/argocd-cm were not checked: ${error.message}` };
  }
}

/**
 * Undefined if it cannot be read. Argo CD has it only in Secrets, beside the clusters' credentials:
 * nothing from them, not even a failure's message, may reach a report.
 */
export async function readClusters(
  cluster: Cluster,
  namespace: string,
): Promise<{ registry: Registry; paused: Set<string> } | undefined> {
  const query = { labelSelector: 'argocd.argoproj.io/secret-type=cluster' };
  const list = await orUndefined(
    cluster.request({ method: 'GET', path: pathIn(namespace, 'secrets'), query }),
  );
  if (list === undefined) return undefined;
  const decode = (secret: Json, key: string) =>
    Buffer.from(textAt(secret, 'data', key) ?? '', 'base64').toString();
  const clusters = listAt(list, 'items').map((secret) => {
    const server = decode(secret, 'server').trim();
    return { name: decode(secret, 'name').trim() || server, server, isPaused: skipsReconcile(secret) };
  });
  return {
    registry: new Map(clusters.map(({ name, server }) => [name, server])),
    paused: new Set(clusters.flatMap(({ name, server, isPaused }) => (isPaused ? [name, server] : []))),
  };
}
