// What needs a person, and what is only a controller at work.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configMap, deployment, FLUX, service } from '../support/objects.js';
import { nextSecond, tempDir } from '../support/processes.js';
import { releaseRecord } from '../support/releases.js';
import { sandbox } from '../support/sandbox.js';
import { api, fieldmend } from '../support/shared-server.js';

/** A manifest that Flux has applied, and `diff` against it. */
async function deployed(manifestIn) {
  const { namespace, source, run } = await sandbox();
  const git = manifestIn(namespace);
  await api.apply(FLUX, git);
  await nextSecond();
  const scope = ['-n', namespace, ...source(git)];
  return {
    namespace,
    git,
    scope,
    diff: (...flags) => run('diff', ...scope, '--all', ...flags),
    text: async (...args) => (await fieldmend([...args, ...scope])).stdout,
  };
}

const web = (namespace) => service(namespace, 'web', { type: 'LoadBalancer' });
const settings = (namespace) => configMap(namespace, 'settings', { a: '1' });
const authorsIn = ({ json }) =>
  json.objects.flatMap(({ differences = [] }) => differences.map(({ by }) => by));
const AFFINITY = { spec: { sessionAffinity: 'ClientIP' } };

test.for([
  ['holds a finalizer', { metadata: { finalizers: ['example.com/balancer'] } }, undefined],
  ['writes the status', { status: { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } } }, 'status'],
])('an unknown manager that %s is a controller there', async ([, deed, subresource]) => {
  for (const manager of ['controller', 'node-fetch']) {
    const { git, diff } = await deployed(web);
    await api.patch(manager, git, AFFINITY);
    expect((await diff()).code).toBe(1);
    await api.patch(manager, git, deed, { subresource });
    const result = await diff();
    expect([result.code, new Set(authorsIn(result))]).toEqual([0, new Set(['controller'])]);
  }
});

test('a person who adds a finalizer stays a person', async () => {
  const { git, diff } = await deployed(web);
  await api.patch('kubectl-edit', git, { metadata: { finalizers: ['example.com/hold'] } });
  expect((await diff()).code).toBe(0);
  await api.patch('kubectl-edit', git, AFFINITY);
  const result = await diff();
  expect([result.code, new Set(authorsIn(result))]).toEqual([1, new Set(['person'])]);
});

test('an unknown manager gets a config line, which accepts it on that kind alone', async () => {
  const { namespace, git, diff, text } = await deployed(settings);
  await api.patch('manager', git, { data: { injected: '1' } });
  for (const command of [['diff'], ['fix', '--dry-run']])
    expect(await text(...command)).not.toContain('--from');

  const [line] = /managers: .*/.exec(await text('diff'));
  const config = join(tempDir('config'), 'config.yaml');
  const codeWith = async (content) => {
    writeFileSync(config, content);
    return (await diff('--config', config)).code;
  };
  expect(await codeWith(line)).toBe(0);
  expect(await codeWith(line.replace('ConfigMap', 'Service'))).toBe(1);
  expect(await codeWith(line.replace(namespace, 'elsewhere'))).toBe(1);
});

test('--from is offered for a manager that the deployer has replaced', async () => {
  const { namespace, source } = await sandbox();
  await api.create('old-pipeline', configMap(namespace, 'settings', { a: '1', old: '1' }));
  await nextSecond();
  await api.apply(FLUX, settings(namespace));
  const { stdout } = await fieldmend(['diff', '-n', namespace, ...source(settings(namespace))]);
  expect(stdout).toContain('--from old-pipeline');
});

test("the manifests' own changes are counted once something else differs", async () => {
  const { namespace, source } = await sandbox();
  await api.apply(FLUX, settings(namespace));
  const next = configMap(namespace, 'settings', { a: 'coming' });
  const diff = async (...flags) =>
    (await fieldmend(['diff', '-n', namespace, ...source(next), ...flags])).stdout;
  expect(await diff()).toContain('+ .data.a: "coming"');

  await api.patch('my-script', next, { data: { edited: '1' } });
  const table = await diff();
  expect(table).toMatch(/1 difference.*\n.*1 change in the manifests[^]*- \.data\.edited/);
  expect(table).not.toContain('coming');
  expect(await diff('-o', 'wide')).toContain('+ .data.a: "coming"');
});

test('a long value is cut to a line, except in -o wide', async () => {
  const { git, text } = await deployed(settings);
  const blob = 'lorem ipsum '.repeat(5000);
  await api.patch('kubectl-edit', git, { data: { blob } });
  for (const command of [['diff'], ['fix', '--take-edits', '--dry-run']]) {
    const lines = (await text(...command)).split('\n').filter((line) => line.includes('lorem'));
    expect(lines.map(({ length }) => length < 200)).toEqual([true]);
  }
  expect(await text('diff', '-o', 'wide')).toContain(blob);
});

test('the note on hidden values comes only with one', async () => {
  const { git, text } = await deployed(settings);
  await api.patch('keda', git, { data: { password: 'hunter2-hunter2' } });
  await api.patch('kubectl-edit', git, { data: { b: '2' } });
  expect(await text('diff')).not.toContain('Some values are hidden');
  expect(await text('diff', '-o', 'wide')).toContain('Some values are hidden');
});

test('a patch has a namespace only if its manifest does', async () => {
  const { namespace, source } = await sandbox();
  await api.apply(FLUX, settings(namespace));
  await api.patch('kubectl-edit', settings(namespace), { data: { hot: 'fix' } });
  const patchFor = async (manifest) =>
    (await fieldmend(['diff', '-n', namespace, ...source(manifest), '-o', 'patch'])).stdout;
  expect(await patchFor(settings(namespace))).toContain(`namespace: ${namespace}`);
  expect(await patchFor(settings(undefined))).toMatch(/name: settings\ndata:\n {2}hot: fix/);
});

test('while the deploy would still fail, fix does not say to deploy', async () => {
  const { namespace, source, run } = await sandbox();
  const manifests = [deployment(namespace, 'web', { replicas: 2 }), settings(namespace)];
  for (const manifest of manifests) await api.apply('ci', manifest);
  await api.patch('keda', manifests[0], { spec: { replicas: 5 } }, { subresource: 'scale' });
  await api.patch('kubectl-edit', manifests[1], { data: { a: '2' } });
  const { code, json } = await run('fix', '-n', namespace, ...source(manifests), '--to', 'ci', '--yes');
  expect([code, json.summary.migrated]).toEqual([1, 1]);
  expect(json.next[0].purpose).toContain('would still fail');
});

test("a release's record is only counted, even under a deployer's name", async () => {
  const { namespace, run } = await sandbox();
  await api.create('helm-controller', releaseRecord(namespace, 'web', []));
  const [inventory, diff] = [await run('inventory', '-n', namespace), await run('diff', '-n', namespace)];
  expect([inventory.json.standings.deployed, diff.json.objects]).toEqual([0, []]);
});

test('an uninstall after -- is pointed to --remove', async () => {
  const { code, stderr } = await fieldmend(['check', '--', 'helm', 'uninstall', 'web']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('check --remove')]);
});
