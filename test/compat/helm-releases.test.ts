// What fieldmend reads from Helm's release records, against what Helm then does.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { configMap, crdOf, deployment, envOf } from '../support/objects.js';
import { startWorkbench, writeChart, writeSource } from './workbench.js';

const IMAGE = '.spec.template.spec.containers[name="web"].image';
const SWITCH = '--server-side=true';

let bench;

beforeAll(async () => {
  bench = await startWorkbench();
});

afterAll(() => bench?.stop());

async function release(helm, settings, files?) {
  const namespace = await bench.api.freshNamespace('shop');
  const web = (values = settings) => deployment(namespace, 'web', values);
  const chart = (values) => ['web', writeChart(web(values), files), '-n', namespace];
  await bench[helm](['install', ...chart(settings)]);
  return {
    namespace,
    web,
    upgrade3: (values?) => bench.helm3(['upgrade', ...chart(values)]),
    upgrade4: (values?, ...flags) => bench.helm4(['upgrade', ...chart(values), ...flags]),
    kubectl: (...args) => bench.kubectl([...args, '-n', namespace]),
    run: (args, code = 0) => bench.fieldmend([...args, '-n', namespace], code),
    live: () => bench.api.get(web()),
    records: () => bench.api.list({ apiVersion: 'v1', kind: 'Secret', namespace }),
  };
}

const cure = ({ remedy }) => bench.paste(`${remedy.command} --yes`);

test.each([
  ['set image deployment/web web=nginx:hotfix', { path: IMAGE, live: 'nginx:hotfix', wanted: 'nginx:1.27' }],
  ['scale deployment/web --replicas=5', { path: '.spec.replicas', live: 5, wanted: 2 }],
])('the conflict after kubectl %s is foretold from the record, and cured', async (edit, blocker) => {
  const { kubectl, run, upgrade4, live, records } = await release('helm4', { replicas: 2 });
  const [installed, before] = [await live(), await records()];
  await kubectl(...edit.split(' '));

  const [web] = (await run(['check'], 1)).objects;
  expect(web).toMatchObject({ basis: 'release', apply: { verdict: 'conflict', blockers: [blocker] } });
  await cure(web);
  expect(await records()).toEqual(before);
  await upgrade4();
  expect((await live()).spec).toEqual(installed.spec);
});

test('a migration after Helm 4 installed and Helm 3 upgraded does not make the next upgrade conflict', async () => {
  const at = (tag) => ({ replicas: tag, container: { image: `nginx:${tag}` } });
  const { run, upgrade3, upgrade4, live } = await release('helm4', at(1));
  await upgrade3(at(2));
  await run(['migrate', '--yes']);
  await upgrade4(at(3), SWITCH);
  const { replicas, template } = (await live()).spec;
  expect([replicas, template.spec.containers[0].image]).toEqual([3, 'nginx:3']);
});

test('a failed upgrade is reported once, with a command that finds its cause', async () => {
  const files = { 'templates/flags.yaml': configMap(undefined, 'flags', { a: '1' }) };
  const { kubectl, run, upgrade4, namespace } = await release('helm4', { replicas: 2 }, files);
  await kubectl('scale', 'deployment/web', '--replicas=5');
  await expect(upgrade4({ replicas: 3 })).rejects.toThrow('conflict');

  const { failing } = await run(['scan']);
  expect(failing).toMatchObject([{ namespace, name: 'web', message: expect.stringContaining('conflict') }]);
  const { objects } = JSON.parse(await bench.paste(`${failing[0].check} -o json`, 1));
  expect(objects).toMatchObject([{ apply: { blockers: [{ path: '.spec.replicas', wanted: 3 }] } }]);
  await cure(objects[0]);
  await upgrade4({ replicas: 3 });
  expect((await run(['scan'])).failing).toEqual([]);
});

test('check --to helm tells which releases of Helm 3 survive the switch to Helm 4', async () => {
  const [calm, edited] = [await release('helm3', {}), await release('helm3', {})];
  await edited.kubectl('set', 'image', 'deployment/web', 'web=nginx:hotfix');

  const { objects } = await bench.fieldmend(['check', '-A', '--to=helm', '--all'], 1);
  const of = ({ namespace }) => objects.find((object) => object.namespace === namespace);
  expect([of(calm).apply.verdict, of(edited).apply.verdict]).toEqual(['passes', 'conflict']);
  await calm.upgrade4({}, SWITCH);
  await expect(edited.upgrade4({}, SWITCH)).rejects.toThrow('conflict with "kubectl-set"');
  await cure(of(edited));
  await edited.upgrade4({}, SWITCH);
  expect((await edited.live()).spec).toEqual((await calm.live()).spec);
});

const RECREATE = { strategy: { type: 'Recreate' } };

test("a move to Recreate passes in the switch to Helm 4, which takes over Helm 3's defaults", async () => {
  const { run, web, upgrade4, live } = await release('helm3', {});
  const [checked] = (await run(['check', writeSource(web(RECREATE)), '--to=helm', '--all'])).objects;
  expect(checked.apply.verdict).toBe('passes');
  await upgrade4(RECREATE, SWITCH);
  expect((await live()).spec.strategy).toEqual(RECREATE.strategy);
});

test('a move to Recreate is refused where nobody owns the defaults, until the remedy', async () => {
  const { run, web, upgrade4, live } = await release('helm4', {});
  const [checked] = (await run(['check', writeSource(web(RECREATE))], 1)).objects;
  expect(checked.apply.verdict).toBe('refused');
  await expect(upgrade4(RECREATE)).rejects.toThrow('rollingUpdate');
  await cure(checked);
  await upgrade4(RECREATE);
  expect((await live()).spec.strategy).toEqual(RECREATE.strategy);
});

test('a switch to Helm 4 that an edited probe makes invalid is refused, until the remedy', async () => {
  const probed = (readinessProbe) => ({ container: { readinessProbe } });
  const next = probed({ httpGet: { port: 80 } });
  const { run, web, upgrade4, live } = await release('helm3', {});
  await bench.api.strategicPatch('kubectl-edit', web(), web(probed({ tcpSocket: { port: 80 } })));
  const [checked] = (await run(['check', writeSource(web(next)), '--to=helm'], 1)).objects;
  expect(checked.apply.verdict).toBe('refused');
  await expect(upgrade4(next, SWITCH)).rejects.toThrow('more than 1 handler');
  await cure(checked);
  await upgrade4(next, SWITCH);
  expect((await live()).spec.template.spec.containers[0].readinessProbe).not.toHaveProperty('tcpSocket');
});

test("a record's secrets reach no output, plan or journal", async () => {
  const password = 'correct-horse-battery';
  const login = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login' }, stringData: { password } };
  const { kubectl, run, records } = await release('helm4', {}, { 'templates/login.yaml': login });
  await kubectl('patch', 'secret/login', '-p', '{"stringData":{"password":"edited"}}');
  await kubectl('set', 'image', 'deployment/web', 'web=nginx:hotfix');
  const stored = async () => (await records()).filter(({ type }) => type === 'helm.sh/release.v1');
  const [before, plan] = [await stored(), join(bench.home, 'plan.json')];

  const reports = [
    await run(['scan', '--all']),
    await run(['check', '--all'], 1),
    await run(['explain', 'secret/login']),
    await run(['migrate', '--take-edits', '--dry-run', '--out', plan]),
    await bench.fieldmend(['migrate', '--plan', plan, '--yes']),
  ];
  expect(reports.at(-1).journals).toHaveLength(1);
  const files = readdirSync(bench.home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
  const everything = JSON.stringify(reports) + files.join('');
  for (const secret of [password, btoa(password), before[0].data.release.slice(0, 80)])
    expect(everything).not.toContain(secret);
  expect(await stored()).toEqual(before);
});

test('no prune is promised for a hook or for crds/, which an upgrade leaves as they are', async () => {
  const crd = crdOf({ apiVersion: 'shop.example.com/v1', kind: 'Basket' });
  const hook = configMap(undefined, 'hook', { a: '1' }, { annotations: { 'helm.sh/hook': 'pre-install' } });
  const files = { 'crds/basket.yaml': crd, 'templates/hook.yaml': hook };
  const { namespace, run, upgrade4 } = await release('helm4', {}, files);
  const objects = { [`crd/${crd.metadata.name}`]: crd, 'configmap/hook': configMap(namespace, 'hook') };

  for (const [name, ref] of Object.entries(objects)) {
    await bench.api.patch('kubectl-client-side-apply', ref, { metadata: { labels: { old: '1' } } });
    const [object] = (await run(['migrate', name, '--yes'])).objects;
    expect(object.status, name).toBe('skipped');
  }
  await upgrade4();
  for (const ref of Object.values(objects))
    expect((await bench.api.get(ref)).metadata.labels).toHaveProperty('old');
});

test('a hotfix to a Helm 3 release goes with --now and consent, and stays gone through an upgrade, a rollback and the switch', async () => {
  const git = { env: ['KEEP'] };
  const { namespace, web, run, upgrade3, upgrade4, live, records } = await release('helm3', git);
  const old = web({ env: ['KEEP', 'OLD'], revisionHistoryLimit: 3 });
  await bench.kubectl(['apply', '-f', '-'], JSON.stringify(old));
  await upgrade3({ ...git, minReadySeconds: 1 });
  expect(envOf(await live())).toEqual(['KEEP', 'OLD']);

  const [scanned] = (await run(['scan', 'deployment/web'])).objects;
  expect(scanned).toMatchObject({ status: 'skipped', hint: expect.stringContaining('--now') });
  expect(scanned.fields).toContainEqual(
    expect.objectContaining({ class: 'edit', path: expect.stringContaining('OLD') }),
  );
  const before = await records();
  const migrate = ['migrate', '--now', '--wait=0', '--yes'];
  expect((await run(migrate)).summary.migrated).toBe(0);
  expect((await run([...migrate, '--take-edits'])).summary.migrated).toBe(1);
  expect(await records()).toEqual(before);

  const rollback = () => bench.helm3(['rollback', 'web', '1', '-n', namespace]);
  for (const step of [() => {}, upgrade3, rollback]) {
    await step();
    expect([envOf(await live()), (await live()).spec.revisionHistoryLimit]).toEqual([['KEEP'], 10]);
  }
  await upgrade4({ ...git, revisionHistoryLimit: 5 }, SWITCH);
  expect([envOf(await live()), (await live()).spec.revisionHistoryLimit]).toEqual([['KEEP'], 5]);
});
