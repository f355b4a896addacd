import { expect, test } from 'vitest';
import { restartsPods } from '../../src/forecast/rollout.js';
import { riskOf } from '../../src/guards/risk.js';
import { path } from '../model/fieldset/notation.js';

const VERSIONS = {
  Deployment: 'apps/v1',
  Ingress: 'networking.k8s.io/v1',
  Role: 'rbac.authorization.k8s.io/v1',
};
const POD = 'spec template spec';

test.each([
  ['Ingress', 'metadata annotations nginx.ingress.kubernetes.io/auth-url', undefined, 'security'],
  ['Ingress', 'metadata annotations', { a: '1', 'haproxy.org/allow-list': '10/8' }, 'security'],
  ['Ingress', 'metadata annotations nginx.ingress.kubernetes.io/rewrite-target', undefined, 'traffic'],
  ['Ingress', 'metadata labels team', undefined, 'metadata'],
  ['Role', 'rules', undefined, 'security'],
  ['Deployment', `${POD} serviceAccountName`, undefined, 'security'],
  ['Deployment', `${POD} volumes`, undefined, 'data'],
  ['Secret', 'data password', undefined, 'data'],
  ['Service', 'spec ports', undefined, 'traffic'],
  ['Deployment', `${POD} nodeSelector`, undefined, 'capacity'],
  ['Deployment', `${POD} containers env`, undefined, 'config'],
  ['ConfigMap', 'data resources', undefined, 'config'],
  ['ConfigMap', 'data metadata', undefined, 'config'],
])('%s %s with %j risks %s', (kind, words, value, risk) => {
  expect(riskOf({ apiVersion: VERSIONS[kind] ?? 'v1', kind }, path(words), value)).toBe(risk);
});

const outdated = { observedGeneration: 1, replicas: 2, updatedReplicas: 1 };
const onDelete = { updateStrategy: { type: 'OnDelete' } };
const partition = { updateStrategy: { rollingUpdate: { partition: 1 } } };

test.each([
  [{ template: 1 }, { template: 2 }, {}, true],
  [{ template: 1, ...onDelete }, { template: 2, ...onDelete }, {}, false],
  [{ template: 1, replicas: 0 }, { template: 2, replicas: 0 }, {}, false],
  [{ ordinals: { start: 5 }, ...onDelete }, onDelete, {}, true],
  [onDelete, {}, outdated, true],
  [partition, {}, outdated, true],
  [partition, {}, { ...outdated, updatedReplicas: 2 }, false],
  [{ minReadySeconds: 1 }, {}, outdated, false],
])('a StatefulSet that goes from %j to %j, with the status %j, rolls: %s', (from, to, status, rolls) => {
  const set = (spec) => ({
    apiVersion: 'apps/v1',
    kind: 'StatefulSet',
    metadata: { name: 'db', generation: 1 },
    spec,
    status,
  });
  expect(restartsPods(set(from), set(to))).toBe(rolls);
});
