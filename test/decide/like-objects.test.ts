import { expect, test } from 'vitest';
import { planFor } from './subject.js';

const MANAGED_BY = 'app.kubernetes.io/managed-by';
const entry = (manager, operation, fieldsV1) => ({ manager, operation, apiVersion: 'v1', fieldsV1 });
const managedFields = [
  entry('kustomize-controller', 'Apply', { 'f:data': { 'f:a': {} } }),
  entry('kubectl-create', 'Update', {
    'f:data': { 'f:old': {} },
    'f:metadata': { 'f:labels': { [`f:${MANAGED_BY}`]: {} } },
  }),
];
const object = (metadata = {}, kind = 'ConfigMap') => ({
  apiVersion: 'v1',
  kind,
  metadata: { name: 'x', managedFields, ...metadata },
});

test.each([
  ['kind', object({}, 'Secret'), {}],
  ['namespace', object({ namespace: 'kube-system' }), {}],
  ['add-on label', object({ labels: { 'addonmanager.kubernetes.io/mode': 'Reconcile' } }), {}],
  ['managed-by label', object({ labels: { [MANAGED_BY]: 'Helm' } }), {}],
  [
    'ignored path',
    object(),
    {
      apps: {
        about: () => ({
          app: { report() {}, exemptions: () => ({ managers: [], paths: [[{ name: 'data' }]] }) },
        }),
      },
    },
  ],
  ['manifest', object(), { next: { ...object(), data: { old: '1' } } }],
])('like objects share decisions, but not with one whose %s differs', (_, other, facts) => {
  const [, second, third] = ['a', 'b', 'c'].map((name) => planFor(object({ name })).decisions);
  expect(third).toBe(second);
  const { decisions } = planFor(other, facts);
  expect(decisions).not.toEqual(third);
  // With findings, nothing is shared.
  expect(decisions).toEqual(planFor(other, facts, {}).decisions);
});
