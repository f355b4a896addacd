// Objects move between deployers, and the only guide is what fieldmend prints. Flux's controller is played.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { KUSTOMIZATION, kustomization } from '../deployers/manifests.js';
import { configMap, crdOf, deployment, service } from '../support/objects.js';
import { nextSecond, waitFor } from '../support/processes.js';
import { startArgoCd } from './argocd-server.js';
import { startControllerManager } from './controllers.js';
import { freshPlace, isLive } from './deploys.js';
import { startWorkbench } from './workbench.js';

const MANIFESTS = [
  configMap(undefined, 'settings', { a: '1' }),
  service(undefined, 'web'),
  deployment(undefined, 'web'),
];
const FINALIZER = 'resources-finalizer.argocd.argoproj.io';
const AUTOMATED = { automated: { prune: true } };

let bench, api, argo, controllers;

beforeAll(async () => {
  bench = await startWorkbench();
  api = bench.api;
  await api.installCrd(crdOf(KUSTOMIZATION));
  controllers = await startControllerManager(bench.plane, 'garbagecollector');
  argo = await startArgoCd(bench.plane, api);
});

afterAll(async () => {
  await argo?.stop();
  await controllers?.stop();
  await bench?.stop();
});

const isGone = (ref) =>
  api.get(ref).then(
    () => false,
    () => true,
  );

const findingsIn = ({ objects }) =>
  objects.flatMap(({ differences = [] }) =>
    differences.filter(({ path }) => path === '.').map(({ kind }) => kind),
  );

async function startMove() {
  const place = await freshPlace(bench);
  const { namespace } = place;
  const uids = () =>
    Promise.all(MANIFESTS.map(async (each) => (await api.get(place.placed(each))).metadata.uid));
  const diff = () => place.fieldmend('diff -n NS');
  let original;

  return {
    ...place,
    diff,
    async remember() {
      original = await uids();
      await nextSecond();
    },

    async application(name, syncPolicy = {}, manifests = MANIFESTS) {
      const app = await argo.createApplication(`${namespace}-${name}`, namespace, manifests, { syncPolicy });
      await api.patch('test-setup', app.ref, { metadata: { finalizers: [FINALIZER] } });
      if (syncPolicy.automated) await app.refreshUntil('the first sync', (status) => status === 'Synced');
      else await app.sync();
      await app.refresh();
      return { ...app, id: `application/argocd/${namespace}-${name}` };
    },

    /** As kustomize-controller: a forced apply with its two labels, and then the inventory. */
    async reconcile() {
      const labels = {
        'kustomize.toolkit.fluxcd.io/name': 'shop',
        'kustomize.toolkit.fluxcd.io/namespace': namespace,
      };
      const placed = MANIFESTS.map(place.placed);
      const app = kustomization(namespace, 'shop', placed, { prune: true });
      if (!(await isLive(api, app))) await api.create('test-setup', app);
      for (const each of placed)
        await api.apply(
          'kustomize-controller',
          { ...each, metadata: { ...each.metadata, labels } },
          { force: true },
        );
      return { ref: app, id: `kustomization/${namespace}/shop` };
    },

    /** Expects every object to be contested, and runs the one command that `diff` prints for them all. */
    async letGo(winner) {
      const report = await diff();
      expect([report.code, findingsIn(report)], report.text).toEqual([
        1,
        ['contested', 'contested', 'contested'],
      ]);
      const [command, ...others] = new Set(report.objects.map((each) => each.command));
      expect(others).toEqual([]);
      expect(report.objects[0].hint).toContain(`${winner} wrote them last`);
      await bench.paste(command);
    },

    /** Deletes the old app, once `diff` says to and `check` says that nothing goes with it. */
    async retire(app) {
      await app.refresh?.();
      expect((await diff()).objects[0].hint).toMatch(/Now delete the .*That deletes none of them/);
      expect((await place.fieldmend(`check --remove ${app.id}`)).verdicts.deletes).toBeUndefined();
      await api.delete(app.ref);
      await waitFor('the app to go', () => isGone(app.ref));
    },

    /** Runs each `fix` that `diff` offers, deploys, and expects the same objects with nothing left to say of them. */
    async finish(listedBy, deploy) {
      const { next, objects } = await diff();
      for (const command of new Set(objects.flatMap((each) => each.command ?? [])))
        await bench.paste(command);
      for (const { command } of next)
        if (command.startsWith('fieldmend fix')) await bench.paste(`${command} --yes --wait=0`);
      await deploy();
      const report = await place.fieldmend('diff -n NS --all');
      expect([report.code, report.summary.clean, report.next]).toEqual([0, MANIFESTS.length, []]);
      for (const object of report.objects.filter(({ status }) => status === 'clean'))
        expect([object.listedBy, object.command]).toEqual([listedBy, undefined]);
      expect(await uids()).toEqual(original);
    },
  };
}

describe.concurrent('a move', () => {
  test('from Helm to Argo CD', async () => {
    const move = await startMove();
    move.chart('web', MANIFESTS);
    await move.deploy('helm3 install web ./web');
    await move.remember();
    const app = await move.application('new');
    await move.letGo(`${move.namespace}-new`);
    expect((await move.real('helm3 uninstall web')).stderr).toContain('not found');
    await move.finish([app.id], app.sync);
  });

  test('from kubectl to Argo CD', async () => {
    const move = await startMove();
    move.write({
      'all.yaml': [...MANIFESTS.slice(1), configMap(undefined, 'settings', { a: '1', old: '1' })],
    });
    await move.deploy('kubectl apply -f all.yaml');
    await move.remember();
    const app = await move.application('new', { syncOptions: ['ServerSideApply=true'] });
    expect(findingsIn(await move.diff())).toEqual([]);
    await move.finish([app.id], app.sync);
    expect((await api.get(move.placed(MANIFESTS[0]))).data).toEqual({ a: '1' });
  });

  test('from one release to another', async () => {
    const move = await startMove();
    move.chart('web', MANIFESTS);
    await move.deploy('helm3 install old ./web');
    await move.remember();
    await move.deploy('helm4 install new ./web --take-ownership --force-conflicts');
    await move.letGo(`${move.namespace}/new`);
    expect((await move.real('helm3 uninstall old')).stderr).toContain('not found');
    await move.finish([`release/${move.namespace}/new`], () => move.deploy('helm4 upgrade new ./web'));
  });

  test.each(['helm3', 'helm4'])('of a part of a release, by %s', async (helm) => {
    const move = await startMove();
    const staying = configMap(undefined, 'staying', { a: '1' });
    move.chart('old', [...MANIFESTS, staying]);
    move.chart('new', MANIFESTS);
    await move.deploy(`${helm} install old ./old`);
    await move.remember();
    await move.deploy(`${helm} install new ./new --take-ownership`);
    expect((await move.diff()).objects[0].hint).toMatch(/Only .* deploys ConfigMap\/staying/);
    await move.letGo(`${move.namespace}/new`);
    move.chart('old', [staying]);
    await move.deploy(`${helm} upgrade old ./old`);
    await move.deploy(`${helm} uninstall old`);
    await move.finish([`release/${move.namespace}/new`], () => move.deploy(`${helm} upgrade new ./new`));
  });

  test('from one Application to another', async () => {
    const move = await startMove();
    const old = await move.application('old', AUTOMATED);
    await move.remember();
    const app = await move.application('new');
    await move.letGo(`${move.namespace}-new`);
    await move.retire(old);
    await move.finish([app.id], app.sync);
  });

  test.each([[[]], [['ServerSideApply=true']]])(
    'from Argo CD to Flux and back, with the sync options %j',
    async (syncOptions) => {
      const move = await startMove();
      const old = await move.application('old', { syncOptions });
      await move.remember();
      const flux = await move.reconcile();
      await move.letGo(`${move.namespace}/shop`);
      await move.retire(old);
      await move.finish([flux.id], move.reconcile);

      await nextSecond();
      const app = await move.application('new', { syncOptions });
      await move.letGo(`${move.namespace}-new`);
      await move.retire(flux);
      await move.finish([app.id], app.sync);
    },
  );

  test('of a part of an Application, whose pruning then deletes nothing', async () => {
    const move = await startMove();
    const staying = configMap(undefined, 'staying', { a: '1' });
    const old = await move.application('old', {}, [...MANIFESTS, staying]);
    await move.remember();
    const flux = await move.reconcile();
    // The source drops them first, so the Application no longer lists them, and is about to prune them.
    await old.commit([staying]);
    await old.refreshUntil('the new commit', (status) => status === 'OutOfSync');
    await waitFor('the prune to be due', async () => {
      await old.refresh();
      return (await api.get(old.ref)).status.resources.some(({ requiresPruning }) => requiresPruning);
    });
    await move.letGo(`${move.namespace}/shop`);
    await old.syncBy(() => api.patch('test-setup', old.ref, { operation: { sync: { prune: true } } }));
    await api.delete(old.ref);
    await waitFor(
      'the Application to go',
      async () => !(await isLive(api, move.placed(staying))) && (await isGone(old.ref)),
    );
    await move.finish([flux.id], move.reconcile);
  });
});

test('hooks and a Namespace that Argo CD creates are deployed, and what it does not prune is left behind', async () => {
  const place = await freshPlace(bench);
  const namespace = `${place.namespace}-made`;
  const hook = configMap(
    undefined,
    'hook',
    { a: '1' },
    { annotations: { 'argocd.argoproj.io/hook': 'PreSync' } },
  );
  const [kept, dropped] = ['kept', 'dropped'].map((name) => configMap(undefined, name, { a: '1' }));
  const app = await argo.createApplication(namespace, namespace, [hook, kept, dropped], {
    syncPolicy: { syncOptions: ['CreateNamespace=true'] },
  });
  await app.sync();
  await app.commit([hook, kept]);
  await app.refreshUntil('the new commit', (status) => status === 'OutOfSync');

  const standings = async (scope) =>
    Object.fromEntries(
      (await place.fieldmend(`inventory ${scope} --all`)).objects.map(({ name, standing }) => [
        name,
        standing,
      ]),
    );
  expect(await standings(`-n ${namespace}`)).toEqual({
    hook: 'deployed',
    kept: 'deployed',
    dropped: 'left-behind',
  });
  expect(await standings(`namespace/${namespace}`)).toEqual({ [namespace]: 'deployed' });
});
