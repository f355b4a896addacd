import { expect, test } from 'vitest';
import { adopted, configMap, deployment, envOf, FLUX, managersOf } from '../support/objects.js';
import { nextSecond } from '../support/processes.js';
import { startProxy } from '../support/proxy.js';
import { fieldAt, keptBy, sandbox } from '../support/sandbox.js';
import { api, fieldmend, server } from '../support/shared-server.js';

const reader = (namespace, container, pod?) => deployment(namespace, 'reader', { container, pod });
const BY_KEY = { env: [{ name: 'A', valueFrom: { configMapKeyRef: { name: 'web', key: 'used' } } }] };

async function staleMap(namespace) {
  return adopted(
    api,
    configMap(namespace, 'web', { a: '1', used: '1', old: '1' }),
    configMap(namespace, 'web', { a: '1' }),
  );
}

test.each([
  ['a variable', BY_KEY, undefined],
  [
    'an argument',
    { envFrom: [{ configMapRef: { name: 'web' }, prefix: 'X_' }], args: ['$(X_used)', '$(old)'] },
    undefined,
  ],
  [
    'an item',
    {},
    {
      volumes: [
        {
          name: 'v',
          projected: { sources: [{ configMap: { name: 'web', items: [{ key: 'used', path: 'p' }] } }] },
        },
      ],
    },
  ],
  [
    'a subPath',
    { volumeMounts: [{ name: 'v', mountPath: '/p', subPath: 'used' }] },
    { volumes: [{ name: 'v', configMap: { name: 'web' } }] },
  ],
])('a key that %s names is held until nothing does', async (_, container, pod) => {
  const { namespace, scan, migrate } = await sandbox('cm/web');
  const reconcile = await staleMap(namespace);
  await api.apply(FLUX, reader(namespace, container, pod));

  expect(keptBy(await migrate())).toEqual([['.data.used', 'referenced']]);
  const held = await reconcile();
  expect([held.data, managersOf(held)]).toEqual([{ a: '1', used: '1' }, ['fieldmend-held', FLUX]]);
  expect(await scan()).toMatchObject({
    status: 'clean',
    fields: [{ path: '.data.used', action: 'keep', held: true }],
  });
  await migrate();
  expect(await api.get(held)).toEqual(held);

  await api.delete(reader(namespace));
  expect((await migrate()).status).toBe('migrated');
  expect((await reconcile()).data).toEqual({ a: '1' });
});

test('a held field is not let go after a failed read', async () => {
  const { namespace, migrate } = await sandbox('cm/web');
  const reconcile = await staleMap(namespace);
  await api.apply(FLUX, reader(namespace, BY_KEY));
  await migrate();
  const held = await reconcile();
  await api.delete(reader(namespace));

  const proxy = await startProxy(
    server,
    ({ path }, { fail }) => path.includes('/deployments') && fail(403, 'forbidden'),
  );
  const { json } = await fieldmend(['migrate', 'cm/web', '-n', namespace, '--yes', '-o', 'json'], {
    kubeconfig: proxy.kubeconfig,
  });
  await proxy.stop();
  expect(json.objects[0].warnings).toEqual([expect.stringContaining('could not be read')]);
  expect(await api.get(held)).toEqual(held);
});

test.each([
  [
    'policy/v1',
    'PodDisruptionBudget',
    { selector: { matchExpressions: [{ key: 'tier', operator: 'Exists' }] } },
    true,
  ],
  ['networking.k8s.io/v1', 'NetworkPolicy', { podSelector: { matchLabels: { tier: 'front' } } }, true],
  [
    'networking.k8s.io/v1',
    'NetworkPolicy',
    { podSelector: {}, ingress: [{ from: [{ podSelector: { matchLabels: { tier: 'front' } } }] }] },
    true,
  ],
  ['v1', 'Service', { selector: { app: 'other', tier: 'front' }, ports: [{ port: 80 }] }, false],
])('a pod label, beside a %s %s with %j, is held: %s', async (apiVersion, kind, spec, isHeld) => {
  const { namespace, migrate } = await sandbox('deploy/web');
  await api.create('test-setup', { apiVersion, kind, metadata: { namespace, name: 'beside' }, spec });
  const old = deployment(namespace, 'web');
  old.spec.template.metadata = { labels: { app: 'web', tier: 'front' } };
  await adopted(api, old, deployment(namespace, 'web'));
  expect(fieldAt(await migrate(), '.tier').rule).toBe(isHeld ? 'referenced' : undefined);
});

test('variables are held through a chain, a kept volume keeps its mount, and a probe its port', async () => {
  const { namespace, migrate } = await sandbox('deploy/web');
  const stays = { args: ['--url=$(URL)', '$$(OLD)'], livenessProbe: { httpGet: { port: 'admin' } } };
  const env = [
    { name: 'HOST', value: 'db' },
    { name: 'OLD', value: '1' },
    { name: 'URL', value: 'pg://$(HOST)' },
  ];
  const container = {
    ...stays,
    env,
    ports: [{ name: 'admin', containerPort: 81 }],
    volumeMounts: [{ name: 'data', mountPath: '/data' }],
  };
  const old = deployment(namespace, 'web', { container, pod: { volumes: [{ name: 'data', emptyDir: {} }] } });
  const reconcile = await adopted(api, old, deployment(namespace, 'web', { container: stays }));
  await migrate('--keep', 'volumes[data]');
  const after = await reconcile();
  expect(envOf(after)).toEqual(['HOST', 'URL']);
  expect(after.spec.template.spec.containers[0]).toMatchObject({
    ports: [{ name: 'admin' }],
    volumeMounts: [{ name: 'data' }],
  });
});

test('what is kept stays kept, until --unprotect kept lets go of all that no guard holds', async () => {
  const { namespace, migrate } = await sandbox('deploy/web');
  const reconcile = await adopted(
    api,
    deployment(namespace, 'web', { env: ['OLD'], replicas: 3 }),
    deployment(namespace, 'web'),
  );
  await migrate('--keep', 'env[OLD]');
  await migrate();
  expect(envOf(await reconcile())).toEqual(['OLD']);
  await migrate('--unprotect', 'kept');
  const after = await reconcile();
  expect([envOf(after), after.spec.replicas]).toEqual([[], 3]);
});

test('a hand edit that cannot be removed is not moved without a source', async () => {
  const { namespace, migrate } = await sandbox('deploy/web');
  const web = deployment(namespace, 'web');
  await api.apply(FLUX, web);
  const edited = await api.strategicPatch('k9s', web, {
    spec: { template: { spec: { containers: [{ name: 'web', image: 'hotfix' }] } } },
  });
  expect(await migrate('--take-edits')).toMatchObject({
    status: 'review',
    hint: expect.stringContaining('--source'),
  });
  expect(await api.get(web)).toEqual(edited);
});

test("the controller's own deletions are told apart, with the flag that saves them, and verify accepts them", async () => {
  const { namespace, run, migrate } = await sandbox('cm/web');
  const reconcile = await staleMap(namespace);
  const web = configMap(namespace, 'web');
  await api.patch('kubectl-edit', web, { data: { hotfix: '1' } });
  await api.patch('k9s', web, { data: { mine: '1' } });

  const { forecast } = await migrate();
  expect(forecast.changes.map(({ path }) => path)).not.toContain('.data.hotfix');
  expect(forecast.byController).toEqual([
    { path: '.data.hotfix', from: '1', risk: 'config', keepWith: '--keep ConfigMap:.data.hotfix' },
  ]);
  await reconcile();
  expect((await run('verify')).code).toBe(0);

  expect((await migrate()).forecast.byController).toHaveLength(1);
  const saved = await migrate(...forecast.byController[0].keepWith.split(' '));
  expect([keptBy(saved), saved.forecast.byController]).toEqual([[['.data.hotfix', undefined]], undefined]);
});

test('verify takes no offence at labels that the controller adds beside the first ones', async () => {
  const { namespace, run, migrate, source } = await sandbox('cm/web');
  const reconcile = await staleMap(namespace);
  const labelled = (labels) => configMap(namespace, 'web', { a: '1' }, { labels });
  await migrate(...source(labelled({ team: 'shop' })));
  await reconcile(labelled({ team: 'shop', 'kustomize.toolkit.fluxcd.io/name': 'apps' }));
  expect((await run('verify')).json.objects[0].status).toBe('verified');
});

test.each([
  ['env[legacy_url]', 2],
  ['env[LEGACY_UR]', 2],
  ['spec.template.spec.contaners[web].env[LEGACY_URL]', 2],
  ['env[old]', 2],
  ['env[OLX]', 0],
  ['env[UNRELATED]', 0],
])('--keep %s exits %i', async (flag, code) => {
  const { namespace } = await sandbox();
  await adopted(
    api,
    deployment(namespace, 'web', { env: ['LEGACY_URL', 'OLD'] }),
    deployment(namespace, 'web'),
  );
  const result = await fieldmend(['migrate', 'deploy', '-n', namespace, '--yes', '--keep', flag]);
  expect([result.code, /Did you mean/.test(result.stderr)]).toEqual([code, code === 2]);
  expect(managersOf(await api.get(deployment(namespace, 'web'))).length).toBe(code === 2 ? 2 : 1);
});

test('a --keep is checked against orphans too', async () => {
  const { namespace, run } = await sandbox();
  const whole = configMap(namespace, 'web', { a: '1', hotfix: '1' });
  await api.create('kubectl-create', whole);
  await api.apply(FLUX, configMap(namespace, 'web', { a: '1' }));
  await api.forget('kubectl-create', whole);
  const keeping = (flag) => run('migrate', 'cm/web', '-n', namespace, '--yes', '--orphans', '--keep', flag);

  const before = await api.get(whole);
  const mistyped = await keeping('.data.Hotfix');
  expect([mistyped.code, mistyped.stderr]).toEqual([2, expect.stringContaining('--keep .data.hotfix?')]);
  expect(await api.get(whole)).toEqual(before);

  expect((await keeping('.data.hotfix')).json.warnings.join()).not.toContain('matches no');
  expect(managersOf(await api.get(whole))).toContain('fieldmend-kept');
});

test('--now asks for a source before it deletes a kept value that may have overwritten Git', async () => {
  const { namespace, migrate } = await sandbox('deploy/web');
  const web = deployment(namespace, 'web', { replicas: 3 });
  await api.apply(FLUX, web);
  await nextSecond();
  await api.patch('kubectl-client-side-apply', web, { spec: { replicas: 5 } });
  await migrate('--keep=.spec.replicas');

  expect((await migrate('--now', '--wait=0', '--unprotect=replicas')).deferred).toBe('needs-source');
  expect((await api.get(web)).spec.replicas).toBe(5);
});

test.each([
  ['the controller would take over', 'kubectl-edit', false, 2],
  ['an earlier run held', 'fieldmend-held', false, 2],
  ['the source drops', undefined, true, 2],
  ['stays anyway', 'k9s', false, 0],
])('a --keep that nearly matches a field which %s', async (_, manager, hasSource, code) => {
  const { namespace, run, source } = await sandbox();
  const git = configMap(namespace, 'web', { a: '1' });
  const whole = configMap(namespace, 'web', { a: '1', hotfix: '1' });
  await (manager ? api.apply(FLUX, git) : adopted(api, whole, whole));
  if (manager) await api.patch(manager, git, { data: whole.data });
  const flags = ['--keep=.data.hotfx', '--dry-run', ...(hasSource ? source(git) : [])];
  expect((await run('migrate', 'cm/web', '-n', namespace, ...flags)).code).toBe(code);
});

test('a refusal does not quote the whole object, with its last-applied annotation', async () => {
  const { namespace, run, source } = await sandbox();
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{"password":"hunter2"}' };
  const git = configMap(namespace, 'web', { a: '1' });
  await adopted(api, configMap(namespace, 'web', { a: '1', old: '1' }), git);
  await api.patch('operator', git, { metadata: { annotations } });
  const mistyped = source({ ...git, data: { a: 1 } });
  const { code, stdout, stderr } = await run('migrate', 'cm/web', '-n', namespace, '--dry-run', ...mistyped);
  expect(stdout + stderr).not.toContain('hunter2');
  expect([code, stdout]).toEqual([3, expect.stringContaining('cannot unmarshal number')]);
});

test('what Git has just dropped counts as deleted by the handover, and is held while it is in use', async () => {
  const { namespace, migrate, source } = await sandbox('deploy/web');
  const [used, unused, user] = [
    { name: 'A', value: '1' },
    { name: 'C', value: '1' },
    { name: 'B', value: '$(A)' },
  ];
  const web = (...env) => deployment(namespace, 'web', { container: { env } });
  await adopted(api, web(used, unused, user), web(used, unused, user));

  const object = await migrate(...source(web(user)));
  expect(keptBy(object)).toContainEqual([expect.stringMatching(/env\[name="A"\]$/), 'referenced']);
  const changes = object.forecast.changes.filter(({ bookkeeping }) => !bookkeeping);
  expect(changes.map(({ from, byManifest }) => [from, byManifest])).toEqual([[unused, undefined]]);
  expect(envOf(await api.apply(FLUX, web(user)))).toEqual(['A', 'B']);
});
