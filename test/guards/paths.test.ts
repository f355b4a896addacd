import { expect, test } from 'vitest';
import { fieldPath } from '../../src/model/fieldset/path.js';
import { isBookkeeping } from '../../src/model/object/bookkeeping.js';
import { pathGuards as guardsFor, pathTestsOn } from '../../src/guards/list.js';

const pathGuards = (live, at) => guardsFor(pathTestsOn(live))(at);
const GROUPS = {
  Deployment: 'apps/v1',
  ClusterRole: 'rbac.authorization.k8s.io/v1',
  StatefulSet: 'apps/v1',
  Ingress: 'networking.k8s.io/v1',
  StorageClass: 'storage.k8s.io/v1',
  Widget: 'example.com/v1',
};
const object = (kind, metadata = {}) => ({
  apiVersion: GROUPS[kind] ?? 'v1',
  kind,
  metadata: { name: 'x', ...metadata },
});
const path = (words) => fieldPath(...words.split(' '));

test.each([
  ['Widget', 'status phase', ['status']],
  ['Widget', 'spec status', []],
  ['ConfigMap', 'metadata finalizers', ['lifecycle']],
  ['ConfigMap', 'metadata ownerReferences', ['lifecycle']],
  ['ConfigMap', 'metadata annotations helm.sh/resource-policy', ['lifecycle']],
  ['ConfigMap', 'metadata labels kustomize.toolkit.fluxcd.io/prune', ['lifecycle']],
  ['ConfigMap', 'metadata annotations argocd.argoproj.io/sync-options', ['lifecycle']],
  ['ConfigMap', 'data helm.sh/resource-policy', []],
  ['PersistentVolume', 'spec persistentVolumeReclaimPolicy', ['lifecycle']],
  ['Widget', 'spec replicas', ['replicas']],
  ['Widget', 'spec workers replicas', []],
  ['Deployment', 'spec template metadata annotations kubectl.kubernetes.io/restartedAt', ['restart']],
  ['Widget', 'spec conversion webhook clientConfig caBundle', ['injected']],
  ['ServiceAccount', 'secrets', ['injected']],
  ['ClusterRole', 'rules', []],
  ['PersistentVolume', 'spec claimRef', ['volume-binding']],
  [
    'PersistentVolumeClaim',
    'metadata annotations pv.kubernetes.io/bind-completed',
    ['volume-binding', 'controller-marks'],
  ],
  ['PersistentVolumeClaim', 'metadata annotations volume.kubernetes.io/selected-node', ['controller-marks']],
  ['PersistentVolumeClaim', 'metadata annotations volume.beta.kubernetes.io/storage-class', []],
  ['Secret', 'data password', ['secret-data']],
  ['Secret', 'stringData password', ['secret-data']],
  ['ConfigMap', 'data password', []],
  ['Namespace', 'metadata labels pod-security.kubernetes.io/enforce', ['namespace']],
  ['Namespace', 'metadata annotations helm.sh/resource-policy', ['lifecycle', 'namespace']],
  ['Service', 'spec type', ['exposure']],
  ['Service', 'spec loadBalancerSourceRanges', ['exposure']],
  ['Service', 'spec externalIPs', ['exposure']],
  ['Service', 'metadata annotations service.beta.kubernetes.io/azure-dns-label-name', ['exposure']],
  ['Service', 'metadata annotations networking.gke.io/internal-load-balancer-subnet', ['exposure']],
  ['Service', 'metadata annotations load-balancer.hetzner.cloud/name', ['exposure']],
  ['Service', 'metadata annotations prometheus.io/scrape', []],
  ['Widget', 'spec type', []],
  ['ServiceAccount', 'imagePullSecrets', ['identity']],
  ['ServiceAccount', 'metadata annotations eks.amazonaws.com/role-arn', ['identity']],
  ['ServiceAccount', 'metadata annotations iam.gke.io/gcp-service-account', ['identity']],
  ['ServiceAccount', 'metadata labels azure.workload.identity/use', ['identity']],
  ['ServiceAccount', 'metadata labels team', []],
  ['Widget', 'spec suspend', ['paused']],
  ['Deployment', 'spec paused', ['paused']],
  ['StatefulSet', 'spec ordinals start', ['replicas']],
  ['StatefulSet', 'spec updateStrategy rollingUpdate partition', ['paused']],
  ['Secret', 'metadata annotations issuer', ['secret-data']],
  ['Secret', 'metadata labels team', []],
  ['Ingress', 'metadata annotations external-dns.alpha.kubernetes.io/hostname', ['exposure']],
  ['StorageClass', 'metadata annotations storageclass.beta.kubernetes.io/is-default-class', ['exposure']],
  ['Ingress', 'spec tls', ['protection']],
  ...[
    'nginx.ingress.kubernetes.io/whitelist-source-range',
    'nginx.ingress.kubernetes.io/enable-owasp-core-rules',
    'haproxy-ingress.github.io/secure-backends',
    'haproxy.org/server-ca',
    'haproxy.org/server-crt',
    'nginx.ingress.kubernetes.io/force-ssl-redirect',
    'traefik.ingress.kubernetes.io/router.middlewares',
    'alb.ingress.kubernetes.io/inbound-cidrs',
    'alb.ingress.kubernetes.io/scheme',
    'haproxy.org/auth-secret',
    'konghq.com/plugins',
    'kubernetes.io/ingress.allow-http',
    'cert-manager.io/cluster-issuer',
  ].map((key) => ['Ingress', `metadata annotations ${key}`, ['protection']]),
  ['Ingress', 'metadata annotations nginx.ingress.kubernetes.io/proxy-body-size', []],
  ['Ingress', 'metadata annotations example.com/author', []],
  ['Deployment', 'spec template spec securityContext runAsUser', ['protection']],
  ['Deployment', 'spec template spec securityContext', []],
  ['Widget', 'spec podSecurityContext', ['protection']],
  ['ServiceAccount', 'automountServiceAccountToken', ['protection']],
  ['ConfigMap', 'data automountServiceAccountToken', []],
])('%s %s is guarded by %j', (kind, words, rules) => {
  expect(pathGuards(object(kind), path(words))).toEqual(rules);
});

test('guards that depend on the rest of the object', () => {
  const addon = { labels: { 'addonmanager.kubernetes.io/mode': 'Reconcile' } };
  expect(pathGuards({ ...object('ClusterRole'), aggregationRule: {} }, path('rules'))).toEqual(['injected']);
  expect(pathGuards(object('ConfigMap', { namespace: 'kube-system' }), path('data a'))).toEqual(['system']);
  expect(pathGuards(object('ConfigMap', addon), path('data a'))).toEqual(['system']);
});

test('a custom kind is not taken for the built-in one of the same name', () => {
  const knative = { ...object('Service'), apiVersion: 'serving.knative.dev/v1' };
  expect(pathGuards(knative, path('spec type'))).toEqual([]);
});

test.each([
  ['metadata annotations kubectl.kubernetes.io/last-applied-configuration', 'Helm', true],
  ['metadata annotations meta.helm.sh/release-name', 'Helm', true],
  ['metadata labels helm.sh/chart', 'Helm', true],
  ['metadata labels app.kubernetes.io/managed-by', 'Helm', true],
  ['metadata labels app.kubernetes.io/managed-by', 'terraform', false],
  ['spec template metadata labels helm.sh/chart', 'Helm', false],
])('%s, managed by %s, is bookkeeping: %s', (words, managedBy, expected) => {
  expect(
    isBookkeeping(path(words), { name: 'x', labels: { 'app.kubernetes.io/managed-by': managedBy } }),
  ).toBe(expected);
});
