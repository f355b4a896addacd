import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, it, onTestFinished } from 'vitest';
import {
  deployLargeLeftovers,
  deploySampleShop,
  LARGE_NAMESPACE,
  SAMPLE_NAMESPACE,
} from '../records/sample-shop.js';
import { contentOf } from '../support/changes.js';
import { journalsIn } from '../support/journals.js';
import { envOf, KUBECTL, managersOf } from '../support/objects.js';
import { tempDir } from '../support/processes.js';
import { startProxy } from '../support/proxy.js';
import { api, fieldmend, server } from '../support/shared-server.js';
import { exited, journalLines, outcomes } from './stale-shop.js';

const all = (status) => ({ flags: status, login: status, patched: status, web: status });

/** The sample's objects made anew, with its files rewritten to name them and this cluster. */
async function sampleShop(version = 1) {
  const sample = (file) =>
    readFileSync(new URL(`../records/fixtures/run-v${version}/${file}`, import.meta.url), 'utf8');
  const plan = JSON.parse(sample('plan.json'));
  const [namespace, home] = [await api.freshNamespace('released'), tempDir('home')];
  const objects = await deploySampleShop(api, namespace);
  const forEach = async (act) =>
    Object.fromEntries(await Promise.all(Object.entries(objects).map(async ([n, o]) => [n, await act(o)])));
  const read = () => forEach(({ git }) => api.get(git));
  const original = await read();
  const env = journalsIn(namespace);
  const system = await api.get({ apiVersion: 'v1', kind: 'Namespace', name: 'kube-system' });
  const substitutions = [
    [SAMPLE_NAMESPACE, namespace],
    [plan.cluster.id, system.metadata.uid],
    ...plan.objects.map(({ name, uid }) => [uid, original[name].metadata.uid]),
  ];
  return {
    original,
    read,
    report: async (...args) => (await fieldmend([...args, '-o', 'json'], { home, env })).json,
    reconcile: () => forEach(({ reconcile }) => reconcile()),
    file(name) {
      const text = substitutions.reduce((rest, [from, to]) => rest.replaceAll(from, to), sample(name));
      writeFileSync(join(home, name), text);
      return join(home, name);
    },
    async run(...args) {
      const result = await fieldmend([...args, '-o', 'json'], { home, env });
      exited(0, result);
      return outcomes(result);
    },
  };
}

/** Leaves the objects as the run that wrote the journal did. */
async function replay(shop, journal) {
  for (const { name, after } of journalLines(journal).filter(({ type }) => type === 'intent')) {
    const entries = { op: 'add', path: '/metadata/managedFields', value: after };
    await api.jsonPatch('test-setup', shop.original[name], [entries]);
  }
}

function expectPruned({ flags, patched, login, web }) {
  expect(flags.data).toEqual({ mode: 'a' });
  expect([envOf(web), web.spec.replicas]).toEqual([['MODE'], 3]);
  expect(Object.keys(patched.data)).toEqual(['mode', 'x', 'y', 'z']);
  expect(Object.keys(login.data)).toEqual(['old', 'user']);
}

async function expectValuesBack(shop) {
  const valuesOf = (object) => ({ ...contentOf(object), metadata: undefined });
  for (const [name, object] of Object.entries(await shop.read()))
    expect(valuesOf(object)).toEqual(valuesOf(shop.original[name]));
}

it('carries out a version 1 plan, and undoes that', async () => {
  const shop = await sampleShop();
  expect(await shop.run('migrate', '--plan', shop.file('plan.json'), '--yes')).toEqual(all('migrated'));
  expectPruned(await shop.reconcile());
  expect(await shop.run('undo', '--restore-values', '--yes')).toEqual(all('restored'));
  await expectValuesBack(shop);
});

it('gives back the entries of a version 1 journal', async () => {
  const shop = await sampleShop();
  const journal = shop.file('migrate.jsonl');
  await replay(shop, journal);
  expect(Object.values(await shop.read()).flatMap(managersOf)).not.toContain(KUBECTL);

  expect(await shop.run('undo', journal, '--yes')).toEqual(all('restored'));
  const owners = ({ metadata }) =>
    Object.fromEntries(metadata.managedFields.map((e) => [e.manager, e.fieldsV1]));
  for (const [name, object] of Object.entries(await shop.read()))
    expect(owners(object)).toEqual(owners(shop.original[name]));
});

it('verifies a version 1 journal, and puts its pruned values back', async () => {
  const shop = await sampleShop();
  const journal = shop.file('migrate.jsonl');
  await replay(shop, journal);
  expectPruned(await shop.reconcile());
  expect(await shop.run('verify', journal)).toEqual(all('verified'));
  expect(await shop.run('undo', journal, '--restore-values', '--yes')).toEqual(all('restored'));
  await expectValuesBack(shop);
});

it('lists a version 1 journal in the history, and undoes one object of it', async () => {
  const shop = await sampleShop();
  // A run shows where this cluster's journals are kept; the sample takes its place.
  const [journal] = (await shop.report('migrate', '--plan', shop.file('plan.json'), '--yes')).journals;
  copyFileSync(shop.file('migrate.jsonl'), journal);
  await replay(shop, journal);
  expectPruned(await shop.reconcile());

  expect((await shop.report('history')).runs).toMatchObject([{ journal, objects: 4, undone: false }]);
  expect(await shop.run('verify', '--only=deploy/web')).toEqual({ web: 'verified' });
  expect(await shop.run('undo', '--only=cm/flags', '--restore-values', '--yes')).toEqual({
    flags: 'restored',
  });
  const { flags, web } = await shop.read();
  expect([flags.data, envOf(web)]).toEqual([shop.original.flags.data, ['MODE']]);
  expect((await shop.report('history')).runs.at(-1)).toMatchObject({ undone: false, undoneObjects: 1 });
});

it('carries out a version 2 plan, and undoes that by a version 2 journal', async () => {
  const shop = await sampleShop(2);
  expect(await shop.run('migrate', '--plan', shop.file('plan.json'), '--wait', '0', '--yes')).toEqual(
    all('migrated'),
  );
  expectPruned(await shop.read());

  const journal = shop.file('migrate.jsonl');
  expect(await shop.run('verify', journal)).toEqual(all('verified'));
  expect(await shop.run('undo', journal, '--restore-values', '--yes')).toEqual(all('restored'));
  await expectValuesBack(shop);
});

/** Stores a sample of a cluster's journal in its namespace, whose objects have had the same run made on them. */
async function storedSample(folder, namespace) {
  const sample = new URL(`../records/fixtures/${folder}/secrets.json`, import.meta.url);
  const [head, ...parts] = JSON.parse(readFileSync(sample, 'utf8'));
  const apart = { env: journalsIn(await api.freshNamespace()) };
  const deletion = ['migrate', 'cm,secret,deploy', '-n', namespace, '--now', '--wait=0', '--yes'];
  exited(0, await fieldmend(deletion, apart));
  for (const secret of [head, ...parts])
    await api.create('test-setup', { ...secret, metadata: { ...secret.metadata, namespace } });

  // The checksums forbid editing the sample, so a proxy gives the objects the uids that they had then.
  const packed = [...parts.map(({ data }) => data.part), head.data.tail];
  const text = gunzipSync(Buffer.concat(packed.map((each) => Buffer.from(each, 'base64')))).toString();
  const uids = new Map(
    [...text.matchAll(/"name":"(\w+)","uid":"([^"]+)"/g)].map(([, name, uid]) => [name, uid]),
  );
  uids.set('kube-system', JSON.parse(text.split('\n')[0]).cluster.id);
  const proxy = await startProxy(server, async (_, { forward, respond }) => {
    const { status, json } = await forward();
    const uid = uids.get(json.metadata?.name);
    if (uid) respond(status, { ...json, metadata: { ...json.metadata, uid } });
  });
  onTestFinished(() => proxy.stop());
  const run = (...args) =>
    fieldmend([...args, '-o', 'json'], { kubeconfig: proxy.kubeconfig, env: journalsIn(namespace) });
  return { id: head.metadata.labels['fieldmend.io/run'], parts, run };
}

const createNamespace = (name) =>
  api.create('test-setup', { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

it("lists, verifies and undoes a run from a cluster's copy of version 1", async () => {
  await createNamespace(SAMPLE_NAMESPACE);
  const { flags, web } = await deploySampleShop(api, SAMPLE_NAMESPACE);
  const { id, run } = await storedSample('cluster-v1', SAMPLE_NAMESPACE);

  expect((await run('history')).json.runs).toMatchObject([{ id, user: 'admin', objects: 4 }]);
  expect((await run('verify', id)).json.summary.verified).toBe(4);
  exited(0, await run('undo', id, '--restore-values', '--yes'));
  expect([(await api.get(flags.git)).data.old, envOf(await api.get(web.git))]).toEqual([
    'b',
    ['MODE', 'OLD'],
  ]);
});

it("puts every value back from a cluster's copy of version 1 that has several parts", async () => {
  await createNamespace(LARGE_NAMESPACE);
  const originals = await deployLargeLeftovers(api, LARGE_NAMESPACE);
  const { id, parts, run } = await storedSample('cluster-v1-parts', LARGE_NAMESPACE);
  expect(parts).toHaveLength(2);

  expect((await run('verify', id)).json.summary.verified).toBe(2);
  exited(0, await run('undo', id, '--restore-values', '--yes'));
  for (const original of originals) expect(contentOf(await api.get(original))).toEqual(contentOf(original));
});
