import { connect } from '../../src/kube/connect.js';
import { discover } from '../../src/kube/discovery/discovery.js';
import { listScope } from '../../src/kube/read/list.js';
import { resolveScope } from '../../src/kube/discovery/scope.js';
import { onTestFinished } from 'vitest';

export const scopeOf = (scope) => ({
  args: [],
  namespaces: [],
  allNamespaces: false,
  excludeNamespaces: [],
  excludeTypes: [],
  ...scope,
});

/** A connection that is closed when the test ends. */
export async function open(kubeconfig, options = {}) {
  const cluster = await connect({ kubeconfig, requestTimeoutMs: 60_000, concurrency: 8, qps: 0, ...options });
  onTestFinished(() => cluster.close());
  return cluster;
}

/** Every object visited, as a sorted list of `Kind/name`, and the gaps. */
export async function read(cluster, scope) {
  const resolved = await resolveScope(cluster, await discover(cluster), scopeOf(scope));
  const objects = [];
  const gaps = await listScope(cluster, resolved, (object) => void objects.push(object));
  return { objects, gaps, names: objects.map(({ kind, metadata }) => `${kind}/${metadata.name}`).sort() };
}

export const configMap = (namespace, name, labels?) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, namespace, labels },
  data: { key: 'value' },
});

export const failureOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error('It was expected to fail')),
    (error) => error,
  );
