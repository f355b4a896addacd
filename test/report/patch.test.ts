import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { change, forecast, object, preview, render, report, scan } from './reports.js';

// test/e2e/reports.test.ts gives patches to the real Kustomize.

const documentsIn = (text) => parseAllDocuments(text, { version: '1.1' }).map((document) => document.toJS());

test('has a patch for each object that loses a value in this run', async () => {
  const patches = documentsIn(await render(preview, 'patch'));
  expect(patches.map(({ metadata }) => metadata.name)).toEqual(['flags', 'flags-eu', 'web']);
  const containers = [{ name: 'web', env: [{ name: 'OLD', value: '1' }], imagePullPolicy: 'Always' }];
  expect(patches[2]).toEqual({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web', namespace: 'shop' },
    spec: { template: { spec: { containers } } },
  });
});

test('names a Secret in a comment, and makes no patch of it', async () => {
  const secret = object('token', {
    kind: 'Secret',
    forecast: forecast([change(['f:data', 'f:a'], { from: '(redacted)' })]),
  });
  const text = await render(report([secret]), 'patch');
  expect(text).toContain('# Secret shop/token: 1 value left out');
  expect(documentsIn(text)).toEqual([]);
});

test("a field within a custom resource's list is left to be set by hand", async () => {
  const changes = [change(['f:spec', 'f:ports', 'k:{"name":"a"}', 'f:size'], { from: 3 })];
  const text = await render(
    report([object('w', { apiVersion: 'example.com/v1', forecast: forecast(changes) })]),
    'patch',
  );
  expect(text).toContain('#   .spec.ports[name="a"].size: 3\n');
  expect(documentsIn(text)).toEqual([]);
});

test('a scan says where values come from', async () => {
  expect(await render(scan, 'patch')).toContain('migrate --dry-run -o patch');
});
