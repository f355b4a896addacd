// Small manifests, and the usual history of an object, for tests of the CLI.

export const FLUX = 'kustomize-controller';
export const ARGO = 'argocd-controller';
export const KUBECTL = 'kubectl-client-side-apply';

export const configMap = (namespace, name, data, metadata) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, namespace, ...metadata },
  data,
});

export const service = (namespace, name, spec) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name, namespace },
  spec: { ports: [{ port: 80 }], ...spec },
});

export const claim = (namespace, name, storageClassName, metadata) => ({
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name, namespace, ...metadata },
  spec: { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
});

/** `env` lists the names of its variables. */
export function deployment(namespace, name, { env = [], container, pod, ...spec } = {}) {
  const labels = { app: name };
  const variables = env.length > 0 ? env.map((each) => ({ name: each, value: '1' })) : undefined;
  const containers = [{ name: 'web', image: 'nginx:1.27', env: variables, ...container }];
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers, ...pod } },
      ...spec,
    },
  };
}

/**
 * Defines a namespaced type. By default it accepts anything, and has no status subresource, so that a test can write
 * the status. `versions` are served, and the one of `apiVersion` is stored.
 */
export function crdOf(
  { apiVersion, kind },
  { versions, schemaOf = anything, subresources, conversion } = {},
) {
  const [group, stored] = apiVersion.split('/');
  const plural = `${kind.toLowerCase()}s`;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: (versions ?? [stored]).map((name) => ({
        name,
        served: true,
        storage: name === stored,
        ...(subresources && { subresources }),
        schema: { openAPIV3Schema: schemaOf(name) },
      })),
      ...(conversion && { conversion }),
    },
  };
}

const anything = () => ({ type: 'object', 'x-kubernetes-preserve-unknown-fields': true });

/** First deployed with `kubectl apply` as `old`, then applied by the controller as `git`. Resolves to a reconcile. */
export async function adopted(api, old, git, controller = FLUX) {
  await api.clientSideApply(KUBECTL, old);
  await api.apply(controller, git);
  return (manifest = git) => api.apply(controller, manifest);
}

export const managersOf = (object) =>
  (object.metadata.managedFields ?? []).map(({ manager }) => manager).sort();
export const envOf = (object) =>
  (object.spec.template.spec.containers[0].env ?? []).map(({ name }) => name).sort();
