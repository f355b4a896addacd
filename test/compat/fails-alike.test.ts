// `check` fails where the real command fails, and nowhere else.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { claim, configMap, deployment, service } from '../support/objects.js';
import { waitFor } from '../support/processes.js';
import { releaseRecord } from '../support/releases.js';
import { startControllerManager } from './controllers.js';
import { asYaml, freshPlace, TEXT, verdictsIn, widgets } from './deploys.js';
import { startWorkbench } from './workbench.js';

let bench, api, controllers;

beforeAll(async () => {
  bench = await startWorkbench();
  api = bench.api;
  controllers = await startControllerManager(bench.plane, 'resourcequota');
});

afterAll(async () => {
  await controllers?.stop();
  await bench?.stop();
});

const [FAILS, PASSES] = [true, false];
const map = (name = 'settings', metadata = {}, data = { a: '1' }) =>
  configMap(undefined, name, data, metadata);
const web = (spec) => deployment(undefined, 'web', spec);
const misspelt = web({ container: { imagePullPolcy: 'Always' } });
const twice = web({ env: ['A', 'A'] });
const unnamed = map(null, { generateName: 'settings-' });
const hook = { annotations: { 'helm.sh/hook': 'pre-install,pre-upgrade' } };
const space = (name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
const nodePort = (name, number) =>
  service(undefined, name, { type: 'NodePort', ports: [{ port: 80, nodePort: number }] });

describe.concurrent('kubectl', () => {
  test.each([
    ['a misspelt field', [web()], [misspelt], '', FAILS],
    ['a misspelt field in a new object', [], [misspelt], '', FAILS],
    ['a misspelt field that it is told to let pass', [web()], [misspelt], '--validate=false', PASSES],
    ['misspelt metadata', [map()], [map('settings', { lables: { a: 'b' } })], '--server-side', FAILS],
    ['a stale resourceVersion', [map()], [map('settings', { resourceVersion: '5' })], '', FAILS],
    [
      'a stale resourceVersion, server-side',
      [map()],
      [map('settings', { resourceVersion: '5' })],
      '--server-side',
      FAILS,
    ],
    ['a resourceVersion in a new object', [], [map('settings', { resourceVersion: '5' })], '', PASSES],
    ['only a generateName', [], [map(), unnamed], '', FAILS],
    ["Helm's hook annotation", [], [map(), map('Invalid', hook)], '', FAILS],
    ['a variable twice in a new object', [], [twice], '', PASSES],
    ['the same, server-side', [], [twice], '--server-side', FAILS],
    ['an object twice', [map()], [map(), map('settings', {}, { a: '2' })], '', PASSES],
    ['--prune with no selector', [], [map()], '--prune', FAILS],
    ['--prune, server-side', [], [map()], '--prune -l a!=b --server-side', FAILS],
    ['--force, server-side', [], [map()], '--force --server-side', FAILS],
    [
      'a node port that it frees first',
      [nodePort('a', 30101)],
      [nodePort('a', 30102), nodePort('b', 30101)],
      '',
      PASSES,
    ],
    [
      'a node port that it frees too late',
      [nodePort('a', 30103)],
      [nodePort('b', 30103), nodePort('a', 30104)],
      '',
      FAILS,
    ],
    ['one node port twice', [], [nodePort('a', 30105), nodePort('b', 30105)], '', FAILS],
    [
      'a namespace that it creates',
      [],
      [space('early'), map('a', { namespace: 'early' })],
      'anywhere',
      PASSES,
    ],
    [
      'a fault in that namespace',
      [],
      [space('faulty'), map('Invalid', { namespace: 'faulty' })],
      'anywhere',
      FAILS,
    ],
    [
      'a namespace that it creates too late',
      [],
      [map('a', { namespace: 'late' }), space('late')],
      'anywhere',
      FAILS,
    ],
  ])('%s', async (_, before, next, flags, fails) => {
    const place = await freshPlace(bench, { anywhere: flags === 'anywhere' });
    place.write({ 'before.yaml': before, 'next.yaml': next });
    if (before.length > 0) await place.deploy('kubectl apply -f before.yaml');
    await place.agrees(`kubectl apply -f next.yaml ${flags.replace('anywhere', '')}`.trim(), fails);
  });

  test('with --force it deletes a claim that it cannot change', async () => {
    const { write, deploy, fieldmend, placed } = await freshPlace(bench);
    write({
      'slow.yaml': [claim(undefined, 'data', 'slow')],
      'fast.yaml': [claim(undefined, 'data', 'fast')],
    });
    await deploy('kubectl apply -f slow.yaml');
    const { metadata } = await api.patch('test', placed(claim(undefined, 'data')), {
      metadata: { finalizers: null },
    });
    expect(verdictsIn(await fieldmend('check', 'kubectl apply -f fast.yaml'))).toEqual({ data: 'refused' });
    expect(verdictsIn(await fieldmend('check', 'kubectl apply -f fast.yaml --force'))).toEqual({
      data: 'passes data',
    });
    await deploy('kubectl apply -f fast.yaml --force');
    expect((await api.get(placed(claim(undefined, 'data')))).metadata.uid).not.toBe(metadata.uid);
  });

  test('it reads /dev/stdin', async () => {
    const { fieldmend } = await freshPlace(bench);
    const report = await fieldmend('check --all', 'kubectl apply -f /dev/stdin', { stdin: asYaml([map()]) });
    expect(verdictsIn(report)).toEqual({ settings: 'new' });
  });

  test('what --record and --applyset add is no difference, and --prune is said not to be checked', async () => {
    const { write, deploy, fieldmend } = await freshPlace(bench);
    const [line, options] = [
      'kubectl apply -f a.yaml --record --prune --applyset=set',
      { env: { KUBECTL_APPLYSET: 'true' } },
    ];
    write({ 'a.yaml': [map()] });
    await deploy(line, options);
    const { code, objects, warnings } = await fieldmend('diff --all', line, options);
    expect([code, objects[0].differences]).toEqual([0, []]);
    expect(warnings).toEqual([expect.stringContaining('Deletions were not checked')]);
    expect((await fieldmend('diff', 'kubectl apply -f a.yaml')).objects[0].differences).toHaveLength(2);
  });

  test.each(['kubectl apply -f web/templates', 'helm3 upgrade -i web web'])(
    'a port that `%s` loses is stuck',
    async (line) => {
      const { chart, deploy, fieldmend, placed } = await freshPlace(bench);
      const ports = ['TCP', 'UDP'].map((protocol) => ({
        name: protocol.toLowerCase(),
        port: 7000,
        protocol,
      }));
      chart('web', [service(undefined, 'chat', { ports: ports.slice(0, 1) })]);
      await deploy(line);
      chart('web', [service(undefined, 'chat', { ports })]);
      const { code, objects } = await fieldmend('check', line);
      expect([code, objects[0].apply.verdict, objects[0].hint]).toEqual([
        1,
        'stuck',
        expect.stringContaining('server-side'),
      ]);
      await deploy(line);
      expect((await api.get(placed(service(undefined, 'chat')))).spec.ports).toHaveLength(1);
    },
  );

  test.each([
    ['an entry at an old version', false],
    ['an entry at a version that is gone', true],
  ])('%s is the blocker, and fix clears it', async (_, isGone) => {
    const place = await freshPlace(bench);
    const { crd, widget, schemaWith } = widgets(place);
    const line = 'kubectl apply --server-side --field-manager=ci -f next.yaml';
    const old = { ...crd({ a: TEXT }).spec.versions[0], storage: false };
    const schema = { openAPIV3Schema: schemaWith({ a: TEXT, policy: { ...TEXT, default: 'deny' } }) };
    const versions = [old, { ...old, name: 'v2', storage: true, schema }];
    const next = { ...widget({ a: 'x' }), apiVersion: widget().apiVersion.replace('v1', 'v2') };
    await api.installCrd(crd({ a: TEXT }));
    await api.apply('ci', place.placed(widget({ a: 'x' })));
    await api.patch('test', crd({}), { spec: { versions } });
    await waitFor(
      'the new default',
      async () => (await api.get(place.placed(next)).catch(() => undefined))?.spec,
    );
    await api.patch('operator', place.placed(widget()), {
      metadata: { finalizers: ['example.com/cleanup'] },
    });
    if (isGone) {
      await api.patch('test', crd({}), { status: { storedVersions: ['v2'] } }, { subresource: 'status' });
      await api.patch('test', crd({}), { spec: { versions: versions.slice(1) } });
      await waitFor('v1 to go', async () => (await api.servedVersions(crd({}).spec.group)).length === 1);
    }
    place.write({ 'next.yaml': [next] });

    const { objects } = await place.agrees(line, FAILS);
    expect(objects[0].apply.blockers).toContainEqual(
      expect.objectContaining({ manager: 'operator', apiVersion: widget().apiVersion }),
    );
    expect((await place.fieldmend('fix --yes', line)).code).toBe(0);
    await place.agrees(line, PASSES);
    const { metadata } = await api.get(place.placed(next));
    expect([metadata.finalizers, metadata.managedFields.length]).toEqual([['example.com/cleanup'], 2]);
  });
});

describe.concurrent.each(['helm3', 'helm4'])('%s', (helm) => {
  const isOld = helm === 'helm3';
  const upgrade = `${helm} upgrade -i web web`;
  const large = [1, 2, 3].map((n) => map(`large-${n}`, {}, { a: randomBytes(330_000).toString('base64') }));

  test.each([
    ['a misspelt field', [web()], [misspelt], '', !isOld],
    ['a new object twice', [map()], [map(), map('again'), map('again')], '', isOld],
    ['a record that is too large', [map()], large, '', FAILS],
    ['a record that just fits', [map()], large.slice(2), '', PASSES],
    ['only a generateName', [], [map(), unnamed], '', FAILS],
    ['a hook that is invalid', [map()], [map(), map('Invalid', hook)], '', FAILS],
    ['a hook that exists', [map(), map('task', hook)], [map(), map('task', hook)], '', PASSES],
    [
      'a fault in a namespace that it creates',
      [],
      [space(helm), map('Invalid', { namespace: helm })],
      '',
      FAILS,
    ],
    ...(isOld
      ? [
          ['--recreate-pods', [map()], [map()], '--recreate-pods', PASSES],
          [
            '--force, which replaces a bound claim',
            [claim(undefined, 'data')],
            [claim(undefined, 'data')],
            '--force',
            FAILS,
          ],
        ]
      : [
          [
            '--force-conflicts in a client-side install',
            [],
            [map()],
            '--server-side=false --force-conflicts',
            PASSES,
          ],
        ]),
  ])('%s', async (_, before, next, flags, fails) => {
    const { chart, deploy, agrees, placed } = await freshPlace(bench);
    chart('web', before);
    if (before.length > 0) await deploy(upgrade);
    if (flags === '--force')
      await api.patch('kube-controller-manager', placed(before[0]), { spec: { volumeName: 'a' } });
    chart('web', next);
    await agrees(`${upgrade} ${flags}`.trim(), fails);
  });

  test('a replacing install fails only where it adopts under server-side apply', async () => {
    const { chart, agrees, placed } = await freshPlace(bench);
    chart('web', [map()]);
    await api.create('someone', placed(map()));
    await agrees(`${helm} install web web --take-ownership ${isOld ? '--force' : '--force-replace'}`, !isOld);
  });

  test('each object that it will not adopt is refused, and the hint warns of the old release', async () => {
    const { chart, deploy, agrees, placed, namespace } = await freshPlace(bench);
    const annotations = { 'meta.helm.sh/release-name': 'web', 'meta.helm.sh/release-namespace': namespace };
    chart('old', [map('a'), map('b')]);
    await deploy(`${helm} install old old`);
    await api.create('helm', placed(map('unlabelled', { annotations })));
    await api.create(
      'someone',
      placed(map('marked', { annotations, labels: { 'app.kubernetes.io/managed-by': 'Helm' } })),
    );
    chart(
      'web',
      ['a', 'b', 'unlabelled', 'marked', 'absent'].map((name) => map(name)),
    );
    const report = await agrees(upgrade, FAILS);
    expect(verdictsIn(report)).toEqual({
      a: 'refused',
      b: 'refused',
      unlabelled: 'refused',
      marked: 'passes',
      absent: 'new',
    });
    expect(report.objects[0].hint).toMatch(/--take-ownership.*old release can then still delete it/);
  });

  test('a pending release is refused, with or without its command', async () => {
    const { chart, deploy, agrees, fieldmend, namespace } = await freshPlace(bench);
    chart('web', [map()]);
    await deploy(upgrade);
    await api.create(
      'helm',
      releaseRecord(namespace, 'web', [map()], { revision: 2, status: 'pending-upgrade' }),
    );
    for (const report of [
      await agrees(upgrade, FAILS),
      await fieldmend('check -n NS'),
      await fieldmend('check web/templates -n NS'),
    ])
      expect([report.code, report.objects[0].hint]).toEqual([
        1,
        expect.stringContaining('is pending-upgrade'),
      ]);
  });

  test('a lost API in its record is not put down to the chart', async () => {
    const { chart, deploy, agrees, fieldmend, namespace } = await freshPlace(bench);
    chart('web', [map()]);
    await deploy(upgrade);
    const lost = { apiVersion: 'policy/v1beta1', kind: 'PodDisruptionBudget', metadata: { name: 'old' } };
    await api.apply(
      'helm',
      releaseRecord(namespace, 'web', [map(), lost], { more: { chart: { metadata: { name: 'web' } } } }),
    );
    for (const report of [
      await agrees(upgrade, FAILS),
      await fieldmend('check -n NS'),
      await fieldmend('check web/templates -n NS'),
    ])
      expect([report.code, report.objects.find(({ name }) => name === 'old').hint]).toEqual([
        1,
        expect.stringContaining('mapkubeapis'),
      ]);
  });

  test.each([
    ['its record', { secrets: ['get', 'list'] }, FAILS],
    ['a new object', { services: ['get'] }, FAILS],
    ['a changed object', { deployments: ['get', 'list'] }, FAILS],
    ['a deletion', { configmaps: ['get', 'list'] }, !isOld],
    ['nothing', {}, PASSES],
  ])('its user lacks the right for %s', async (_, limits, fails) => {
    const { chart, deploy, agrees, fieldmend, namespace } = await freshPlace(bench);
    chart('web', [map(), web()]);
    await deploy(upgrade);
    const rights = {
      secrets: ['*'],
      services: ['*'],
      deployments: ['*'],
      configmaps: ['*'],
      '*': ['list'],
      ...limits,
    };
    const rules = Object.entries(rights).map(([resource, verbs]) => ({
      apiGroups: ['*'],
      resources: [resource],
      verbs,
    }));
    const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { namespace, name: 'ci' } };
    await api.create('test', { ...rbac, kind: 'Role', rules });
    await api.create('test', {
      ...rbac,
      kind: 'RoleBinding',
      roleRef: { kind: 'Role', name: 'ci' },
      subjects: [{ kind: 'User', name: 'ci' }],
    });
    chart('web', [web({ replicas: 2 }), service(undefined, 'web')]);
    // Whoever only compares need not have the deployer's rights.
    if (limits.secrets) expect((await fieldmend('diff', `${upgrade} --kube-as-user ci`)).errors).toEqual([]);
    const report = await agrees(`${upgrade} --kube-as-user ci`, fails);
    expect(verdictsIn(report).settings).toBe(
      limits.configmaps ? (isOld ? 'abandons' : 'refused') : 'deletes',
    );
  });

  test.each([
    [0, FAILS],
    [1, FAILS],
    [2, PASSES],
  ])('two new Services meet a quota of %i', async (services, fails) => {
    const { chart, agrees, namespace } = await freshPlace(bench);
    const quota = await api.create('test', {
      apiVersion: 'v1',
      kind: 'ResourceQuota',
      metadata: { namespace, name: 'q' },
      spec: { hard: { services } },
    });
    await waitFor('the quota to be counted', async () => (await api.get(quota)).status.used);
    chart(
      'web',
      ['a', 'b'].map((name) => service(undefined, name)),
    );
    expect((await agrees(upgrade, fails)).verdicts).toMatchObject({ new: services, refused: 2 - services });
  });

  // The server takes a moment to serve a changed CRD, so the real upgrade is given that first.
  test.each([
    ['gains a field', { a: TEXT, b: TEXT }, { a: 'x', b: 'y' }, PASSES],
    ['gains a field of another type', { a: TEXT, b: { type: 'integer' } }, { a: 'x', b: 'y' }, FAILS],
    ['gains a value', { a: { ...TEXT, enum: ['x', 'y'] } }, { a: 'y' }, PASSES],
    ['gains another value', { a: { ...TEXT, enum: ['x', 'y'] } }, { a: 'z' }, FAILS],
    ['loses a field that is still used', { b: TEXT }, { a: 'x', b: 'y' }, !isOld],
  ])('a CRD of the same upgrade %s', async (_, properties, spec, fails) => {
    const place = await freshPlace(bench);
    const { crd, widget } = widgets(place);
    const old = crd({ a: { ...TEXT, enum: ['x'] } });
    const deployed = async (manifests) => {
      place.chart('web', manifests);
      await place.deploy(upgrade);
      await sleep(1500);
    };
    await deployed([old]);
    await deployed([old, widget({ a: 'x' })]);
    place.chart('web', [crd(properties), widget(spec)]);
    const { code, text } = await place.fieldmend('check', upgrade);
    await deployed([crd(properties), widget(properties.a ? { a: 'x' } : {})]);
    place.chart('web', [crd(properties), widget(spec)]);
    expect([(await place.real(upgrade)).code, code], text).toEqual([Number(fails), Number(fails)]);
  });

  test('what `helm template` prints may have an object twice, and a CRD that has moved out of crds/', async () => {
    const place = await freshPlace(bench);
    const crd = widgets(place).crd({ a: TEXT });
    const checkRendered = async () =>
      place.fieldmend('check - -n NS --all --to helm', undefined, {
        stdin: await place.deploy(`${helm} template web web --include-crds`),
      });
    place.chart('web', [map()]);
    place.write({ 'web/crds/a.yaml': [crd] });
    await place.deploy(upgrade);
    place.chart('web', [map(), map('settings', {}, { a: '2' })]);
    expect(Object.values(verdictsIn(await checkRendered()))).toEqual(['passes', 'passes']);
    place.chart('web', [map(), crd]);
    place.write({ 'web/crds/a.yaml': '' });
    expect(verdictsIn(await checkRendered())[crd.metadata.name]).toBe('refused');
    await place.agrees(upgrade, FAILS);
  });
});

test('Helm 3 resets a CRD that was edited by hand, and sends nothing for a custom resource that it adopts', async () => {
  const place = await freshPlace(bench);
  const { crd, widget } = widgets(place);
  const upgrade = 'helm3 upgrade -i web web --take-ownership';
  const named = (name) => ({
    ...crd({ a: TEXT }),
    spec: { ...crd({ a: TEXT }).spec, names: { ...crd({}).spec.names, shortNames: [name] } },
  });
  place.chart('web', [named('ours')]);
  await place.deploy(upgrade);
  await api.patch('kubectl-edit', crd({}), { spec: { names: { shortNames: ['theirs'] } } });
  await waitFor('the type', () =>
    api.create('someone', place.placed(widget({ a: 'old' }))).catch(() => undefined),
  );
  place.chart('web', [named('ours'), widget({ a: 'new' })]);
  const { objects } = await place.fieldmend('check', upgrade);
  expect(objects.map(({ apply }) => [apply.verdict, apply.overwrites])).toEqual([
    ['passes', ['.spec.names.shortNames']],
    ['stuck', undefined],
  ]);
  await place.deploy(upgrade);
  expect((await api.get(crd({}))).spec.names.shortNames).toEqual(['ours']);
  expect((await api.get(place.placed(widget()))).spec.a).toBe('old');
});
