// The table of defaults against a real server. Every create is a dry run, so nothing here is ever stored or called.
import { describe, expect, it } from 'vitest';
import { parseFieldsV1 } from '../../src/model/fieldset/fields-v1.js';
import { resolves } from '../../src/model/fieldset/resolve.js';
import { leavesOf } from '../../src/model/fieldset/set.js';
import { qualifiedKind } from '../../src/model/object/object.js';
import { patternOfPath, SERVER_DEFAULTS } from '../../src/compare/built-in/default-paths.js';
import { isServerDefault } from '../../src/compare/defaults.js';
import { api } from '../support/shared-server.js';

const labels = { app: 'web' };
const selector = { matchLabels: labels };
const httpGet = { httpGet: { port: 80 } };
const storage = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };

const containers = (prefix, rest) =>
  [httpGet, { grpc: { port: 81 } }].map((probe, index) => ({
    name: `${prefix}-${index}`,
    image: 'nginx:1.27',
    ports: [{ containerPort: 80 }],
    env: [{ name: 'POD', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }],
    livenessProbe: probe,
    readinessProbe: probe,
    startupProbe: probe,
    lifecycle: { postStart: httpGet, preStop: httpGet },
    ...rest,
  }));

const volumes = Object.entries({
  configMap: { name: 'a' },
  secret: { secretName: 'a' },
  downwardAPI: { items: [{ path: 'a', fieldRef: { fieldPath: 'metadata.name' } }] },
  projected: { sources: [{ serviceAccountToken: { path: 'a' } }] },
  hostPath: { path: '/a' },
  ephemeral: { volumeClaimTemplate: { metadata: { labels }, spec: storage } },
  iscsi: { targetPortal: 'portal.invalid', iqn: 'iqn.2001-04.com.example:a', lun: 1 },
  rbd: { monitors: ['monitor.invalid'], image: 'a' },
  azureDisk: { diskName: 'a', diskURI: 'https://disks.invalid/a.vhd' },
}).map(([type, source]) => ({ name: type.toLowerCase(), [type]: source }));

const pod = {
  serviceAccountName: 'web',
  containers: containers('web'),
  initContainers: containers('sidecar', { restartPolicy: 'Always' }),
  volumes,
};
const template = { metadata: { labels }, spec: pod };
const job = { template: { metadata: { labels }, spec: { ...pod, restartPolicy: 'Never' } } };
const ports = [{ port: 80 }];
const webhooks = [
  {
    name: 'a.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { service: { namespace: 'a', name: 'a' } },
  },
];
const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
const rule = { apiGroups: ['a.example.com'], apiVersions: ['v1'], operations: ['CREATE'], resources: ['a'] };
const crd = {
  metadata: { name: 'things.defaults.example.com' },
  spec: {
    group: 'defaults.example.com',
    scope: 'Namespaced',
    names: { kind: 'Thing', plural: 'things' },
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
  },
};

/** The least that each kind can declare while still having every part that has defaults. */
const MANIFESTS = [
  ['v1 Pod', { spec: pod }],
  ['v1 PodTemplate', { template }],
  ['v1 ReplicationController', { spec: { template } }],
  ['apps/v1 ReplicaSet', { spec: { selector, template } }],
  ['apps/v1 Deployment', { spec: { selector, template } }],
  ['apps/v1 DaemonSet', { spec: { selector, template } }],
  ['apps/v1 StatefulSet', { spec: { selector, template, serviceName: 'web' } }],
  ['batch/v1 Job', { spec: job }],
  ['batch/v1 CronJob', { spec: { schedule: '0 0 * * *', jobTemplate: { metadata: { labels }, spec: job } } }],
  [
    'v1 Service',
    { spec: { ports } },
    { spec: { ports, type: 'LoadBalancer', sessionAffinity: 'ClientIP' } },
    { spec: { ports, type: 'LoadBalancer', externalTrafficPolicy: 'Local' } },
  ],
  ['v1 Secret', { data: { a: 'YQ==' } }],
  ['v1 ConfigMap', { data: { a: 'a' } }],
  ['v1 Namespace', {}],
  [
    'v1 PersistentVolume',
    { spec: { accessModes: storage.accessModes, capacity: { storage: '1Gi' }, hostPath: { path: '/a' } } },
  ],
  ['v1 PersistentVolumeClaim', { spec: storage }],
  ['networking.k8s.io/v1 NetworkPolicy', { spec: { ingress: [{ ports }] } }],
  [
    'networking.k8s.io/v1 Ingress',
    { spec: { defaultBackend: { service: { name: 'web', port: { number: 80 } } } } },
  ],
  [
    'networking.k8s.io/v1 IngressClass',
    { spec: { controller: 'example.com/a', parameters: { kind: 'A', name: 'a' } } },
  ],
  [
    'autoscaling/v2 HorizontalPodAutoscaler',
    { spec: { scaleTargetRef, maxReplicas: 3, behavior: { scaleDown: { stabilizationWindowSeconds: 60 } } } },
  ],
  ['policy/v1 PodDisruptionBudget', { spec: { selector, minAvailable: 1 } }],
  [
    'rbac.authorization.k8s.io/v1 RoleBinding',
    { roleRef: { kind: 'Role', name: 'a' }, subjects: [{ kind: 'User', name: 'a' }] },
  ],
  ['scheduling.k8s.io/v1 PriorityClass', { value: 1 }],
  ['storage.k8s.io/v1 StorageClass', { provisioner: 'example.com/a' }],
  ['storage.k8s.io/v1 CSIDriver', { spec: {} }],
  ['apiextensions.k8s.io/v1 CustomResourceDefinition', crd],
  ['admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration', { webhooks }],
  ['admissionregistration.k8s.io/v1 MutatingWebhookConfiguration', { webhooks }],
  [
    'admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy',
    { spec: { matchConstraints: { resourceRules: [rule] }, validations: [{ expression: 'true' }] } },
  ],
].map(([name, ...bodies]) => {
  const [apiVersion, kind] = name.split(' ');
  return { apiVersion, kind, bodies };
});

const namespace = await api.freshNamespace('defaults');
await api.create('test-setup', {
  apiVersion: 'v1',
  kind: 'ServiceAccount',
  metadata: { name: 'web', namespace },
});

/** Every place where `stored` has a value and `sent` has none, spelled as in the table. */
function filledIn(stored, sent, pattern = '') {
  const parts = typeof stored === 'object' && stored !== null ? Object.entries(stored) : [];
  const beneath = parts.flatMap(([key, part]) =>
    filledIn(part, sent?.[key], Array.isArray(stored) ? `${pattern}[]` : `${pattern}.${key}`),
  );
  return sent === undefined ? [pattern.slice(1), ...beneath] : beneath;
}

describe.each(MANIFESTS)('$kind', ({ apiVersion, kind, bodies }) => {
  const type = { apiVersion, kind };
  const created = () =>
    Promise.all(
      bodies.map(async (body) => {
        const sent = { ...type, metadata: { name: 'defaults', namespace, labels }, ...body };
        return { sent, stored: await api.create('creator', sent, { dryRun: true }) };
      }),
    );

  it('whatever its creator comes to own without declaring it is in the table, and nothing that it must declare', async () => {
    const results = await created();
    const owned = results.flatMap(({ sent, stored }) => {
      const { fieldsV1 } = stored.metadata.managedFields.find(({ manager }) => manager === 'creator');
      return leavesOf(parseFieldsV1(fieldsV1)).map((path) => ({ path, sent }));
    });
    const patterns = (test) => [...new Set(owned.filter(test).map(({ path }) => patternOfPath(path)))];
    const undeclared = patterns(({ path, sent }) => !resolves(sent, path));
    const inTable = patterns(({ path }) => isServerDefault(type, path));
    expect(owned.length).toBeGreaterThan(0);
    expect(inTable.sort()).toEqual(undeclared.sort());
  });

  it('the server fills in everything that the table lists', async () => {
    const filled = (await created()).flatMap(({ sent, stored }) => filledIn(stored, sent));
    expect(
      SERVER_DEFAULTS[qualifiedKind(type)]?.filter((pattern) => !filled.includes(pattern)) ?? [],
    ).toEqual([]);
  });
});

it('every kind in the table is tried', () => {
  expect(MANIFESTS.map(qualifiedKind)).toEqual(expect.arrayContaining(Object.keys(SERVER_DEFAULTS)));
});
