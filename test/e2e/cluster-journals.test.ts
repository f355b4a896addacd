// The cluster's copy of a journal, as machines with separate data folders use it.
import { hash, randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { journalSecrets } from '../support/journals.js';
import { adopted, configMap } from '../support/objects.js';
import { api, fieldmend } from '../support/shared-server.js';
import { exited, isWriteTo, outcomes } from './stale-shop.js';
import { team } from './team.js';

const OVER_QUOTA = 'secrets "fieldmend-run" is forbidden: exceeded quota: few, requested: secrets=1';

const decoded = (text = '') => Buffer.from(text, 'base64');
const indexOf = (head) => JSON.parse(decoded(head.data.index).toString());
const isHead = ({ metadata }) => metadata.labels['fieldmend.io/journal'] === 'head';
const isJournalRequest = ({ path }) => /\/secrets(\/fieldmend-run-.*)?$/.test(path);
/** It does not compress. */
const noise = (bytes) => randomBytes(bytes).toString('base64');

/** The journal of a namespace's only run, unpacked as the docs describe it. */
async function storedText(namespace) {
  const secrets = await journalSecrets(api, namespace);
  const head = secrets.find(isHead);
  const parts = indexOf(head).parts.map(
    (digest) => secrets.find(({ metadata }) => metadata.name === `${head.metadata.name}-${digest}`).data.part,
  );
  return gunzipSync(Buffer.concat([...parts, head.data.tail].map(decoded))).toString();
}

test('a run from one machine is listed, verified and undone from another', async () => {
  const { namespace, laptop, runner, staleConfig } = await team();
  const flags = await staleConfig('flags');
  const run = await runner.run('migrate', 'cm', '-n', namespace, '--yes');
  const [{ id }] = run.json.runs;
  expect(run.json.next.map(({ command }) => command.split(' ').slice(1, 3))).toEqual([
    ['verify', id],
    ['undo', id],
  ]);

  const listed = { id, user: 'admin', scope: `cm -n ${namespace}`, objects: 1, undone: false };
  for (const machine of [laptop, runner])
    expect((await machine.run('history')).json.runs).toMatchObject([listed]);
  expect(outcomes(await laptop.run('verify', id))).toEqual({ flags: 'pending' });
  await flags.reconcile();
  expect(outcomes(await laptop.run('verify', id))).toEqual({ flags: 'verified' });

  // A pipeline must never undo a run that is not its own.
  for (const args of [['undo', '--yes'], ['undo', '--only=cm/flags', '--yes'], ['verify']]) {
    const unnamed = await laptop.run(...args);
    expect([unnamed.code, unnamed.stderr]).toEqual([2, expect.stringMatching(`${id} .* admin `)]);
  }
  const preview = await laptop.text('undo', id, '--restore-values', '--dry-run');
  expect(preview.stdout).toMatch(`Run ${id}: migrate cm -n ${namespace}, by admin`);
  expect(preview.stdout).toMatch('was flags');
  exited(0, await laptop.run('undo', id, '--restore-values', '--yes'));
  expect((await flags.data()).old).toBe('was flags');
  expect((await runner.run('history')).json.runs).toMatchObject([{ command: 'undo' }, { id, undone: true }]);
});

test('a forecast is the same from both machines, however many runs came between', async () => {
  const { namespace, laptop, runner, staleConfig } = await team();
  const ingress = (spec?) => ({
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name: 'web', namespace },
    spec: { ingressClassName: 'a', ...spec },
  });
  // An Ingress needs its default backend or its rules. The first run hands over the one, so the other must stay.
  await adopted(
    api,
    ingress({ defaultBackend: { service: { name: 'web', port: { number: 80 } } } }),
    ingress(),
  );
  await api.patch('kubectl-patch', ingress(), { spec: { rules: [{ host: 'a.example.com' }] } });
  const [{ id }] = (await runner.run('migrate', 'ingress', '-n', namespace, '--yes')).json.runs;
  for (let index = 0; index < 21; index++) {
    await staleConfig(`c${index}`);
    exited(0, await runner.run('migrate', `cm/c${index}`, '-n', namespace, '--yes'));
  }

  const proxy = await laptop.proxy();
  const args = ['migrate', 'ingress', '-n', namespace, '--take-edits', '--all', '--dry-run'];
  const [here, there] = [await laptop.run(...args), await runner.run(...args)];
  expect(here.json.objects).toEqual(there.json.objects);
  expect(here.json.objects[0].fields).toContainEqual(
    expect.objectContaining({ path: '.spec.rules', rule: 'rejected' }),
  );
  // One list of metadata, and the one journal that is about this object.
  expect(proxy.requests.filter(isJournalRequest).map(({ path }) => path.split('/').at(-1))).toEqual([
    'secrets',
    `fieldmend-run-${id}`,
  ]);
});

test('each value is in the cluster before the write that deletes it, at a few requests a run', async () => {
  const { namespace, runner, now, staleConfig } = await team();
  const names = Array.from({ length: 20 }, (_, index) => `c${index}`);
  await Promise.all(names.map((name) => staleConfig(name)));
  const stored = new Map();
  const proxy = await runner.proxy(async (request) => {
    const name = names.find((each) => isWriteTo(each, request));
    if (name && !stored.has(name)) stored.set(name, (await storedText(namespace)).includes(`"was ${name}"`));
  });

  const started = performance.now();
  exited(0, await runner.run(...now('cm')));
  const signsOfLife = (performance.now() - started) / 3000;
  expect(Object.fromEntries(stored)).toEqual(Object.fromEntries(names.map((name) => [name, true])));
  const journalWrites = proxy.requests.filter((request) => request.isWrite && isJournalRequest(request));
  expect(journalWrites.length).toBeLessThanOrEqual(2 + signsOfLife);
});

test('kill -9 at any write loses no value, though the file is lost too', async () => {
  async function killAt(moment, arrives) {
    const { namespace, laptop, runner, now, staleConfig } = await team();
    const configs = [await staleConfig('a'), await staleConfig('b')];
    let writes = 0;
    await runner.proxy(async ({ isWrite }, { forward, stall }) => {
      if (!isWrite || writes++ !== moment) return;
      if (arrives) await forward();
      stall();
      started.child.kill('SIGKILL');
    });
    const started = runner.spawn(...now('cm', '--concurrency=1'));
    const { signal } = await started.result;

    for (const { id } of (await laptop.run('history')).json.runs)
      exited(0, await laptop.run('undo', id, '--restore-values', '--yes'));
    const values = await Promise.all(configs.map(async ({ data }) => (await data()).old));
    expect(values, `write ${moment} in ${namespace}`).toEqual(['was a', 'was b']);
    return signal === 'SIGKILL';
  }
  let moment = 0;
  while (await killAt(moment, true)) moment++;
  // The copy is made, each object is written, and the copy is closed. Only an object's write can be announced in vain.
  expect(moment).toBeGreaterThanOrEqual(4);
  expect(await killAt(1, false)).toBe(true);
});

test('a journal of several megabytes is split, and restores every value', async () => {
  const { namespace, laptop, runner, now } = await team();
  const values = Array.from({ length: 4 }, () => noise(400_000));
  const git = (index) => configMap(namespace, `big${index}`, { keep: '1' });
  for (const [index, old] of values.entries()) {
    await api.create('kubectl-client-side-apply', { ...git(index), data: { keep: '1', old } });
    await api.apply('kustomize-controller', git(index));
  }
  const [{ id }] = (await runner.run(...now('cm'))).json.runs;
  expect((await journalSecrets(api, namespace)).length).toBeGreaterThan(2);
  exited(0, await laptop.run('undo', id, '--restore-values', '--yes'));
  for (const [index, old] of values.entries())
    expect((await api.get(git(index))).data.old === old).toBe(true);
});

test("a journal holds no Secret's value, and its own Secrets are in no report", async () => {
  const { namespace, runner, now } = await team();
  const value = Buffer.from('do-not-store').toString('base64');
  const secret = (data) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db', namespace }, data });
  await adopted(api, secret({ keep: value, old: value }), secret({ keep: value }));
  expect(outcomes(await runner.run(...now('secrets', '--unprotect=secret-data')))).toEqual({
    db: 'migrated',
  });
  const text = await storedText(namespace);
  expect(text).toContain('f:old');
  expect(text).not.toMatch(new RegExp(`${value}|do-not-store`));

  const dump = join(runner.home, 'dump.json');
  writeFileSync(
    dump,
    JSON.stringify((await api.list(secret({}))).map((item) => ({ ...secret({}), ...item }))),
  );
  for (const scope of [
    ['secrets', '-n', namespace],
    ['-f', dump],
  ]) {
    const { json } = await runner.run('scan', ...scope, '--all');
    expect([json.summary.scanned, json.objects.map(({ name }) => name)]).toEqual([1, ['db']]);
  }
});

describe('a copy that cannot be written', () => {
  test('for want of its namespace leaves the run its file, and the preview says so', async () => {
    const { namespace, runner, now, staleConfig } = await team();
    await staleConfig('flags');
    const config = ['--config', join(runner.home, 'config.yaml')];
    writeFileSync(config[1], `journals: { namespace: ${namespace}-missing }`);
    const run = await runner.text(...now('cm', ...config));
    exited(0, run);
    expect((run.stdout + run.stderr).replace(/\s+/g, ' ')).toMatch(/only on this machine.*no such namespace/);
    exited(0, await runner.run('undo', '--restore-values', '--yes', ...config));
  });

  test('at first stops the run before any write', async () => {
    const { runner, now, staleConfig } = await team();
    const flags = await staleConfig('flags');
    await runner.proxy(
      (request, { fail }) => request.isWrite && isJournalRequest(request) && fail(403, OVER_QUOTA),
    );
    const run = await runner.run(...now('cm'));
    expect([run.code, run.stderr]).toEqual([2, expect.stringMatching(/Cannot write the journal.*quota/)]);
    expect((await flags.data()).old).toBe('was flags');
  });

  test('any more stops the run there, with all that it deleted in the copy', async () => {
    const { laptop, runner, now, staleConfig, staleWorkload } = await team();
    const [flags, web] = [await staleConfig('flags'), await staleWorkload('web')];
    let hasDeleted = false;
    await runner.proxy((request, { fail }) => {
      hasDeleted ||= isWriteTo('flags', request);
      if (hasDeleted && request.isWrite && isJournalRequest(request)) fail(403, OVER_QUOTA);
    });
    const run = await runner.run(...now('cm,deploy', '--wait=1s'));
    expect([run.code, outcomes(run)]).toEqual([3, { flags: 'migrated', web: 'interrupted' }]);
    expect(run.json.errors).toMatchObject([
      { resource: 'journal', message: expect.stringContaining('quota') },
    ]);
    expect(await web.variables()).toContain('OLD');
    exited(0, await laptop.run('undo', run.json.runs[0].id, '--restore-values', '--yes'));
    expect((await flags.data()).old).toBe('was flags');
  });

  test('without an answer is written once all the same', async () => {
    const { namespace, runner, now, staleConfig } = await team();
    await staleConfig('flags');
    const seen = new Set();
    await runner.proxy(async (request, { forward, reset }) => {
      if (!request.isWrite || !isJournalRequest(request) || seen.has(request.body)) return;
      seen.add(request.body);
      await forward();
      reset();
    });
    const run = await runner.run(...now('cm'));
    exited(0, run);
    const linesIn = (text) => text.trim().split('\n').length;
    expect(linesIn(await storedText(namespace))).toBe(linesIn(readFileSync(run.json.journals[0], 'utf8')));
  });
});

describe('a copy', () => {
  const encoded = (value) => Buffer.from(value).toString('base64');
  const withIndex = (head, changes) => ({ index: encoded(JSON.stringify({ ...indexOf(head), ...changes })) });
  /** A head with valid checksums, as anyone who may write Secrets there could make it. */
  function holding(head, text) {
    const tail = gzipSync(text);
    const index = { parts: [], tail: hash('sha256', tail).slice(0, 16), bytes: Buffer.byteLength(text) };
    return { data: { ...withIndex(head, index), tail: encoded(tail) } };
  }

  test.each([
    [
      'has lost a part',
      'is incomplete',
      ({ head }) => ({ data: withIndex(head, { parts: ['0'.repeat(16)] }) }),
    ],
    ['was edited', 'does not match its checksum', () => ({ data: { tail: encoded('edited') } })],
    ['has no index', 'has no valid index', () => ({ data: { index: null } })],
    ['says that it is huge', 'is too large', ({ head }) => ({ data: withIndex(head, { bytes: 2 ** 31 }) })],
    ['hides its size', 'unpacks to more than', ({ head }) => ({ data: withIndex(head, { bytes: 10 }) })],
    ['is newer', 'format version 2', () => ({ metadata: { annotations: { 'fieldmend.io/version': '2' } } })],
    [
      'holds a newer journal',
      'format version 9',
      ({ head, text }) => holding(head, text.replace('"version":2', '"version":9')),
    ],
    [
      'holds an invalid line',
      'is corrupt: line 2',
      ({ head, text }) => holding(head, text.replace('"before":[', '"before":[1,')),
    ],
    [
      "holds another cluster's run",
      'another cluster',
      ({ head, text }) => holding(head, text.replace('"cluster":{"id":"', '$&x')),
    ],
  ])('that %s is refused by name, and otherwise a warning', async (_, message, damage) => {
    const { namespace, laptop, runner, now, staleConfig } = await team();
    const flags = await staleConfig('flags');
    const [{ id }] = (await runner.run(...now('cm'))).json.runs;
    const [head] = await journalSecrets(api, namespace);
    await api.patch('test-setup', head, damage({ head, text: await storedText(namespace) }));

    const refused = await laptop.run('undo', id, '--restore-values', '--yes');
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining(message)]);
    expect(await flags.data()).toEqual({ keep: '1' });
    const { code, json } = await laptop.run('history');
    expect([code, json.runs, json.warnings]).toEqual([0, [], [expect.stringContaining(message)]]);

    const byFile = await runner.run('undo', '--restore-values', '--yes');
    expect([byFile.code, byFile.json.warnings]).toEqual([0, [expect.stringContaining(message)]]);
    expect((await flags.data()).old).toBe('was flags');
  });

  test('shows that a file has lost its last lines', async () => {
    const { runner, now, staleConfig } = await team();
    await Promise.all([staleConfig('a'), staleConfig('b')]);
    const { journals, runs } = (await runner.run(...now('cm', '--concurrency=1'))).json;
    writeFileSync(journals[0], readFileSync(journals[0], 'utf8').split('\n').slice(0, 2).join('\n'));

    const { json } = await runner.run('undo', '--dry-run');
    expect(json.warnings).toContainEqual(expect.stringMatching(`lacks 1 of the writes.*${runs[0].id}`));
    expect((await runner.run('undo', runs[0].id, '--dry-run')).json.objects).toHaveLength(2);
  });
});

test('the month label selects every Secret of a journal', async () => {
  const { namespace, laptop, runner, now, staleConfig } = await team();
  await staleConfig('flags', noise(60_000));
  const [{ created }] = (await runner.run(...now('cm'))).json.runs;
  expect((await journalSecrets(api, namespace)).length).toBeGreaterThan(1);
  const labelSelector = `fieldmend.io/month=${created.slice(0, 7)}`;
  await api.request(
    'DELETE',
    `/api/v1/namespaces/${namespace}/secrets?${new URLSearchParams({ labelSelector })}`,
  );
  expect(await journalSecrets(api, namespace)).toEqual([]);
  expect((await laptop.run('history')).json).toMatchObject({ runs: [], warnings: [] });
  exited(0, await runner.run('verify'));
});

test('with no config, the copy is in kube-system', async () => {
  const { now, staleConfig } = await team();
  await staleConfig('flags');
  const [{ id, storedIn }] = (await fieldmend([...now('cm'), '-o', 'json'])).json.runs;
  expect(storedIn).toBe('kube-system');
  exited(0, await fieldmend(['verify', id]));
});

test('verify exits 3 when it cannot read a run that it was asked about', async () => {
  const { namespace, laptop, runner, now, staleConfig } = await team();
  await staleConfig('flags');
  const [{ id }] = (await runner.run(...now('cm'))).json.runs;
  const codes = async (...flags) => [
    (await laptop.run('verify', id, ...flags)).code,
    (await laptop.run('verify', '--all-runs', ...flags)).code,
  ];
  expect(await codes()).toEqual([0, 0]);
  expect(await codes('--as=nobody')).toEqual([3, 3]);

  const [head] = await journalSecrets(api, namespace);
  await api.patch('test-setup', head, { data: { tail: btoa('damaged') } });
  expect(await codes()).toEqual([3, 3]);
  expect((await laptop.run('verify', '--all-runs')).json.errors).toMatchObject([
    { message: expect.stringContaining(id) },
  ]);
});
