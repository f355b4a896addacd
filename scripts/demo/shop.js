// A small shop whose objects were deployed by Helm 3 before Flux and Argo CD took them over.
import { gzipSync } from 'node:zlib';

const FLUX = 'kustomize-controller';
const ARGO_CD = 'argocd-controller';

function deployment(namespace, { env, replicas }) {
  const labels = { app: 'web' };
  const variables = Object.entries(env).map(([name, value]) => ({ name, value }));
  const containers = [{ name: 'web', image: 'nginx:1.27', env: variables }];
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web', namespace },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers } },
    },
  };
}

function service(namespace, ports, metadata) {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'web', namespace, ...metadata },
    spec: { selector: { app: 'web' }, ports: Object.entries(ports).map(([name, port]) => ({ name, port })) },
  };
}

function withHelmMarks(manifest) {
  const { namespace } = manifest.metadata;
  const labels = { 'app.kubernetes.io/managed-by': 'Helm' };
  const annotations = { 'meta.helm.sh/release-name': 'web', 'meta.helm.sh/release-namespace': namespace };
  return { ...manifest, metadata: { ...manifest.metadata, labels, annotations } };
}

function settings(namespace) {
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'settings', namespace },
    data: { currency: 'EUR' },
  };
}

/** Creates the namespace, and the objects as they were while Git still had everything. */
export async function deployShop(api, namespace) {
  await api.apply(FLUX, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });

  const web = deployment(namespace, { env: { LOG_LEVEL: 'info', LEGACY_CHECKOUT: 'true' }, replicas: 5 });
  await api.create('helm', withHelmMarks(web));
  await api.apply(FLUX, web);

  const ports = { http: 80, debug: 9229 };
  await api.create('helm', withHelmMarks(service(namespace, ports)));
  await api.apply(ARGO_CD, service(namespace, ports));

  await api.apply(FLUX, settings(namespace));
  await api.patch('kubectl-edit', settings(namespace), { data: { maintenance: 'true' } });
}

/** Applies what Git holds now, with the forced server-side applies that the controllers send. */
export async function reconcileShop(api, namespace) {
  const [web, { spec }] = await Promise.all([
    api.apply(FLUX, deployment(namespace, { env: { LOG_LEVEL: 'info' } })),
    api.apply(ARGO_CD, service(namespace, { http: 80 })),
    api.apply(FLUX, settings(namespace)),
  ]);
  const names = (items) => items.map(({ name }) => name).join(', ');
  return {
    env: names(web.spec.template.spec.containers[0].env),
    replicas: web.spec.replicas,
    ports: names(spec.ports),
  };
}

/** Creates the namespace, and Helm 4's record of a release with these manifests. */
async function storeRelease(api, namespace, manifests) {
  await api.apply(FLUX, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  const release = { name: 'web', namespace, version: 1, info: { status: 'deployed' }, apply_method: 'ssa' };
  const manifest = manifests.map((each) => JSON.stringify(each)).join('\n---\n');
  const record = gzipSync(JSON.stringify({ ...release, manifest }));
  const labels = { owner: 'helm', name: 'web', status: 'deployed', version: '1' };
  await api.create('helm', {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'helm.sh/release.v1',
    metadata: { name: 'sh.helm.release.v1.web.v1', namespace, labels },
    stringData: { release: record.toString('base64') },
  });
}

/** Helm 4's apply, which is not forced. */
const applyAsHelm = (api, manifest) => api.apply('helm', withHelmMarks(manifest), { force: false });

/** A release that was then scaled by hand. Resolves to its upgrade. */
export async function installRelease(api, namespace) {
  const chart = deployment(namespace, { env: { LOG_LEVEL: 'info' }, replicas: 2 });
  await storeRelease(api, namespace, [chart]);
  await applyAsHelm(api, chart);
  await api.patch('kubectl', chart, { spec: { replicas: 5 } }, { subresource: 'scale' });
  return () => applyAsHelm(api, chart);
}

/** A release with a volume claim, beside a Service that it no longer lists. Resolves to its next manifests, which lack the claim. */
export async function installLedger(api, namespace) {
  const web = deployment(namespace, { env: { LOG_LEVEL: 'info' }, replicas: 2 });
  const claim = {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name: 'data', namespace },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '10Gi' } } },
  };
  await storeRelease(api, namespace, [web, claim]);
  for (const manifest of [web, claim, service(namespace, { admin: 8080 }, { name: 'admin' })])
    await applyAsHelm(api, manifest);
  return [web];
}
