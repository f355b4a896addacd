import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { ARGO, configMap, FLUX } from '../support/objects.js';
import { nextSecond } from '../support/processes.js';
import { startProxy } from '../support/proxy.js';
import { inRelease, releaseRecord } from '../support/releases.js';
import { fieldAt, sandbox } from '../support/sandbox.js';
import { api, fieldmend, server } from '../support/shared-server.js';

/** Installs ConfigMaps as the release `name`, with a record unless `record` is false. */
async function install(namespace, name, maps, record = {}) {
  const manifests = Object.entries(maps).map(([map, data]) => configMap(namespace, map, data));
  const verb = record?.method === 'csa' ? 'create' : 'apply';
  for (const manifest of manifests) await api[verb]('helm', inRelease(manifest, name));
  if (record) await api.create('helm', releaseRecord(namespace, name, manifests, record));
  return manifests;
}
const named = ({ json }) => Object.fromEntries(json.objects.map((object) => [object.name, object]));

test.each(['Secret', 'ConfigMap'])(
  'what a release in a %s declares is no leftover, whoever owns it',
  async (kind) => {
    const { namespace, scan, migrate } = await sandbox('cm/web');
    const [web] = await install(namespace, 'shop', { web: { level: 'info' } }, { kind });
    await api.patch('kubectl-edit', web, { data: { level: 'debug' } });

    expect(await scan()).toMatchObject({
      status: 'review',
      basis: 'release',
      release: { name: 'shop', revision: 1 },
    });
    const object = await migrate();
    expect(object.status).toBe('review');
    expect(object.apply.blockers).toEqual([
      {
        path: '.data.level',
        manager: 'kubectl-edit',
        since: expect.any(String),
        live: 'debug',
        wanted: 'info',
      },
    ]);
    expect(object.remedy.args).toEqual(['migrate', 'configmap/web', '-n', namespace, '--unblock']);
  },
);

test('a failed revision is what comes next, and is reported once', async () => {
  const { namespace, run } = await sandbox();
  const [a, b] = await install(namespace, 'shop', { a: { v: '1' }, b: { v: '1' } });
  await api.patch('kubectl-patch', a, { data: { v: 'mine' } });
  const failed = { revision: 2, status: 'failed', description: 'Upgrade "shop" failed: conflict' };
  await api.create('helm', releaseRecord(namespace, 'shop', [{ ...a, data: { v: '2' } }, b], failed));

  expect((await run('scan', 'cm', '-n', namespace)).json.failing).toEqual([
    expect.objectContaining({
      name: 'shop',
      message: failed.description,
      check: expect.stringContaining(`check -n ${namespace}`),
    }),
  ]);
  const checked = await run('check', '-n', namespace);
  expect([checked.code, checked.json.verdicts]).toMatchObject([1, { passes: 1, conflict: 1 }]);
  expect(named(checked).a.apply.blockers).toMatchObject([{ live: 'mine', wanted: '2' }]);
});

test('a pending release locks its objects', async () => {
  const { namespace, migrate } = await sandbox('cm/web');
  const [web] = await install(namespace, 'shop', { web: { a: '1' } });
  await api.patch('helm', web, { data: { old: '1' } });
  await api.create(
    'helm',
    releaseRecord(namespace, 'shop', [web], { revision: 2, status: 'pending-upgrade' }),
  );
  expect(await migrate()).toMatchObject({ status: 'skipped', reason: 'locked' });
});

test.each([
  ['is corrupt', Buffer.from('not gzip: hunter2')],
  ['is corrupt', gzipSync('{"manifest": "hunter2')],
  ['its manifest cannot be read', gzipSync(JSON.stringify({ manifest: 'a: [hunter2' }))],
  ['unpacks to more than', gzipSync(Buffer.alloc(40 * 2 ** 20, ' '))],
])('a record that %s gives one warning, and the run goes on', async (problem, packed) => {
  const { namespace, run } = await sandbox();
  await install(namespace, 'bad', { a: { v: '1' }, b: { v: '1' } }, { packed });
  await install(namespace, 'good', { c: { v: '1' } });
  const result = await run('migrate', 'cm/a', 'cm/b', 'cm/c', '-n', namespace, '--all', '--dry-run');
  expect([result.code, result.json.warnings]).toEqual([0, [expect.stringContaining(problem)]]);
  expect(result.json.objects.map(({ basis }) => basis)).toEqual(['ownership', 'ownership', 'release']);
  expect(result.stdout + result.stderr).not.toContain('hunter2');
});

test('records that are forbidden give one warning for them all', async () => {
  const { namespace, run } = await sandbox();
  await install(namespace, 'one', { a: { v: '1' } });
  await install(namespace, 'two', { b: { v: '1' } });
  const [apiVersion, metadata] = ['rbac.authorization.k8s.io/v1', { namespace, name: 'reader' }];
  await api.create('test-setup', {
    apiVersion,
    kind: 'Role',
    metadata,
    rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['list'] }],
  });
  await api.create('test-setup', {
    apiVersion,
    kind: 'RoleBinding',
    metadata,
    roleRef: { kind: 'Role', name: 'reader' },
    subjects: [{ kind: 'User', name: namespace }],
  });
  const { code, json } = await run('scan', 'cm', '-n', namespace, '--all', '--as', namespace);
  expect([code, json.warnings]).toEqual([0, [expect.stringContaining('forbidden')]]);
  expect(json.objects.map(({ basis }) => basis)).toEqual(['ownership', 'ownership']);
});

test('a release does not speak for an object that has moved on, or that its chart has dropped', async () => {
  const { namespace, run } = await sandbox();
  const [moved] = await install(namespace, 'shop', { moved: { a: '1', old: '1' } });
  await api.apply(FLUX, { ...moved, data: { a: '1' } });
  await api.apply('helm', inRelease(configMap(namespace, 'dropped', { a: '1' }), 'shop'));

  const objects = named(await run('scan', 'cm', '-n', namespace, '--all'));
  expect(objects.moved).toMatchObject({ target: FLUX, basis: 'ownership' });
  expect(fieldAt(objects.moved, '.old')).toMatchObject({ class: 'leftover', action: 'take' });
  expect(objects.dropped).toMatchObject({ status: 'skipped', basis: 'ownership', leftBehind: true });
  expect(named(await run('check', '-n', namespace)).moved).toMatchObject({
    status: 'skipped',
    hint: expect.stringContaining(FLUX),
  });
});

test.each([
  ['is still there', { method: 'csa' }],
  ['has been deleted', null],
])(
  'an object that stayed when its release moved, whose record %s, is not called left behind',
  async (_, record) => {
    const { namespace, run } = await sandbox();
    const manifests = ['a', 'b', 'left'].map((name) => configMap(namespace, name, { v: '1' }));
    for (const manifest of manifests) await api.create('helm', inRelease(manifest, 'shop'));
    if (record) await api.create('helm', releaseRecord(namespace, 'shop', manifests, record));
    for (const manifest of manifests.slice(0, 2)) await api.apply(FLUX, manifest);

    const { left } = named(await run('scan', 'cm', '-n', namespace));
    expect([left.status, left.leftBehind]).toEqual(['skipped', undefined]);
  },
);

test.each([
  [
    'a failed rollback',
    [
      ['superseded', 'a'],
      ['superseded', 'ab'],
      ['failed', 'a'],
    ],
  ],
  ['a deleted record', [['superseded', 'a']]],
  ['records in a database', []],
])('after %s, nothing is called left behind, and nothing is deleted', async (_, revisions) => {
  const { namespace, run } = await sandbox();
  const map = (name) => configMap(namespace, name, { v: '1' });
  for (const name of 'ab')
    await api.create('helm', inRelease(configMap(namespace, name, { v: '1', newer: '1' }), 'shop'));
  for (const [index, [status, names]] of revisions.entries()) {
    const options = { revision: index + 1, status, method: 'csa' };
    await api.create('helm', releaseRecord(namespace, 'shop', [...names].map(map), options));
  }

  const { a, b } = named(await run('scan', 'cm', '-n', namespace, '--all'));
  expect([a.target, a.leftBehind, b.target, b.leftBehind]).toEqual(['helm', undefined, 'helm', undefined]);
  const { json } = await run('migrate', 'cm', '-n', namespace, '--now', '--yes');
  expect(json.summary).toMatchObject({ migrated: 0, skipped: 2 });
});

test('a manifest with an empty namespace is in that of its release, or of -n', async () => {
  const { namespace, run, source } = await sandbox();
  const manifest = configMap('', 'web', { v: '1' });
  await api.apply('helm', inRelease(configMap(namespace, 'web', { v: '1' }), 'shop'));
  await api.create('helm', releaseRecord(namespace, 'shop', [manifest]));
  for (const files of [[], [source(manifest)[1]]])
    expect((await run('check', ...files, '-n', namespace)).json.verdicts).toMatchObject({
      passes: 1,
      new: 0,
    });
});

test('--now leaves an object that two releases list, or that a controller owns', async () => {
  const { namespace, run } = await sandbox();
  const maps = { twice: { a: '1' }, owned: { a: '1' }, plain: { a: '1' } };
  const manifests = await install(namespace, 'shop', maps, { method: 'csa' });
  await api.create('helm', releaseRecord(namespace, 'other', manifests.slice(0, 1), { method: 'csa' }));
  for (const manifest of manifests) await api.patch('helm', manifest, { data: { old: '1' } });
  const owner = { apiVersion: 'v1', kind: 'Pod', name: 'x', uid: '1', controller: true };
  await api.patch('operator', manifests[1], { metadata: { ownerReferences: [owner] } });

  const listed = named(await run('scan', 'cm', '-n', namespace)).plain;
  expect(listed).toMatchObject({
    reason: 'client-side',
    fields: [{ path: '.data.old' }],
    hint: expect.stringContaining('--now'),
  });
  const { json } = await run('migrate', 'cm', '-n', namespace, '--now', '--yes', '--all');
  expect(json.objects.map(({ name, status, reason }) => [name, reason ?? status])).toEqual([
    ['owned', 'controlled'],
    ['plain', 'migrated'],
    ['twice', 'ambiguous'],
  ]);
  expect((await Promise.all(manifests.map((each) => api.get(each)))).map(({ data }) => data.old)).toEqual([
    '1',
    '1',
    undefined,
  ]);
});

test("a chart that drops a Secret's key gets no remedy, and no value is shown", async () => {
  const { namespace, run, source } = await sandbox();
  const secret = (stringData) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace, name: 'db' },
    stringData,
  });
  const last = secret({ user: 'shop', password: 'hunter2' });
  await api.apply('helm', inRelease(last, 'shop'));
  await api.create(
    'helm',
    releaseRecord(namespace, 'shop', [last], { more: { config: { password: 'hunter2' } } }),
  );

  const { code, json, stdout } = await run('check', source(secret({ user: 'shop' }))[1]);
  expect([code, json.objects[0].apply.verdict, json.objects[0].remedy]).toEqual([1, 'stuck', undefined]);
  expect(json.objects[0].hint).toContain('lookup');
  expect(stdout).not.toMatch(/hunter2|aHVudGVyMg/);
});

test('an object that Argo CD has taken from Helm client-side goes by last-applied', async () => {
  const { namespace, scan } = await sandbox('cm/web');
  const [web] = await install(namespace, 'shop', { web: { a: '1', old: '1' } }, { method: 'csa' });
  // The server ignores a write that changes only times, so entries cannot be backdated.
  await nextSecond();
  const tracking = { 'argocd.argoproj.io/tracking-id': `shop:/ConfigMap:${namespace}/web` };
  const git = configMap(namespace, 'web', { a: '1' }, { annotations: tracking });
  await api.patch(ARGO, web, {
    metadata: { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(git) } },
  });
  expect(await scan()).toMatchObject({ status: 'skipped', reason: 'ambiguous' });

  await api.patch(ARGO, web, { metadata: { annotations: tracking } });
  const object = await scan('--now');
  expect(object).toMatchObject({ status: 'fixable', target: ARGO, basis: 'last-applied' });
  expect(object.fields.filter(({ bookkeeping }) => !bookkeeping).map(({ path }) => path)).toEqual([
    '.data.old',
  ]);
});

test('--now does not go by the release of a controller that another deployer has followed', async () => {
  const { namespace, migrate } = await sandbox('cm/web');
  const web = configMap(namespace, 'web', { a: '1' });
  await api.apply('helm-controller', inRelease(web, 'shop'));
  await api.create('helm', releaseRecord(namespace, 'shop', [web]));
  await api.patch('kubectl-client-side-apply', web, { data: { inNewGit: '1' } });
  await nextSecond();
  const annotations = { 'argocd.argoproj.io/tracking-id': `shop:/ConfigMap:${namespace}/web` };
  await api.patch(ARGO, web, { metadata: { annotations } });

  expect(await migrate('--now')).toMatchObject({ status: 'skipped', reason: 'ambiguous' });
  expect((await api.get(web)).data).toEqual({ a: '1', inNewGit: '1' });
});

test.each(['deployed', 'pending-upgrade'])(
  '--now deletes nothing once the release has a newer revision that is %s',
  async (status) => {
    const { namespace } = await sandbox();
    const [web] = await install(namespace, 'shop', { web: { a: '1' } }, { method: 'csa' });
    await api.patch('helm', web, { data: { old: '1' } });
    // An upgrade that declares the live value leaves the object, and so its resourceVersion, as it is.
    const declaring = [{ ...web, data: { a: '1', old: '1' } }];
    const record = releaseRecord(namespace, 'shop', declaring, { method: 'csa', revision: 2, status });
    let upgrade;
    const proxy = await startProxy(server);
    proxy.hook = async ({ method, path }) => {
      if (method === 'PATCH' && path.includes('/configmaps/')) await (upgrade ??= api.create('helm', record));
    };
    const args = ['migrate', 'cm/web', '-n', namespace, '--now', '--yes', '-o', 'json'];
    const { code, json } = await fieldmend(args, { kubeconfig: proxy.kubeconfig }).finally(proxy.close);

    expect((await api.get(web)).data).toEqual({ a: '1', old: '1' });
    expect([code, json.objects[0].reason]).toEqual([3, expect.stringContaining('release has changed')]);
  },
);

test('--app release covers one release, and scan says what -n leaves out of it', async () => {
  const { namespace, run } = await sandbox();
  const role = {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: { name: namespace },
  };
  const [web] = await install(namespace, 'shop', { web: { a: '1' } }, null);
  await api.apply('helm', inRelease(role, 'shop', namespace));
  await api.create('helm', releaseRecord(namespace, 'shop', [web, role]));
  await install(namespace, 'other', { other: { a: '1' } });

  const app = ['--app', `release/${namespace}/shop`, '--all'];
  expect(Object.keys(named(await run('scan', 'cm,clusterroles', ...app)))).toEqual([namespace, 'web']);
  expect(Object.keys(named(await run('check', '-n', namespace, ...app)))).toEqual([namespace, 'web']);
  expect((await run('scan', '-n', namespace)).json.warnings).toEqual([
    expect.stringContaining(
      `1 cluster-scoped object that its releases or manifests name: ClusterRole/${namespace}.`,
    ),
  ]);
  expect(await run('scan', '--app', `release/${namespace}/shpo`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`The Helm release ${namespace}/shpo was not found.`),
  });
});
