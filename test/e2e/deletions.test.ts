// What Flux's apps would delete, how a deletion is reported, and `--allow-delete`. Flux's controllers do not run here.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { HELM_RELEASE, helmRelease, kustomization, KUSTOMIZATION } from '../deployers/manifests.js';
import { schemaErrors } from '../report/schema.js';
import { connect } from '../support/api.js';
import { startControlPlane } from '../support/control-plane.js';
import { folderWith } from '../support/files.js';
import { runCommand } from '../support/in-process.js';
import { claim, configMap, crdOf, FLUX } from '../support/objects.js';
import { inRelease, releaseRecord } from '../support/releases.js';

let server, api;

beforeAll(async () => {
  server = await startControlPlane();
  api = connect(server);
  await Promise.all([KUSTOMIZATION, HELM_RELEASE].map((type) => api.installCrd(crdOf(type))));
});

afterAll(async () => {
  api?.close();
  await server?.stop();
});

async function check(...args) {
  const { code, stdout, stderr } = await runCommand(['check', ...args, '-o', 'json'], {
    kubeconfig: server.kubeconfig,
  });
  const json = stdout ? JSON.parse(stdout) : undefined;
  const verdicts = json?.objects.map(({ name, apply }) => [
    name,
    [apply.verdict, apply.hazard].filter(Boolean).join(' '),
  ]);
  return { ...json, json, code, stderr, said: Object.fromEntries(verdicts ?? []) };
}

const gitWith = (...items) => folderWith({ 'git.json': { apiVersion: 'v1', kind: 'List', items } });
const mark = (name, value) => ({ [`kustomize.toolkit.fluxcd.io/${name}`]: value });

/** Applies the objects as the Kustomization `name` would, and resolves to that. */
async function reconciled(namespace, name, objects, spec = { prune: true }) {
  for (const each of objects) {
    const labels = { ...mark('name', name), ...mark('namespace', namespace), ...each.metadata.labels };
    await api.apply(FLUX, { ...each, metadata: { ...each.metadata, labels } });
  }
  return api.create('test-setup', kustomization(namespace, name, objects, spec));
}

test('a Kustomization prunes what still has its labels and no keep mark, given all its manifests', async () => {
  const namespace = await api.freshNamespace();
  const map = (name, metadata) => configMap(namespace, name, {}, metadata);
  const masked = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace, name: 'login' },
    stringData: { a: '**SOPS**' },
  };
  await reconciled(namespace, 'shop', [
    ...[map('stays'), map('plain'), masked, map('moved', { labels: mark('name', 'other') })],
    ...[
      map('no-prune', { annotations: mark('prune', 'disabled') }),
      map('ignored', { labels: mark('ssa', 'Ignore') }),
    ],
  ]);
  const given = [gitWith(map('stays'), map('added'), masked), '--app', `ks/${namespace}/shop`, '--all'];
  expect(await check(...given, '--complete')).toMatchObject({
    code: 0,
    said: {
      stays: 'passes',
      added: 'new',
      plain: 'deletes',
      moved: 'abandons',
      'no-prune': 'abandons',
      ignored: 'abandons',
    },
    summary: { scanned: 6 },
  });
  const partial = await check(...given);
  expect([partial.said, partial.warnings]).toEqual([
    { stays: 'passes' },
    expect.arrayContaining([expect.stringContaining('--complete')]),
  ]);
});

test.each([
  [{ prune: true }, 'deletes', 'deletes'],
  [{ prune: false }, 'abandons', 'abandons'],
  [{ prune: false, deletionPolicy: 'Delete' }, 'abandons', 'deletes'],
  [{ prune: true, deletionPolicy: 'Orphan' }, 'deletes', 'abandons'],
  [{ prune: true, suspend: true }, 'deletes', 'abandons'],
])('with %j, a deploy %s a dropped object, and a removal %s it', async (spec, dropped, removed) => {
  const namespace = await api.freshNamespace();
  const [a, b] = ['a', 'b'].map((name) => configMap(namespace, name, {}));
  await reconciled(namespace, 'shop', [a, b], spec);
  const app = `kustomization/${namespace}/shop`;
  expect((await check(gitWith(a), '--app', app, '--complete')).said).toEqual({ b: dropped });
  expect((await check('--remove', app)).said).toEqual({ a: removed, b: removed });
});

/** A Kustomization that deploys a HelmRelease, whose release has a claim. */
async function parentOfRelease(spec) {
  const namespace = await api.freshNamespace();
  const data = claim(namespace, 'data');
  await api.apply('helm-controller', inRelease(data, 'db'));
  await api.create('helm-controller', releaseRecord(namespace, 'db', [data]));
  const { status, ...release } = helmRelease(namespace, 'db', [data], spec);
  await reconciled(namespace, 'apps', [release, configMap(namespace, 'a', {})]);
  await api.patch('helm-controller', release, { status });
  const deploying = (...more) =>
    check(gitWith(configMap(namespace, 'a', {}), ...more), '--app', `ks/${namespace}/apps`, '--complete');
  return { namespace, release, deploying };
}

test('a HelmRelease that is dropped takes its release along, unless it is suspended', async () => {
  const { namespace, deploying } = await parentOfRelease();
  const report = await deploying();
  expect([report.code, report.said]).toEqual([1, { db: 'deletes', data: 'deletes data' }]);
  expect(report.objects[1]).toMatchObject({
    listedBy: [`helmrelease/${namespace}/db`],
    apply: { because: `helmrelease.helm.toolkit.fluxcd.io/${namespace}/db` },
  });
  expect((await check('--remove', `ks/${namespace}/apps`, '--allow-delete', 'helmrelease/db')).code).toBe(0);
  expect((await (await parentOfRelease({ suspend: true })).deploying()).said).toEqual({
    db: 'deletes',
    data: 'abandons',
  });
});

test('a HelmRelease that gets another release name uninstalls the old one', async () => {
  const { release, deploying } = await parentOfRelease();
  const changed = (spec) => deploying({ ...release, spec: { ...release.spec, ...spec } });
  expect((await changed({ values: { a: 1 } })).said).toEqual({});
  expect((await changed({ releaseName: 'other' })).said).toEqual({ data: 'deletes data' });
});

test('a deletion is in every format, and the JSON fits the schema', async () => {
  const { namespace } = await parentOfRelease();
  const [folder, formats] = [folderWith({}), ['table', 'wide', 'markdown', 'html', 'yaml', 'csv', 'name']];
  const reports = formats.map((format) => `--report=${format}=${join(folder, format)}`);
  const { json } = await check('--remove', `ks/${namespace}/apps`, ...reports);
  expect(schemaErrors(json)).toEqual([]);
  for (const format of formats) {
    const text = readFileSync(join(folder, format), 'utf8');
    expect(text, format).toMatch(format === 'name' ? 'persistentvolumeclaim/data' : /PersistentVolumeClaim/);
    if (format !== 'name')
      expect(text, format).toMatch(/delete[^]*helmrelease\S*db|helmrelease\S*db[^]*delete/);
  }
});

test('--allow-delete must name one object, and warns if it names none', async () => {
  const [namespace, other] = [await api.freshNamespace(), await api.freshNamespace()];
  await reconciled(namespace, 'shop', [claim(namespace, 'data'), claim(other, 'data')]);
  const allowing = (...names) =>
    check('--remove', `ks/${namespace}/shop`, ...names.map((name) => `--allow-delete=${name}`));
  expect(await allowing('pvc/data')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`persistentvolumeclaim/${other}/data`),
  });
  expect(await allowing('data')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('TYPE/[NAMESPACE/]NAME'),
  });
  expect(await allowing(`pvc/${namespace}/data`, 'pvc/typo')).toMatchObject({
    code: 1,
    warnings: [expect.stringContaining('pvc/typo matches nothing')],
  });
  expect(await allowing(`pvc/${namespace}/data`, `PersistentVolumeClaims/${other}/data`)).toMatchObject({
    code: 0,
    warnings: [],
  });
});

test.each([
  [['--remove', 'release/default/typo'], 'was not found'],
  [['--remove', 'ks/default/typo'], 'was not found'],
  [['--remove', 'web'], '--remove web is not KIND/NAMESPACE/NAME'],
  [['--remove', 'ks/a/b', '--app', 'ks/a/b'], 'takes no manifests'],
  [['--complete'], '--app'],
])('check %j is exit 2', async (args, cause) => {
  expect(await check(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
});

test('a run with nothing to check is incomplete', async () => {
  expect(await check('-n', await api.freshNamespace())).toMatchObject({
    code: 3,
    errors: [{ resource: 'nothing to check' }],
  });
});
