import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { configMap, service } from '../support/objects.js';
import { overlay } from '../support/overlay.js';
import { nextSecond, waitFor } from '../support/processes.js';
import { startArgoCd } from './argocd-server.js';
import { expectAsSaid, isLive, TEXT, verdictsIn, widgets } from './deploys.js';
import {
  deployment,
  envOf,
  envPath,
  expectAsForecast,
  managersOf,
  startWorkbench,
  writeChart,
  writeSource,
} from './workbench.js';

const SERVER_SIDE = 'ServerSideApply=true';
const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt';

let bench, argo;

beforeAll(async () => {
  bench = await startWorkbench();
  argo = await startArgoCd(bench.plane, bench.api);
});

afterAll(async () => {
  await argo?.stop();
  await bench?.stop();
});

const byHelm3 = (manifest) =>
  bench.helm3(['install', 'web', writeChart(manifest), '-n', manifest.metadata.namespace]);
const byKubectl = (manifest) => bench.kubectl(['apply', '-f', '-'], JSON.stringify(manifest));

/** Deploys two variables that Git no longer has, and creates the Application that adopts the Deployment. */
async function adopted(deploy, spec = {}) {
  const namespace = await bench.api.freshNamespace('shop');
  await deploy(deployment(namespace, { KEEP: '1', OLD: '1', TUNED: '1' }));
  const git = deployment(namespace, { KEEP: '1' });
  const app = await argo.createApplication(namespace, namespace, [git], {
    syncPolicy: { syncOptions: [SERVER_SIDE] },
    ...spec,
  });
  const run = async (...args) =>
    (await bench.fieldmend([...args, 'deployment/web', '-n', namespace])).objects[0];
  return { namespace, app, run, live: () => bench.api.get(git) };
}

test("Helm 3's dead fields outlive a sync, until a migration lets the next sync prune them", async () => {
  const { namespace, app, run, live } = await adopted(byHelm3);
  await bench.kubectl(['rollout', 'restart', 'deployment/web', '-n', namespace]);
  await app.sync();
  const before = await live();
  expect(await app.refresh()).toBe('Synced');
  expect(envOf(before)).toEqual({ KEEP: '1', OLD: '1', TUNED: '1' });

  const migrated = await run('migrate', '--yes');
  expect(migrated).toMatchObject({
    status: 'migrated',
    target: 'argocd-controller',
    app: { kind: 'Application', name: namespace, prune: 'at its next manual sync' },
    forecast: { rollout: true },
  });
  expect((await bench.fieldmend(['verify'], 1)).objects).toMatchObject([{ status: 'pending' }]);
  await app.refreshUntil('OutOfSync', (status) => status === 'OutOfSync');

  await app.sync();
  const after = await live();
  expect(envOf(after)).toEqual({ KEEP: '1' });
  expect(after.spec.template.metadata.annotations).toEqual({ [RESTARTED_AT]: expect.any(String) });
  expect(managersOf(after)).not.toContain('helm/Update');
  expectAsForecast(migrated, before, after);
  expect((await bench.fieldmend(['verify'])).summary).toMatchObject({ verified: 1 });
  await app.refreshUntil('Synced', (status) => status === 'Synced');
});

test('self-heal prunes with no commit and no sync by hand', async () => {
  const syncPolicy = { syncOptions: [SERVER_SIDE], automated: { selfHeal: true } };
  const { app, run, live } = await adopted(byHelm3, { syncPolicy });
  await waitFor('the first sync', async () => managersOf(await live()).includes('argocd-controller/Apply'));
  expect(envOf(await live())).toHaveProperty('OLD');

  expect((await run('migrate', '--yes')).app.prune).toContain('self-heal');
  await app.refreshUntil('the prune', async () => !envOf(await live()).OLD);
  expect(envOf(await live())).toEqual({ KEEP: '1' });
});

test('what ignoreDifferences names survives the migration and the sync', async () => {
  const jqPathExpressions = ['.spec.template.spec.containers[].env[] | select(.name == "TUNED")'];
  const ignoreDifferences = [{ group: 'apps', kind: 'Deployment', jqPathExpressions }];
  const { app, run, live } = await adopted(byHelm3, { ignoreDifferences });
  await app.sync();

  const { forecast } = await run('migrate', '--yes');
  expect(forecast.changes.filter(({ bookkeeping }) => !bookkeeping)).toMatchObject([
    { path: envPath('OLD') },
  ]);
  await app.sync();
  expect(envOf(await live())).toEqual({ KEEP: '1', TUNED: '1' });
});

test('a client-side Application is skipped until it syncs server-side, if only once', async () => {
  const { namespace, app, run, live } = await adopted(byHelm3, { syncPolicy: {} });
  await app.sync();
  expect(await run('migrate', '--yes')).toMatchObject({
    status: 'skipped',
    reason: 'client-side',
    hint: expect.stringContaining(SERVER_SIDE),
  });

  await app.sync([SERVER_SIDE]);
  const migrated = await run('migrate', '--yes');
  expect(migrated.app.reconcile).toBe(`argocd app sync ${namespace} --server-side`);
  await app.sync([SERVER_SIDE]);
  expect(envOf(await live())).toEqual({ KEEP: '1' });
  expect(managersOf(await live())).toEqual(['argocd-controller/Apply']);
});

test.each([true, false])(
  'Argo CD prunes what kubectl apply left by itself, with ClientSideApplyMigration=%s',
  async (migration) => {
    const syncPolicy = { syncOptions: [SERVER_SIDE, `ClientSideApplyMigration=${migration}`] };
    const { app, live } = await adopted(byKubectl, { syncPolicy });
    await app.sync();
    expect(envOf(await live())).toEqual({ KEEP: '1' });
  },
);

test("a migration before the first sync puts kubectl's fields under the guards", async () => {
  const scaled = (manifest) => byKubectl({ ...manifest, spec: { ...manifest.spec, replicas: 5 } });
  const { namespace, app, run, live } = await adopted(scaled);
  const source = writeSource(deployment(namespace, { KEEP: '1' }));
  await app.refresh();

  await run('migrate', '--yes', '--to=argocd-controller', `--source=${source}`);
  await app.sync();
  expect(envOf(await live())).toEqual({ KEEP: '1' });
  expect((await live()).spec.replicas).toBe(5);
});

test('a kubectl entry that ClientSideApplyMigration=false has spared is left', async () => {
  const syncPolicy = { syncOptions: [SERVER_SIDE, 'ClientSideApplyMigration=false'] };
  const withoutAnnotation = (manifest) => bench.api.create('kubectl-client-side-apply', manifest);
  const { app, run, live } = await adopted(withoutAnnotation, { syncPolicy });
  await app.sync();
  expect(await run('migrate', '--yes')).toMatchObject({ status: 'skipped', reason: 'opted-out' });
  await app.sync();
  expect(envOf(await live())).toEqual({ KEEP: '1', OLD: '1', TUNED: '1' });
});

test('an object moves from Flux to Argo CD', async () => {
  const { app, run, live } = await adopted((manifest) => bench.api.apply('kustomize-controller', manifest));
  await app.sync();
  const before = await live();
  expect(await run('scan')).toMatchObject({ status: 'skipped', reason: 'ambiguous' });

  const migrated = await run('migrate', '--yes', '--from=kustomize-controller', '--to=argocd-controller');
  await app.sync();
  const after = await live();
  expect(envOf(after)).toEqual({ KEEP: '1' });
  expect(managersOf(after)).toEqual(['argocd-controller/Apply']);
  expectAsForecast(migrated, before, after);
});

const probed = (handler) => (manifest) => {
  manifest.spec.template.spec.containers[0].readinessProbe = handler;
  return manifest;
};

test.each([
  {
    cause: 'a move to Recreate',
    message: 'rollingUpdate',
    next: (manifest) => ({ ...manifest, spec: { ...manifest.spec, strategy: { type: 'Recreate' } } }),
  },
  {
    cause: 'an edited probe',
    message: 'more than 1 handler',
    edit: probed({ tcpSocket: { port: 80 } }),
    next: probed({ httpGet: { port: 80 } }),
  },
])('a sync that fails on $cause is reported, diagnosed and cured', async ({ message, edit, next }) => {
  const { namespace, app, live } = await adopted(byHelm3);
  await app.sync();
  if (edit) await bench.api.strategicPatch('kubectl-edit', await live(), edit(deployment(namespace, {})));
  const git = next(deployment(namespace, { KEEP: '1' }));
  await app.commit([git]);
  await expect(app.sync()).rejects.toThrow(message);

  expect((await bench.fieldmend(['scan', '-n', namespace])).failing).toMatchObject([
    { kind: 'Application', name: namespace, message: expect.stringContaining(message) },
  ]);
  const [{ apply, remedy }] = (await bench.fieldmend(['check', writeSource(git)], 1)).objects;
  expect(apply.verdict).toBe('refused');
  await bench.paste(`${remedy.command} --yes`);
  await app.sync();
  expect(envOf(await live())).toEqual({ KEEP: '1', OLD: '1', TUNED: '1' });
  expect((await bench.fieldmend(['scan', '-n', namespace])).failing).toEqual([]);
});

test("a client-side Application's leftovers go with --now, and it stays Synced", async () => {
  const { app, run, live } = await adopted(byHelm3, { syncPolicy: {} });
  await app.sync();
  const { fields } = await run('scan');
  expect(fields).toContainEqual(expect.objectContaining({ path: envPath('OLD'), class: 'leftover' }));

  expect(await run('migrate', '--now', '--wait=0', '--yes')).toMatchObject({
    status: 'migrated',
    basis: 'last-applied',
  });
  for (const step of [() => {}, app.sync]) {
    await step();
    expect(envOf(await live())).toEqual({ KEEP: '1' });
    expect(await app.refresh()).toBe('Synced');
  }
});

test("the suggested server-side sync prunes, and keeps the Application's own options", async () => {
  const own = 'RespectIgnoreDifferences=true';
  const { app, run, live } = await adopted(byHelm3, { syncPolicy: { syncOptions: [own] } });
  await app.sync([SERVER_SIDE]);
  const { reconcile } = (await run('migrate', '--yes')).app;
  const operation = await app.syncBy(() => bench.paste(reconcile));
  expect(operation.sync.syncOptions).toEqual([own, SERVER_SIDE]);
  expect(envOf(await live())).toEqual({ KEEP: '1' });
  expect(managersOf(await live())).toEqual(['argocd-controller/Apply']);
});

test.each([
  ['server-side', [SERVER_SIDE]],
  ['client-side', []],
])('one fix and a %s sync leave diff empty', async (_, syncOptions) => {
  const { namespace, app, live } = await adopted(byHelm3, { syncPolicy: { syncOptions } });
  await app.sync();
  await bench.kubectl(['set', 'env', 'deployment/web', 'DEBUG=1', '-n', namespace]);
  const scope = [
    'deployment/web',
    '-n',
    namespace,
    '--source',
    writeSource(deployment(namespace, { KEEP: '1' })),
  ];
  await bench.fieldmend(['diff', ...scope], 1);

  await bench.fieldmend(['fix', ...scope, '--take-edits', '--wait=0', '--yes']);
  await app.sync();
  expect(envOf(await live())).toEqual({ KEEP: '1' });
  // Helm's release still lists it.
  await bench.paste((await bench.fieldmend(['diff', ...scope], 1)).objects[0].command);
  await bench.fieldmend(['diff', ...scope]);
  await app.refreshUntil('Synced', (status) => status === 'Synced');
});

test('a value that undo has put back outlives the next server-side sync', async () => {
  const { namespace, app, live } = await adopted(byKubectl);
  const source = writeSource(deployment(namespace, { KEEP: '1' }));
  await bench.fieldmend(['migrate', '-n', namespace, '--to=argocd-controller', '--source', source, '--yes']);
  await app.sync();
  expect(envOf(await live())).toEqual({ KEEP: '1' });

  await bench.fieldmend(['undo', '--restore-values', '--yes']);
  await app.commit([deployment(namespace, { KEEP: '2' })]);
  await app.sync();
  expect(envOf(await live())).toEqual({ KEEP: '2', OLD: '1', TUNED: '1' });
});

test("an Application's age tells a server-side hotfix from a former deployer", async () => {
  const authorAfter = async (namespace, app) => {
    await app.commit([deployment(namespace, { KEEP: '3' })]);
    await app.sync();
    const [{ differences }] = (await bench.fieldmend(['diff', 'deployment/web', '-n', namespace], 1)).objects;
    return differences.find(({ path }) => path === envPath('EXTRA')).by;
  };
  const serverSide = (manifest) =>
    bench.kubectl(['apply', '--server-side', '--force-conflicts', '-f', '-'], JSON.stringify(manifest));

  const former = await adopted(async ({ metadata: { namespace } }) => {
    for (const KEEP of ['1', '2']) await serverSide(deployment(namespace, { KEEP, EXTRA: '1' }));
  });
  expect(await authorAfter(former.namespace, former.app)).toBe('former-deployer');

  const hotfixed = await adopted(() => undefined);
  await hotfixed.app.sync();
  await nextSecond();
  await serverSide(deployment(hotfixed.namespace, { KEEP: '1', EXTRA: '1' }));
  expect(await authorAfter(hotfixed.namespace, hotfixed.app)).toBe('person');
});

describe.concurrent('whole objects', () => {
  const options = (value) => ({ annotations: { 'argocd.argoproj.io/sync-options': value } });
  const listOf = (items) => writeSource({ apiVersion: 'v1', kind: 'List', items });

  async function synced(manifestsIn, syncPolicy = {}) {
    const namespace = await bench.api.freshNamespace('whole');
    const app = await argo.createApplication(namespace, namespace, manifestsIn(namespace), { syncPolicy });
    await app.sync();
    await app.refreshUntil('the Application to be in sync', (status) => status === 'Synced');
    return { namespace, app, id: `application/argocd/${namespace}` };
  }
  const marked = (namespace) => [
    configMap(namespace, 'plain', {}),
    configMap(namespace, 'no-delete', {}, options('Delete=false')),
    configMap(namespace, 'no-prune', {}, options('Prune=false')),
    configMap(namespace, 'helm-keep', {}, { annotations: { 'helm.sh/resource-policy': 'keep' } }),
    widgets({ namespace }).crd({ a: TEXT }),
  ];

  test.each([
    [[], 'abandons'],
    [['resources-finalizer.argocd.argoproj.io/background'], 'deletes'],
  ])('deleting an Application with the finalizers %j %s its objects', async (finalizers, verdict) => {
    const { namespace, app, id } = await synced(marked);
    await bench.api.patch('test-setup', app.ref, { metadata: { finalizers } });
    const report = await bench.fieldmend(['check', '--remove', id]);
    const spared = {
      'no-delete': 'abandons',
      'helm-keep': 'abandons',
      [`widgets.${namespace}.example.com`]: 'abandons',
    };
    expect(verdictsIn(report)).toEqual({ plain: verdict, 'no-prune': verdict, ...spared });
    await bench.api.delete(app.ref);
    await waitFor('the Application to go', () =>
      bench.api.get(app.ref).then(
        () => false,
        () => true,
      ),
    );
    await expectAsSaid(bench.api, report);
  });

  test("a sync that prunes is not stopped by Helm's keep mark, and the command keeps what a release lists", async () => {
    const { namespace, app, id } = await synced((namespace) => [
      ...marked(namespace),
      configMap(namespace, 'moved', {}),
    ]);
    await bench.helm4([
      'install',
      'web',
      writeChart(configMap(namespace, 'moved', {})),
      '-n',
      namespace,
      '--take-ownership',
    ]);
    const git = [configMap(namespace, 'added', {})];
    const check = (code) => bench.fieldmend(['check', listOf(git), '--app', id, '--complete'], code);
    expect(new Set(Object.values(verdictsIn(await check(0))))).toEqual(new Set(['abandons']));

    await bench.api.patch('test-setup', app.ref, { spec: { syncPolicy: { automated: { prune: true } } } });
    await bench.paste((await check(1)).objects.find(({ name }) => name === 'moved').command);
    const report = await check(0);
    expect(verdictsIn(report)).toMatchObject({
      'helm-keep': 'deletes',
      'no-delete': 'deletes',
      'no-prune': 'abandons',
      moved: 'abandons',
    });
    await app.commit(git);
    await app.refresh();
    await expectAsSaid(bench.api, report);
  });

  test.each([
    ['Force=true', 'deletes data'],
    ['Force=true,Replace=true', undefined],
  ])('with %s, a CRD that cannot be changed fails the sync, and its object: %s', async (own, fate) => {
    const crdIn = (namespace) => widgets({ namespace }).crd({ a: TEXT });
    const { namespace, app } = await synced((namespace) => [crdIn(namespace)]);
    const one = overlay(widgets({ namespace }).widget({}), { metadata: { namespace } });
    await bench.api.create('someone', one);
    const git = overlay(crdIn(namespace), { metadata: options(own), spec: { scope: 'Cluster' } });
    const report = await bench.fieldmend(['check', listOf([git])], 1);
    expect([report.verdicts.refused, verdictsIn(report).one]).toEqual([1, fate]);
    await app.commit([git]);
    await expect(app.sync()).rejects.toThrow('Failed');
    await waitFor('the object to be as check said', async () => (await isLive(bench.api, one)) === !fate);
  });

  test.each([
    ["the Application's Force=true", '', ['Replace=true', 'Force=true'], 'None', 'refused'],
    ['Force=true on the object', 'Force=true', [], 'None', 'recreated'],
    ['the same, server-side', 'Force=true', [SERVER_SIDE], undefined, 'refused'],
    ['Force=true with Replace=true, and no change', 'Force=true,Replace=true', [], undefined, 'recreated'],
  ])('%s', async (_, own, syncOptions, clusterIP, outcome) => {
    const web = (namespace, metadata, spec) => {
      const manifest = service(namespace, 'web', spec);
      return { ...manifest, metadata: { ...manifest.metadata, ...metadata } };
    };
    const { namespace, app } = await synced((namespace) => [web(namespace)], { syncOptions });
    const [before, git] = [
      await bench.api.get(web(namespace)),
      web(namespace, own && options(own), { clusterIP }),
    ];
    const { objects } = await bench.fieldmend(
      ['check', '--all', listOf([git])],
      Number(outcome === 'refused'),
    );
    await app.commit([git]);
    const failed = await app.sync().then(
      () => false,
      () => true,
    );
    const isNew = (await bench.api.get(git)).metadata.uid !== before.metadata.uid;
    expect([failed, isNew, objects[0].apply.recreates === true]).toEqual([
      outcome === 'refused',
      outcome === 'recreated',
      outcome === 'recreated',
    ]);
  });
});
