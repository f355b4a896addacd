import { expect, test } from 'vitest';
import { ReportBuilder } from '../../src/report/builder.js';
import { scanFiles } from '../../src/run/scan/scan-files.js';
import { instructionsFor } from '../decide/subject.js';
import { folderWith, refusal } from '../input/helpers.js';

const entry = (manager, operation, apiVersion) => ({
  manager,
  operation,
  apiVersion,
  fieldsV1: { 'f:spec': { 'f:a': {} } },
});

function object(type, name, metadata = {}, managers = ['helm']) {
  const [apiVersion, kind] = type.split(' ');
  const managedFields = [
    entry('argocd-controller', 'Apply', apiVersion),
    ...managers.map((manager) => entry(manager, 'Update', apiVersion)),
  ];
  return { apiVersion, kind, metadata: { name, managedFields, ...metadata }, spec: { a: 1 } };
}

const DUMP = [
  object('v1 Namespace', 'shop'),
  object('apps/v1 Deployment', 'web', { namespace: 'shop', labels: { tier: 'front', size: '3' } }),
  object('networking.k8s.io/v1 NetworkPolicy', 'deny', { namespace: 'shop', labels: { tier: 'back' } }),
  object('a.io/v1 Gateway', 'edge', { namespace: 'blog' }),
];

async function scan(files, scope = {}, rest = {}) {
  const everything = {
    args: [],
    namespaces: [],
    allNamespaces: false,
    excludeNamespaces: [],
    excludeTypes: [],
  };
  const brief = { scope: { ...everything, ...scope }, ...instructionsFor(), check: false, ...rest };
  const builder = new ReportBuilder({ command: 'scan', listsAll: brief.all });
  await scanFiles([folderWith(files)], brief, { progress() {}, resultsFor: builder.resultsFor });
  return builder.build(true);
}

test.each([
  [{}, 'deny edge shop web'],
  [{ args: ['deploy,NetworkPolicies'] }, 'deny web'],
  [{ args: ['gateways.a.io'] }, 'edge'],
  [{ args: ['deployment.v1.apps/web', 'ns/shop'], namespaces: ['shop'] }, 'shop web'],
  [{ args: ['all'] }, 'web'],
  [{ namespaces: ['shop'] }, 'deny web'],
  [{ excludeNamespaces: ['shop'] }, 'edge'],
  [{ excludeTypes: ['netpol,*.a.io', 'secrets'] }, 'shop web'],
  [{ selector: 'tier' }, 'deny web'],
  [{ selector: '!tier' }, 'edge shop'],
  [{ selector: 'tier!=front' }, 'deny edge shop'],
  [{ selector: 'tier in (front, back),size>2' }, 'web'],
  [{ selector: 'constructor' }, ''],
])('%j covers %s', async (scope, names) => {
  const { objects, summary } = await scan({ 'a.json': DUMP }, scope);
  expect(
    objects
      .map(({ name }) => name)
      .sort()
      .join(' '),
  ).toBe(names);
  expect(summary.scanned).toBe(objects.length);
});

test.each([
  [{ args: ['deploymnt'] }, 'Did you mean "deployment"'],
  [{ namespaces: ['shpo'] }, 'no object in namespace "shpo"'],
  [{ selector: 'tier in front' }, 'not valid'],
])('%j is refused, not called clean', async (scope, message) => {
  expect(await refusal(scan({ 'a.json': DUMP }, scope))).toContain(message);
});

test('a named object that is absent makes the report incomplete', async () => {
  const { errors, summary } = await scan({ 'a.json': DUMP }, { args: ['deploy/web', 'deploy/api'] });
  expect(errors.map(({ resource }) => resource)).toEqual(['deploy/api']);
  expect(summary.scanned).toBe(1);
});

test('an empty List is a result, and an empty file is a mistake', async () => {
  expect((await scan({ 'a.json': { kind: 'List', items: [] } })).summary.scanned).toBe(0);
  expect(await refusal(scan({ 'a.json': '\n' }))).toContain('There is nothing in');
});

test('an object counts once, as its newest copy that has managedFields', async () => {
  const copies = [
    object('v1 Service', 'a', { uid: '1', resourceVersion: '10' }, []),
    object('v1 Service', 'a', { uid: '1', resourceVersion: '9' }),
    object('v1 Service', 'a', { uid: '1', resourceVersion: '11', managedFields: [] }),
  ];
  for (const order of [copies, copies.toReversed()]) {
    expect((await scan({ 'a.json': order })).summary).toMatchObject({ scanned: 1, clean: 1 });
  }
  const mixed = await scan({ 'a.json': [...copies, object('v1 Service', 'a', { uid: '2' })] });
  expect(mixed.summary).toMatchObject({ scanned: 2, clean: 1, fixable: 1 });
  expect(mixed.warnings).toEqual([expect.stringContaining('different uids')]);
});

test('a file without managedFields is named, even beside one that has them', async () => {
  const files = { 'a.json': DUMP, 'b.json': object('v1 Service', 'a', { managedFields: undefined }) };
  const report = await scan(files);
  expect(report.summary).toMatchObject({ clean: 0, skipped: 1 });
  expect(report.warnings).toEqual([expect.stringMatching(/b\.json: .*--show-managed-fields/)]);
  expect(report.errors).toEqual([]);
  expect((await scan(files, {}, { check: true })).errors).toHaveLength(1);
});
