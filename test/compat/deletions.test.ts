// What Helm deletes, and what it leaves of a chart's crds/, held against the real Helm and the cluster's own controllers.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { claim, configMap, deployment, service } from '../support/objects.js';
import { waitFor } from '../support/processes.js';
import { startControllerManager } from './controllers.js';
import { expectAsSaid, freshPlace, isLive, TEXT, verdictsIn, widgets } from './deploys.js';
import { startWorkbench } from './workbench.js';

let bench, api, controllers;

beforeAll(async () => {
  bench = await startWorkbench();
  api = bench.api;
  controllers = await startControllerManager(
    bench.plane,
    'garbagecollector,namespace,pvc-protection,deployment,replicaset,statefulset',
  );
});

afterAll(async () => {
  await controllers?.stop();
  await bench?.stop();
});

const map = (name, metadata) => configMap(undefined, name, { a: '1' }, metadata);
const KEEP = { annotations: { 'helm.sh/resource-policy': 'keep' } };

/** Runs a printed command from the place's folder. */
const follow = ({ cwd }, command) => bench.paste(`cd ${cwd} && ${command}`);

describe.concurrent.each(['helm3', 'helm4'])('%s', (helm) => {
  const upgrade = `${helm} upgrade -i web web`;

  test('an upgrade goes by the live keep mark, and an uninstall by the stored one', async () => {
    const { chart, deploy, fieldmend, placed } = await freshPlace(bench);
    const both = (prefix) => [map(`${prefix}-plain`), map(`${prefix}-live`), map(`${prefix}-stored`, KEEP)];
    chart('web', [...both('first'), ...both('last')]);
    await deploy(upgrade);
    for (const prefix of ['first', 'last']) {
      await api.patch('kubectl-annotate', placed(map(`${prefix}-live`)), { metadata: KEEP });
      await api.patch('kubectl-annotate', placed(map(`${prefix}-stored`)), {
        metadata: { annotations: { 'helm.sh/resource-policy': null } },
      });
    }
    chart('web', both('last'));
    const dropping = await fieldmend('check', upgrade);
    expect(verdictsIn(dropping)).toMatchObject({
      'first-plain': 'deletes',
      'first-live': 'abandons',
      'first-stored': 'deletes',
    });
    await deploy(upgrade);
    await expectAsSaid(api, dropping);

    const removal = await fieldmend('check --remove release/NS/web');
    expect([removal.code, verdictsIn(removal)]).toEqual([
      0,
      { 'last-plain': 'deletes', 'last-live': 'deletes', 'last-stored': 'abandons' },
    ]);
    await deploy(`${helm} uninstall web`);
    await expectAsSaid(api, removal);
  });

  test.each(['upgrade', 'uninstall'])(
    'after a failed upgrade, an %s goes by one revision alone',
    async (verb) => {
      const { chart, deploy, real, fieldmend } = await freshPlace(bench);
      chart('web', [map('both'), map('deployed')]);
      await deploy(upgrade);
      chart('web', [map('both'), map('failed'), deployment(undefined, 'invalid', { replicas: -1 })]);
      expect((await real(upgrade)).code).toBe(1);
      chart('web', [map('both')]);
      const report = await (verb === 'upgrade'
        ? fieldmend('check', upgrade)
        : fieldmend('check --remove release/NS/web'));
      expect(verdictsIn(report)).toEqual(
        verb === 'upgrade'
          ? { deployed: 'deletes', failed: 'abandons' }
          : { both: 'deletes', deployed: 'abandons', failed: 'deletes' },
      );
      await deploy(verb === 'upgrade' ? upgrade : `${helm} uninstall web`);
      await expectAsSaid(api, report);
    },
  );

  test('a chart that renders nothing deletes all, with what a Namespace, a CRD and a StatefulSet take along', async () => {
    const place = await freshPlace(bench);
    const { crd, widget } = widgets(place);
    const inner = `${place.namespace}-inner`;
    const { spec } = deployment(undefined, 'db');
    const database = {
      ...deployment(undefined, 'db'),
      kind: 'StatefulSet',
      spec: {
        ...spec,
        volumeClaimTemplates: [claim(undefined, 'data')],
        persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' },
      },
    };
    place.chart('web', [
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: inner } },
      crd({ a: TEXT }),
      database,
    ]);
    await place.deploy(upgrade);
    await api.create('kubectl-create', map('by-hand', { namespace: inner }));
    await waitFor('the type', () =>
      api.create('kubectl-create', place.placed(widget({}))).catch(() => undefined),
    );
    await waitFor(
      'the claim',
      async () => (await api.list(place.placed(claim())))[0]?.metadata.ownerReferences,
    );

    place.chart('web', []);
    const report = await place.fieldmend('check', upgrade);
    const { name } = crd({}).metadata;
    expect([report.code, verdictsIn(report)]).toEqual([
      1,
      {
        [inner]: 'deletes',
        [name]: 'deletes',
        db: 'deletes',
        'by-hand': 'deletes data',
        one: 'deletes data',
        'data-db-0': 'deletes data',
      },
    ]);
    expect(report.objects.flatMap(({ apply }) => apply.because ?? []).sort()).toEqual([
      `customresourcedefinition.apiextensions.k8s.io/${name}`,
      `namespace/${inner}`,
      `statefulset.apps/${place.namespace}/db`,
    ]);
    const [, flags] = /`(.*)`/.exec(report.next[0].purpose);
    expect(await place.fieldmend(`check ${flags}`, upgrade)).toMatchObject({ code: 0, warnings: [] });
    await place.deploy(upgrade);
    await expectAsSaid(api, report);
  });

  test('a ConfigMap is in use only if a workload needs it after the upgrade', async () => {
    const { chart, deploy, fieldmend, placed } = await freshPlace(bench);
    const reading = (...refs) =>
      deployment(undefined, 'web', {
        container: { envFrom: refs.map((configMapRef) => ({ configMapRef })) },
      });
    const [still, optional] = [{ name: 'still' }, { name: 'optional', optional: true }];
    chart('web', [
      ...['still', 'optional', 'replaced', 'by-hand'].map((name) => map(name)),
      reading(still, optional, { name: 'replaced' }),
    ]);
    await deploy(upgrade);
    const volumes = [{ name: 'extra', configMap: { name: 'by-hand' } }];
    await api.strategicPatch('kubectl-edit', placed(reading()), {
      spec: { template: { spec: { volumes } } },
    });
    chart('web', [reading(still, optional)]);
    expect(verdictsIn(await fieldmend('check', upgrade))).toEqual({
      still: 'deletes in-use',
      'by-hand': 'deletes in-use',
      optional: 'deletes',
      replaced: 'deletes',
    });
  });

  test('the command keeps an object that has moved, from an upgrade and from an uninstall', async () => {
    const place = await freshPlace(bench);
    const { chart, deploy, fieldmend, real, placed, namespace } = place;
    chart('web', [map('own'), map('first'), service(undefined, 'second')]);
    await deploy(upgrade);
    chart('next', [map('first'), service(undefined, 'second')]);
    await deploy(`${helm} install next next --take-ownership`);
    const removal = () => fieldmend('check --remove release/NS/web');
    // While the release has an object of its own, forgetting it would leave that to nobody.
    expect((await removal()).objects.map(({ command }) => command)).toEqual([
      undefined,
      undefined,
      undefined,
    ]);

    chart('web', [service(undefined, 'second')]);
    const [first] = (await fieldmend('check', upgrade)).objects;
    expect(first).toMatchObject({
      apply: { hazard: 'contested' },
      listedBy: ['next', 'web'].map((name) => `release/${namespace}/${name}`),
    });
    await follow(place, first.command);
    await place.agrees(upgrade, false);
    await deploy(`${helm} upgrade next next`);
    await follow(place, (await removal()).objects[0].command);
    await real(`${helm} uninstall web`);
    expect(
      await Promise.all(
        [map('first'), service(undefined, 'second')].map((each) => isLive(api, placed(each))),
      ),
    ).toEqual([true, true]);
  });

  test("stale and missing crds/ are named, a subchart's too, and the command applies them", async () => {
    const place = await freshPlace(bench);
    const [own, sub, off] = ['own', 'sub', 'off'].map((name) =>
      widgets({ namespace: `${name}.${place.namespace}` }),
    );
    const write = (properties) =>
      place.write({
        'web/Chart.yaml':
          'apiVersion: v2\nname: web\nversion: 1.0.0\ndependencies: [{name: sub, version: 1.0.0}, {name: "off", version: 1.0.0, condition: enabled}]',
        'web/values.yaml': 'enabled: false',
        'web/crds/a.yaml': JSON.stringify(own.crd(properties)),
        'web/charts/sub/crds/a.yaml': properties.b ? JSON.stringify(sub.crd(properties)) : '# none\n',
        'web/charts/off/crds/a.yaml': JSON.stringify(off.crd(properties)),
      });
    for (const name of ['sub', 'off'])
      place.write({ [`web/charts/${name}/Chart.yaml`]: `apiVersion: v2\nname: "${name}"\nversion: 1.0.0` });
    place.chart('web', [map('a')]);
    write({ a: TEXT });
    await api.installCrd(own.crd({ a: TEXT }));
    await place.deploy(`${upgrade} --skip-crds`);
    expect((await place.fieldmend('diff', upgrade)).code).toBe(0);

    write({ a: TEXT, b: TEXT });
    const drift = await place.fieldmend('diff', upgrade);
    expect(
      drift.objects.map(({ differences }) => differences.map(({ path, nextApply }) => [path, nextApply])),
    ).toEqual([[['.spec.versions', 'stays']], [['.', 'stays']]]);
    expect((await place.fieldmend('diff', `${upgrade} --skip-crds`)).code).toBe(0);
    const stale = await place.fieldmend('check', upgrade);
    expect([stale.code, stale.objects.map(({ staleCrd }) => staleCrd)]).toEqual([0, [true, true]]);

    place.write({ 'web/templates/one.yaml': [own.widget({ b: 'x' })] });
    const blocked = (await place.fieldmend('check', upgrade)).objects.at(-1);
    expect([blocked.apply.verdict, blocked.hint]).toEqual([
      helm === 'helm3' ? 'stuck' : 'refused',
      expect.stringContaining('crds/'),
    ]);
    for (const { command } of stale.objects) await follow(place, command);
    await waitFor('the new schema', async () => (await place.fieldmend('check', upgrade)).code === 0);
    await place.deploy(upgrade);
    expect((await place.fieldmend('diff', upgrade)).code).toBe(0);
    await expect(api.get(off.crd({}))).rejects.toThrow('404');
  });

  test("a live CRD that is newer than the chart's, or another release's, gets no command", async () => {
    const place = await freshPlace(bench);
    const { crd } = widgets(place);
    place.chart('web', [map('a')]);
    place.write({ 'web/crds/a.yaml': [crd({ a: TEXT })] });
    await place.deploy(upgrade);
    await api.patch('kubectl-edit', crd({}), crd({ a: TEXT, newer: TEXT }));
    const [newer] = (await place.fieldmend('check', upgrade)).objects;
    expect([newer.command, newer.hint]).toEqual([undefined, expect.stringContaining('.spec.newer in v1')]);

    place.chart('crds', [crd({ a: TEXT, newer: TEXT })]);
    await place.deploy(`${helm} install crds crds --take-ownership`);
    expect(await place.fieldmend('check', upgrade)).toMatchObject({ code: 0, objects: [] });
    expect((await place.fieldmend('diff', upgrade)).code).toBe(0);
  });
});
