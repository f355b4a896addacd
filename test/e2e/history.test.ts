// Work that spans several runs: history, and how verify, undo and the caps see earlier runs.
import { expect, test } from 'vitest';
import { adopted, configMap, deployment, envOf, FLUX, KUBECTL, managersOf } from '../support/objects.js';
import { fieldsOf, nameOf } from '../support/histories/inspect.js';
import { journalsIn } from '../support/journals.js';
import { tempDir } from '../support/processes.js';
import { startProxy } from '../support/proxy.js';
import { reportHealthy } from '../support/sandbox.js';
import { api, fieldmend, server } from '../support/shared-server.js';

const [WHOLE, PRUNED] = [['KEEP', 'OLD'], ['KEEP']];

/** Deployments with a variable OLD that Git lacks, and with whatever else `old` gives each. */
async function shop(old) {
  const [namespace, home] = [await api.freshNamespace('history'), tempDir('home')];
  const git = (name) => deployment(namespace, name, { env: PRUNED });
  for (const name in old)
    await adopted(api, deployment(namespace, name, { env: WHOLE, ...old[name] }), git(name));

  const env = journalsIn(namespace);
  const attempt = (args, options?) => fieldmend([...args, '-o', 'json'], { home, env, ...options });
  async function run(args, code = 0) {
    const result = await attempt(args);
    expect(result.code, result.stdout + result.stderr).toBe(code);
    return result.json;
  }
  const migrate = (scope, ...flags) => run(['migrate', scope, '-n', namespace, '--yes', ...flags]);
  return {
    namespace,
    attempt,
    run,
    migrate,
    journalOf: async (...args) => (await migrate(...args)).journals[0],
    reconcile: (name) => api.apply(FLUX, git(name)),
    live: (name) => api.get(git(name)),
  };
}

const outcomes = ({ objects }) =>
  Object.fromEntries(objects.map(({ name, status, deferred }) => [name, deferred ?? status]));

test('history lists the runs newest first, and knows which were undone', async () => {
  const { run, journalOf } = await shop({ a: {}, b: {}, c: {} });
  expect((await run(['history'])).runs).toEqual([]);
  const [first, second] = [await journalOf('deploy/a'), await journalOf('deploy')];
  const [undo] = (await run(['undo', first, '--yes'])).journals.filter((path) => path !== first);
  expect((await run(['history'])).runs).toMatchObject([
    { journal: undo, command: 'undo', objects: 1 },
    { journal: second, command: 'migrate', objects: 2, undone: false },
    { journal: first, command: 'migrate', objects: 1, undone: true, created: expect.any(String) },
  ]);
  expect((await run(['verify', first])).objects).toMatchObject([{ status: 'skipped', reason: 'undone' }]);
});

test('--only takes one object, from the journal named or else the latest that wrote it', async () => {
  const { run, attempt, journalOf, reconcile, live } = await shop({ a: {}, b: {}, c: {} });
  const first = await journalOf('deploy', '--limit=2');
  await journalOf('deploy/c');
  for (const name of 'abc') await reconcile(name);

  expect(outcomes(await run(['verify', '--only=deploy/a']))).toEqual({ a: 'verified' });
  const undo = ['undo', '--restore-values', '--yes'];
  expect(outcomes(await run([...undo, '--only=deployment/a']))).toEqual({ a: 'restored' });
  expect([await live('a'), await live('b'), await live('c')].map(envOf)).toEqual([WHOLE, PRUNED, PRUNED]);
  expect(outcomes(await run([...undo, first, '--only=deployments.apps/b']))).toEqual({ b: 'restored' });
  expect((await attempt([...undo, first, '--only=deploy/c'])).code).toBe(2);
  expect(envOf(await live('c'))).toEqual(PRUNED);
});

test('verify tells of an earlier run that is pending, and --all-runs checks it', async () => {
  const { run, journalOf, reconcile } = await shop({ a: {}, b: {} });
  const earlier = await journalOf('deploy/a');
  await journalOf('deploy/b');
  await reconcile('b');
  expect((await run(['verify'])).warnings).toEqual([expect.stringContaining(earlier)]);
  expect(outcomes(await run(['verify', '--all-runs'], 1))).toEqual({ a: 'pending', b: 'verified' });
  await reconcile('a');
  expect((await run(['verify'])).warnings).toEqual([]);
});

test('--limit starts with the lowest risk among the real deletions', async () => {
  const { migrate } = await shop({
    a: { env: PRUNED },
    b: { pod: { nodeSelector: { pool: 'old' } } },
    c: {},
  });
  const order = [];
  for (let run = 0; run < 3; run++)
    order.push(
      (await migrate('deploy', '--limit=1')).objects.find(({ status }) => status === 'migrated').name,
    );
  expect(order).toEqual(['c', 'b', 'a']);
});

test('--max-rollouts counts a rollout that an earlier run left pending', async () => {
  const { migrate, reconcile } = await shop({ a: {}, b: {} });
  await migrate('deploy/a');
  expect(outcomes(await migrate('deploy/b', '--max-rollouts=1'))).toEqual({ b: 'max-rollouts' });
  await reconcile('a');
  expect(outcomes(await migrate('deploy/b', '--max-rollouts=1'))).toEqual({ b: 'migrated' });
});

test('a scale-down that was not forecast is different, and undo lists it apart and reverses it', async () => {
  const { namespace, run, migrate, reconcile, live } = await shop({ a: { replicas: 5 } });
  await api.apply(FLUX, deployment(namespace, 'a', { env: PRUNED, replicas: 5 }));
  await migrate('deploy');
  expect((await reconcile('a')).spec.replicas).toBe(1);
  expect((await run(['verify'], 1)).objects).toMatchObject([
    { status: 'different', reason: expect.stringContaining('.spec.replicas') },
  ]);

  const [{ forecast }] = (await run(['undo', '--restore-values', '--dry-run'])).objects;
  expect(forecast.changes.filter(({ unforecast }) => unforecast)).toMatchObject([
    { path: '.spec.replicas', from: 1, to: 5 },
  ]);
  await run(['undo', '--restore-values', '--yes']);
  expect([(await live('a')).spec.replicas, envOf(await live('a'))]).toEqual([5, WHOLE]);
});

test('verify compares fields, so a key that Git adds to a pruned map is no surprise', async () => {
  const { namespace, run, migrate } = await shop({});
  const flags = (labels?) => configMap(namespace, 'flags', { a: '1' }, { labels });
  const reconcile = await adopted(api, flags({ old: '1' }), flags());
  await migrate('cm/flags');
  expect((await reconcile(flags({ added: '1' }))).metadata.labels).toEqual({ added: '1' });
  expect(outcomes(await run(['verify']))).toEqual({ flags: 'verified' });
});

test('what a run kept stays kept when its values are restored', async () => {
  const { run, migrate, reconcile, live } = await shop({ a: { replicas: 5 } });
  await migrate('deploy');
  await reconcile('a');
  await run(['undo', '--restore-values', '--yes']);
  const { metadata } = await live('a');
  const owners = metadata.managedFields.filter(({ fieldsV1 }) => fieldsV1['f:spec']?.['f:replicas']);
  expect(owners.map(({ manager }) => manager)).toEqual(['fieldmend-kept']);
});

test("an undo's own record is refused, with the name of the right journal", async () => {
  const { run, attempt, journalOf, live } = await shop({ a: {} });
  const journal = await journalOf('deploy');
  await run(['undo', '--yes']);
  const [record] = (await run(['history'])).runs;
  const { code, stdout, stderr } = await attempt(['undo', record.journal, '--yes']);
  expect(code).toBe(2);
  expect(stdout + stderr).toContain('would migrate again');
  expect(stdout + stderr).toContain(journal);
  expect(managersOf(await live('a'))).toContain(KUBECTL);
});

test('undo names every value that it cannot restore', async () => {
  const { namespace, run, migrate } = await shop({});
  const secret = (...keys) => ({
    ...configMap(namespace, 'db', Object.fromEntries(keys.map((key) => [key, btoa('hunter2')]))),
    kind: 'Secret',
  });
  await adopted(api, secret(...'abcdwxyz'), secret(...'abcd'));
  await migrate('secret/db', '--now', '--unprotect=secret-data');
  const [{ notRestored }] = (await run(['undo', '--restore-values', '--yes'], 3)).objects;
  expect(notRestored.map(({ path }) => path)).toEqual(['.data.w', '.data.x', '.data.y', '.data.z']);
});

test('values that --now deleted come back even after an undo of ownership alone', async () => {
  const { run, migrate, live } = await shop({ a: {} });
  await migrate('deploy', '--now', '--wait=0');
  expect((await run(['undo', '--yes'])).objects[0].warnings).toContainEqual(
    expect.stringContaining('--restore-values'),
  );
  await run(['undo', '--restore-values', '--yes']);
  expect(envOf(await live('a'))).toEqual(WHOLE);
});

test('undo does not overwrite a value that someone has set since --now deleted it', async () => {
  const { run, migrate, live } = await shop({ a: { revisionHistoryLimit: 3 } });
  await migrate('deploy', '--now', '--wait=0');
  const env = [{ name: 'OLD', value: 'newer' }];
  const template = { spec: { containers: [{ name: 'web', env }] } };
  const { spec } = await api.strategicPatch(KUBECTL, await live('a'), {
    spec: { revisionHistoryLimit: 7, template },
  });
  const [{ notRestored }] = (await run(['undo', '--restore-values', '--yes'], 3)).objects;
  expect(notRestored.map(({ path }) => path).sort()).toEqual([
    '.spec.revisionHistoryLimit',
    '.spec.template.spec.containers[name="web"].env[name="OLD"]',
  ]);
  expect((await live('a')).spec).toEqual(spec);
});

test('a deletion that was never confirmed halts the run, and stays an open check', async () => {
  const { namespace, attempt, run, live } = await shop({ a: {}, b: {} });
  for (const name of 'ab') await reportHealthy(await live(name));
  let isCutOff = false;
  const proxy = await startProxy(server, async ({ path, isWrite }, { forward, fail }) => {
    if (!path.endsWith('/a') || !(isWrite || isCutOff)) return;
    if (isWrite) await forward();
    isCutOff = true;
    fail(isWrite ? 504 : 403, 'cut off');
  });
  const { code, json } = await attempt(
    ['migrate', 'deploy', '-n', namespace, '--now', '--yes', '--wait=1s'],
    {
      kubeconfig: proxy.kubeconfig,
    },
  );
  await proxy.stop();
  expect([code, outcomes(json)]).toEqual([3, { a: 'failed', b: 'halted' }]);
  expect([envOf(await live('a')), envOf(await live('b'))]).toEqual([PRUNED, WHOLE]);
  expect((await run(['history'])).runs).toMatchObject([{ openChecks: 1 }]);
});

test('undo puts an item back into a list that has been made again since', async () => {
  const { namespace, run, migrate } = await shop({});
  const web = (...env) => deployment(namespace, 'web', { env });
  const reconcile = await adopted(api, web('OLD'), web());
  await migrate('deploy/web', '--now', '--wait=0');
  await reconcile(web('NEW'));
  await run(['undo', '--restore-values', '--yes']);
  expect(envOf(await reconcile(web('NEW')))).toEqual(['NEW', 'OLD']);
});

test('undo names the values of an object that has been made anew', async () => {
  const { run, migrate, live, reconcile } = await shop({ a: {} });
  await migrate('deploy', '--now', '--wait=0');
  await api.delete(await live('a'));
  await reconcile('a');
  expect((await run(['undo', '--restore-values', '--yes'], 3)).objects).toMatchObject([
    { status: 'skipped', notRestored: [{ path: expect.stringContaining('OLD') }] },
  ]);
});

test("undo's preview shows every change of ownership that it then makes", async () => {
  const { run, migrate, live, reconcile } = await shop({ a: {} });
  await migrate('deploy');
  const fieldsBy = ({ metadata }) =>
    Object.fromEntries(metadata.managedFields.map((entry) => [entry.manager, fieldsOf([entry]).map(nameOf)]));
  const before = fieldsBy(await reconcile('a'));
  const [{ ownership }] = (await run(['undo', '--restore-values', '--dry-run'])).objects;
  await run(['undo', '--restore-values', '--yes']);

  const after = fieldsBy(await live('a'));
  expect(ownership.map(({ manager }) => manager)).toEqual(['fieldmend-kept', KUBECTL]);
  for (const [manager, paths] of Object.entries(after)) {
    const { gains = [] } = ownership.find((each) => each.manager === manager) ?? {};
    const shown = gains.map((path) => path.replace(/name="(\w+)"/g, '$1'));
    const gained = paths.filter((path) => !before[manager]?.includes(path));
    expect(
      gained.filter((path) => !shown.some((other) => path.startsWith(other))),
      manager,
    ).toEqual([]);
  }
  expect(after['fieldmend-kept'].join()).not.toContain('last-applied');
  expect(after[KUBECTL].join()).toContain('last-applied');
});

test('--keep never gives the last-applied annotation to fieldmend-kept', async () => {
  const { migrate, live } = await shop({ a: {} });
  await migrate('deploy', '--keep=metadata.annotations', '--keep=env[OLD]');
  const kept = (await live('a')).metadata.managedFields.find(({ manager }) => manager === 'fieldmend-kept');
  expect(JSON.stringify(kept)).toContain('OLD');
  expect(JSON.stringify(kept)).not.toContain('last-applied');
});
