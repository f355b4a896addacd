// What an app's own settings mean for `check`, `diff` and `fix`.
import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  application,
  APPLICATION,
  HELM_RELEASE,
  helmRelease,
  IN_CLUSTER,
  kustomization,
  KUSTOMIZATION,
} from '../deployers/manifests.js';
import { connect } from '../support/api.js';
import { startControlPlane } from '../support/control-plane.js';
import { folderWith } from '../support/files.js';
import { runCommand } from '../support/in-process.js';
import { ARGO, configMap, crdOf, deployment, FLUX } from '../support/objects.js';
import { inRelease, releaseRecord } from '../support/releases.js';

let server, api;

beforeAll(async () => {
  server = await startControlPlane();
  api = connect(server);
  await Promise.all([KUSTOMIZATION, HELM_RELEASE, APPLICATION].map((type) => api.installCrd(crdOf(type))));
});

afterAll(async () => {
  api?.close();
  await server?.stop();
});

async function run(...args) {
  const { code, json, stderr } = await runCommand([...args, '--all', '-o', 'json'], {
    kubeconfig: server.kubeconfig,
  });
  expect(json, stderr).toBeDefined();
  return { code, objects: json.objects };
}
const gitWith = (manifest) => folderWith({ 'git.json': manifest });
const claim = (namespace, storageClassName) => ({
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { namespace, name: 'data' },
  spec: { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
});

test("a Kustomization's force lets an immutable field change", async () => {
  const namespace = await api.freshNamespace();
  await api.apply(FLUX, claim(namespace, 'slow'));
  const git = gitWith(claim(namespace, 'fast'));
  expect((await run('check', git)).code).toBe(1);
  await api.create('test-setup', kustomization(namespace, 'shop', [claim(namespace, '')], { force: true }));
  expect(await run('check', git)).toMatchObject({ code: 0, objects: [{ apply: { recreates: true } }] });
});

test('with RespectIgnoreDifferences, Argo CD sends the live value of an ignored field', async () => {
  const namespace = await api.freshNamespace();
  await api.apply(ARGO, claim(namespace, 'slow'));
  const git = gitWith(claim(namespace, 'fast'));
  const ignoreDifferences = [{ kind: 'PersistentVolumeClaim', jsonPointers: ['/spec/storageClassName'] }];
  const app = (...options) =>
    application(namespace, 'shop', [claim(namespace, '')], {
      ignoreDifferences,
      syncPolicy: { syncOptions: ['ServerSideApply=true', ...options] },
    });
  await api.apply('test-setup', app());
  expect((await run('check', git)).code).toBe(1);
  await api.apply('test-setup', app('RespectIgnoreDifferences=true'));
  expect((await run('check', git)).code).toBe(0);
});

test('the manager that Argo CD takes over is named on the Application', async () => {
  const namespace = await api.freshNamespace();
  const git = configMap(namespace, 'web', { a: '1' });
  await api.create('installer', configMap(namespace, 'web', { a: '1', old: '1' }));
  await api.apply(ARGO, git);
  const app = application(namespace, 'shop', [git]);
  const annotations = { 'argocd.argoproj.io/client-side-apply-migration-manager': 'installer' };
  await api.create('test-setup', { ...app, metadata: { ...app.metadata, annotations } });
  const [{ forecast }] = (await run('migrate', 'cm', '-n', namespace, '--dry-run')).objects;
  expect(forecast.byController).toMatchObject([{ path: '.data.old' }]);
});

test("Argo CD's own tracking label, and a HelmRelease's commonMetadata, are no differences", async () => {
  const namespace = await api.freshNamespace();
  const [tracked, released] = ['tracked', 'released'].map((name) => configMap(namespace, name, { a: '1' }));
  const labelled = (manifest, labels) => ({ ...manifest, metadata: { ...manifest.metadata, labels } });
  await api.create(
    'test-setup',
    configMap(namespace, 'argocd-cm', { 'application.instanceLabelKey': 'example.com/app' }),
  );
  await api.create('test-setup', application(namespace, 'shop', [tracked]));
  await api.clientSideApply('kubectl-client-side-apply', labelled(tracked, { 'example.com/app': 'shop' }));
  await api.apply(ARGO, labelled(tracked, { 'example.com/app': 'shop' }));

  await api.create(
    'test-setup',
    helmRelease(namespace, 'web', [released], { commonMetadata: { labels: { team: 'shop' } } }),
  );
  await api.create('Helm', releaseRecord(namespace, 'web', [released]));
  await api.apply('helm-controller', inRelease(labelled(released, { team: 'shop' }), 'web'));

  const git = folderWith({ 'a.json': tracked, 'b.json': released });
  expect((await run('diff', 'cm/tracked', 'cm/released', '-n', namespace, '--source', git)).code).toBe(0);
  expect((await run('check', git)).code).toBe(0);
});

test('an app that lists an object it never wrote is its deployer, which migrate must be told', async () => {
  const namespace = await api.freshNamespace();
  const git = deployment(namespace, 'web');
  await api.create('kubectl-create', deployment(namespace, 'web', { env: ['OLD'] }));
  await api.create('test-setup', application(namespace, 'shop', [git]));
  const scope = ['deploy', '-n', namespace, '--source', gitWith(git)];
  expect(await run('diff', ...scope)).toMatchObject({
    code: 1,
    objects: [{ target: ARGO, differences: [{ by: 'former-deployer' }] }],
  });
  expect((await run('migrate', ...scope, '--yes')).objects).toMatchObject([
    { status: 'review', inferred: true },
  ]);
  expect((await run('fix', ...scope, '--dry-run', '--wait=0')).objects).toMatchObject([
    { status: 'fixable' },
  ]);
});

test("with -A, a manifest that names no namespace goes to its app's destination", async () => {
  const files = {};
  const namespaces = { shop: await api.freshNamespace(), pay: await api.freshNamespace() };
  for (const [name, namespace] of Object.entries(namespaces)) {
    const manifests = (where) => [
      configMap(where, 'settings', { app: name }),
      configMap(where, `only-${name}`, { a: '1' }),
    ];
    for (const manifest of manifests(namespace)) await api.apply(ARGO, manifest);
    await api.create(
      'test-setup',
      application(namespace, name, manifests(namespace), { destination: { server: IN_CLUSTER, namespace } }),
    );
    const items = [...manifests(undefined), configMap(undefined, `new-${name}`, {})];
    for (const item of items) files[`${name}/${item.metadata.name}.json`] = item;
  }
  const git = folderWith(files);
  const placed = (objects) =>
    objects
      .filter(({ basis }) => basis === 'source')
      .map(({ namespace, name }) => `${namespace}/${name}`)
      .sort();
  const expected = Object.entries(namespaces)
    .flatMap(([name, namespace]) =>
      ['settings', `only-${name}`, `new-${name}`].map((each) => `${namespace}/${each}`),
    )
    .sort();

  const checked = await run('check', git, '-A');
  expect([checked.code, placed(checked.objects)]).toEqual([0, expected]);
  const { objects } = await run('diff', 'cm', '-A', '--source', git);
  expect(placed(objects)).toEqual(expected);
  expect(objects.filter(({ name }) => name === 'settings').map(({ status }) => status)).toEqual([
    'clean',
    'clean',
  ]);
});
