import { afterAll, beforeAll, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { helmRelease, kustomization } from '../deployers/manifests.js';
import { LAST_APPLIED } from '../support/api.js';
import { changesBetween } from '../support/changes.js';
import { managersOf, startWorkbench } from './workbench.js';

// Flux's manifests, CRDs and CLI are real. Its controllers do not run: a bare forced apply plays them.

const FROM_GIT = { prune: true, sourceRef: { kind: 'GitRepository', name: 'flux-system' } };
const FROM_CHART = { chartRef: { kind: 'OCIRepository', name: 'web' } };

let bench, exported;

beforeAll(async () => {
  bench = await startWorkbench();
  exported = await bench.flux(['install', '--export']);
  await bench.kubectl(['apply', '-f', '-'], exported);
  await bench.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
});

afterAll(() => bench?.stop());

async function createApp({ status, ...app }) {
  const entries = status.inventory.entries.map((entry) => ({ ...entry, v: 'v1' }));
  await bench.api.create('flux', app);
  await bench.api.patch('controller', app, { status: { inventory: { entries } } }, { subresource: 'status' });
  return app;
}

test("Flux's own manifests, applied by kubectl and taken over, lose only the last-applied annotation", async () => {
  const { api, fieldmend } = bench;
  const manifests = parseAllDocuments(exported).flatMap((document) => document.toJS() ?? []);
  expect(manifests).toHaveLength(32);
  const reconcile = () =>
    Promise.all(manifests.map((manifest) => api.apply('kustomize-controller', manifest)));
  const before = await reconcile();
  await createApp(kustomization('flux-system', 'flux-system', manifests, FROM_GIT));

  const scope = ['--app', 'kustomization/flux-system/flux-system'];
  const { objects, summary } = await fieldmend(['migrate', ...scope, '--yes']);
  expect(summary).toMatchObject({ scanned: manifests.length, migrated: manifests.length });
  const foreseen = objects.flatMap(({ forecast }) => forecast.changes);
  expect(foreseen.filter(({ bookkeeping }) => !bookkeeping)).toEqual([]);
  expect(objects.filter(({ forecast }) => forecast.rollout)).toEqual([]);

  for (const [index, object] of (await reconcile()).entries()) {
    const name = `${object.kind}/${object.metadata.name}`;
    const changed = changesBetween(before[index], object).map(({ path }) => path);
    expect(changed, name).toEqual([`.metadata.annotations.${LAST_APPLIED}`]);
    expect(managersOf(object), name).not.toContain('kubectl-client-side-apply/Update');
  }

  const second = await fieldmend(['scan', ...scope, '--check', '--strict']);
  expect(second.summary).toMatchObject({ clean: manifests.length });
  expect((await fieldmend(['scan', '-A', '--check'])).summary.fixable).toBe(0);
  await fieldmend(['verify']);
});

const annotated = (name) => ({
  metadata: { annotations: { [`reconcile.fluxcd.io/${name}`]: expect.any(String) } },
});
const resumed = { spec: expect.not.objectContaining({ suspend: true }) };

test.each([
  ['a Kustomization', kustomization, 'kustomize-controller', FROM_GIT, annotated('requestedAt')],
  ['a suspended one', kustomization, 'kustomize-controller', { ...FROM_GIT, suspend: true }, resumed],
  ['a HelmRelease', helmRelease, 'helm-controller', FROM_CHART, annotated('forceAt')],
])('the Flux CLI obeys the command reported for %s', async (_, appOf, manager, spec, expected) => {
  const { api, fieldmend, flux } = bench;
  const namespace = await api.freshNamespace();
  const git = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name: 'web' }, data: { a: '1' } };
  await api.apply(manager, git);
  const app = await createApp(appOf(namespace, 'web', [git], spec));

  const { objects } = await fieldmend(['scan', 'cm', '-n', namespace, '--all']);
  const [, ...args] = objects[0].app.reconcile.split(' ');
  // It makes its request, then waits for a controller that is not there.
  await flux([...args, '--timeout=5s']).catch((error) => expect(error.message).toContain('waiting for'));
  expect(await api.get(app)).toMatchObject(expected);
});
