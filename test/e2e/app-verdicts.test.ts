// What an app's own settings mean for `check`, `diff` and `fix`.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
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
import { ARGO, claim, configMap, crdOf, deployment, FLUX, service } from '../support/objects.js';
import { waitFor } from '../support/processes.js';
import { inRelease, releaseRecord } from '../support/releases.js';

const BUNDLE = { apiVersion: 'fleet.cattle.io/v1alpha1', kind: 'BundleDeployment' };

let server, api;

beforeAll(async () => {
  server = await startControlPlane();
  api = connect(server);
  await Promise.all(
    [KUSTOMIZATION, HELM_RELEASE, APPLICATION, BUNDLE].map((type) => api.installCrd(crdOf(type))),
  );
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
test("a Kustomization's force lets an immutable field change, and deletes a claim to do so", async () => {
  const namespace = await api.freshNamespace();
  await api.apply(FLUX, claim(namespace, 'data', 'slow'));
  const git = gitWith(claim(namespace, 'data', 'fast'));
  expect((await run('check', git)).code).toBe(1);
  await api.create(
    'test-setup',
    kustomization(namespace, 'shop', [claim(namespace, 'data', '')], { force: true }),
  );
  const apply = { verdict: 'passes', recreates: true, hazard: 'data' };
  expect(await run('check', git)).toMatchObject({ code: 1, objects: [{ apply }] });
  expect((await run('check', git, '--allow-delete', 'pvc/data')).code).toBe(0);
});

test('with RespectIgnoreDifferences, Argo CD sends the live value of an ignored field', async () => {
  const namespace = await api.freshNamespace();
  await api.apply(ARGO, claim(namespace, 'data', 'slow'));
  const git = gitWith(claim(namespace, 'data', 'fast'));
  const ignoreDifferences = [{ kind: 'PersistentVolumeClaim', jsonPointers: ['/spec/storageClassName'] }];
  const app = (...options) =>
    application(namespace, 'shop', [claim(namespace, 'data', '')], {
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

describe('what Flux sends', () => {
  const web = (namespace, metadata, port) => {
    const manifest = service(namespace, 'web', { ports: [{ port: 80, ...port }] });
    return { ...manifest, metadata: { ...manifest.metadata, ...metadata } };
  };
  const moved = (manifest) => ({ ...manifest, spec: { ...manifest.spec, clusterIP: 'None' } });
  const mark = (name, value) => ({ [`kustomize.toolkit.fluxcd.io/${name}`]: value });

  test('resets a targetPort that was set by hand, unless it ignores that', async () => {
    const namespace = await api.freshNamespace();
    await api.apply(FLUX, web(namespace));
    await api.strategicPatch('k9s', web(namespace), { spec: { ports: [{ port: 80, targetPort: 8080 }] } });
    const git = gitWith(web(namespace));
    expect((await run('check', git)).objects[0].apply.overwrites).toEqual([
      expect.stringContaining('targetPort'),
    ]);
    expect((await run('diff', '-n', namespace, '--source', git)).objects[0].differences).toMatchObject([
      { nextApply: 'resets' },
    ]);
    const ignore = [{ paths: ['/spec/ports/0/targetPort'] }];
    await api.create('test-setup', kustomization(namespace, 'shop', [web(namespace)], { ignore }));
    expect((await run('check', git)).objects[0].apply).toEqual({ verdict: 'passes', blockers: [] });
  });

  test("is checked under ssa: Merge, which keeps kubectl's fields, and not under ssa: Ignore", async () => {
    const namespace = await api.freshNamespace();
    const merging = web(namespace, { annotations: mark('ssa', 'Merge') });
    await api.apply(FLUX, merging);
    await api.patch('kubectl-edit', merging, { spec: { sessionAffinity: 'ClientIP' } });
    expect((await run('check', gitWith(merging))).objects[0].apply).toEqual({
      verdict: 'passes',
      blockers: [],
    });
    expect((await run('diff', '-n', namespace, '--source', gitWith(merging))).code).toBe(0);
    expect(await run('check', gitWith(moved(merging)))).toMatchObject({
      code: 1,
      objects: [{ apply: { verdict: 'refused' } }],
    });
    const ignoring = moved(web(namespace, { annotations: mark('ssa', 'Ignore') }));
    expect(await run('check', gitWith(ignoring))).toMatchObject({
      code: 0,
      objects: [{ reason: 'opted-out' }],
    });
  });

  test.each([
    ['a label in Git', {}, { labels: mark('force', 'enabled') }],
    ['a live annotation', { annotations: mark('force', 'Enabled') }, {}],
  ])('is forced by %s', async (_, live, inGit) => {
    const namespace = await api.freshNamespace();
    await api.apply(FLUX, web(namespace, live));
    expect((await run('check', gitWith(moved(web(namespace, inGit))))).objects[0].apply.recreates).toBe(true);
  });

  test("is not forced past a quota's 403", async () => {
    const namespace = await api.freshNamespace();
    const forced = web(namespace, { labels: mark('force', 'enabled') });
    await api.apply(FLUX, forced);
    const hard = { 'services.nodeports': '0' };
    const quota = await api.create('test', {
      apiVersion: 'v1',
      kind: 'ResourceQuota',
      metadata: { namespace, name: 'q' },
      spec: { hard },
    });
    await api.patch('test', quota, { status: { hard, used: hard } }, { subresource: 'status' });
    const git = gitWith({ ...forced, spec: { ...forced.spec, type: 'NodePort' } });
    await waitFor('the quota to count', async () => (await run('check', git)).code === 1);
    expect((await run('check', git)).objects[0].apply).toMatchObject({
      verdict: 'refused',
      message: expect.stringContaining('quota'),
    });
  });
});

test.each([
  [
    'helm-controller',
    (namespace, live) => helmRelease(namespace, 'web', [live], { upgrade: { force: true } }),
  ],
  [
    'fleetagent',
    (namespace) => ({
      ...BUNDLE,
      metadata: { namespace, name: 'web' },
      spec: { options: { helm: { force: true } } },
    }),
  ],
])('%s replaces an object whole where it is set to force', async (manager, settings) => {
  const namespace = await api.freshNamespace();
  const manifest = configMap(namespace, 'web', { a: '1' });
  await api.create(manager, inRelease(manifest, 'web'));
  await api.create(manager, releaseRecord(namespace, 'web', [manifest], { method: 'csa' }));
  await api.patch('kubectl-edit', manifest, { data: { hotfix: '1' } });
  const overwrites = async () => (await run('check', gitWith(manifest))).objects[0].apply.overwrites;
  expect(await overwrites()).toBeUndefined();
  await api.create('test-setup', settings(namespace, manifest));
  expect(await overwrites()).toEqual(['.data.hotfix']);
});

test("Pulumi takes over kubectl's fields before it applies, and conflicts only with others", async () => {
  const manifest = configMap(await api.freshNamespace(), 'web', { a: '1', b: '1', c: '1' });
  const check = async () => (await run('check', gitWith(manifest))).objects[0].apply;
  await api.apply('pulumi-kubernetes-1a2b3c4d', manifest);
  await api.patch('kubectl-edit', manifest, { data: { a: '2' } });
  expect(await check()).toMatchObject({ verdict: 'passes', overwrites: ['.data.a'] });
  await api.patch('k9s', manifest, { data: { b: '2' } });
  expect(await check()).toMatchObject({ verdict: 'conflict', blockers: [{ path: '.data.b' }] });
});

test('our own lack of the right to create is no verdict where a controller deploys', async () => {
  const namespace = await api.freshNamespace();
  const git = gitWith(configMap(namespace, 'web', {}));
  const metadata = { namespace, name: 'reader' };
  const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata };
  await api.create('test', {
    ...rbac,
    kind: 'Role',
    rules: [{ apiGroups: [''], resources: ['*'], verbs: ['get', 'patch'] }],
  });
  await api.create('test', {
    ...rbac,
    kind: 'RoleBinding',
    roleRef: { kind: 'Role', name: 'reader' },
    subjects: [{ kind: 'User', name: 'reader' }],
  });
  await waitFor(
    'the role to count',
    async () => (await run('check', git, '--as', 'reader', '--to', 'helm')).code === 1,
  );
  expect(await run('check', git, '--as', 'reader', '--to', FLUX)).toMatchObject({
    code: 3,
    objects: [{ status: 'failed' }],
  });
});
