import { join } from 'node:path';
import { spawn as spawnInTerminal } from '@lydell/node-pty';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { fieldPath, keyedItem, valueItem } from '../../src/model/fieldset/path.js';
import { kustomize } from '../report/kustomize.js';
import { change, forecast, object, render, report } from '../report/reports.js';
import { schemaErrors } from '../report/schema.js';
import { configMap, createShop } from '../report/shop.js';
import { mustRun, tempDir } from '../support/processes.js';
import { CLI, cliEnvironment, spawnCli } from '../support/run-cli.js';
import { adopted, deployment } from '../support/objects.js';
import { sandbox } from '../support/sandbox.js';
import { api, fieldmend, server } from '../support/shared-server.js';

const TYPES = 'deployments,services,configmaps,secrets';

describe('reports on a namespace', () => {
  let namespace, webInGit;
  const scan = (...args) => fieldmend(['scan', TYPES, '-n', namespace, ...args]);
  const dryRun = (...args) => fieldmend(['migrate', TYPES, '-n', namespace, '--dry-run', ...args]);
  beforeAll(async () => {
    namespace = await api.freshNamespace('reports');
    webInGit = await createShop(api, namespace);
  });

  test('json and yaml are one document, which fits the schema', async () => {
    const [scanned, json, yaml] = await Promise.all([
      scan('--all', '-o', 'json'),
      dryRun('-o', 'json'),
      dryRun('-o', 'yaml'),
    ]);
    expect(scanned.json.objects).toHaveLength(8);
    expect([scanned.json, json.json].flatMap(schemaErrors)).toEqual([]);
    expect(parse(yaml.stdout, { version: '1.1' })).toEqual(json.json);
  });

  test('kubectl takes the names, and prints them the same', async () => {
    const { stdout } = await scan('-o', 'name');
    expect(stdout).toContain('deployment.apps/web\n');
    const args = ['get', '-n', namespace, '-o', 'name', ...stdout.trim().split('\n')];
    const echoed = await mustRun(server.kubectl, args, {
      env: cliEnvironment({ kubeconfig: server.kubeconfig }),
    });
    expect(echoed.stdout).toBe(stdout);
  });

  test('the table of a dry run has the diff and the totals', async () => {
    const { stdout } = await dryRun();
    for (const part of [
      '- .data.beta: "true"',
      'name: "LEGACY_CART"',
      '2 values deleted',
      '1 workload will roll',
    ]) {
      expect(stdout).toContain(part);
    }
    expect(stdout).not.toMatch(/last-applied|terminationMessagePath/);
  });

  test('a patch gives Git the value that would be deleted', async () => {
    const { stdout } = await fieldmend([
      'migrate',
      'deployment/web',
      '-n',
      namespace,
      '--dry-run',
      '-o',
      'patch',
    ]);
    const { spec } = await kustomize(server, webInGit, stdout);
    expect(spec.template.spec.containers[0].env).toEqual([
      { name: 'LEGACY_CART', value: 'on' },
      { name: 'LOG_LEVEL', value: 'info' },
    ]);
  });

  test('a pipe gets colour only when it is forced', async () => {
    const run = (env) => fieldmend(['scan', 'configmaps', '-n', namespace], { env });
    const [plain, forced] = await Promise.all([run({}), run({ FORCE_COLOR: '1' })]);
    expect(plain.stdout).not.toContain('\x1b');
    expect(forced.stdout).toContain('\x1b[1mRead 3 objects');
  });

  test.each([
    [{}, true],
    [{ NO_COLOR: '1' }, false],
  ])('a terminal with %o has colour: %s', async (env, coloured) => {
    const options = { cols: 100, env: cliEnvironment({ kubeconfig: server.kubeconfig, env }) };
    const terminal = spawnInTerminal(process.execPath, [CLI, 'scan', 'configmaps', '-n', namespace], options);
    let screen = '';
    terminal.onData((text) => (screen += text));
    await expect.poll(() => screen, { timeout: 60_000 }).toContain('fieldmend migrate');
    expect(/\[[\d;]+m/.test(screen)).toBe(coloured);
  });
});

test('the reports of migrate, verify and undo fit the schema', async () => {
  const namespace = await api.freshNamespace('reports');
  const web = await createShop(api, namespace);
  const journal = join(tempDir(), 'run.jsonl');
  const migrated = await fieldmend([
    'migrate',
    TYPES,
    '-n',
    namespace,
    '--yes',
    '--journal',
    journal,
    '-o',
    'json',
  ]);
  await api.apply('kustomize-controller', web);
  const verified = await fieldmend(['verify', journal, '-o', 'json']);
  const undone = await fieldmend(['undo', journal, '--restore-values', '--yes', '-o', 'json']);
  const reports = [migrated.json, verified.json, undone.json];
  expect(reports.map(({ summary }) => summary)).toMatchObject([
    { migrated: 5 },
    { pending: 1 },
    { restored: 5 },
  ]);
  expect(reports.flatMap(schemaErrors)).toEqual([]);
});

test('a refused apply, its remedy and a deletion with --now are in the table and fit the schema', async () => {
  const { namespace, run, source } = await sandbox('deployments');
  const probing = (livenessProbe) => deployment(namespace, 'web', { container: { livenessProbe } });
  await adopted(api, probing({ exec: { command: ['true'] } }), deployment(namespace, 'web'));
  const [, manifest] = source(probing({ tcpSocket: { port: 80 } }));
  const { json } = await run('check', manifest);
  const { stdout, code } = await fieldmend(['check', manifest]);
  expect(code).toBe(1);
  for (const part of [
    '1 refused',
    'livenessProbe.exec',
    'owned by kubectl-client-side-apply',
    json.next[0].command,
  ])
    expect(stdout).toContain(part);

  const now = await run('migrate', 'deployments', '-n', namespace, '--now', '--wait', '0', '--yes');
  const undone = await run('undo', '--restore-values', '--dry-run');
  expect(now.json.objects[0]).toMatchObject({ status: 'migrated', forecast: { now: true } });
  expect([json, now.json, undone.json].flatMap(schemaErrors)).toEqual([]);
});

test('a closed pipe does not stop a migration', async () => {
  const namespace = await api.freshNamespace('reports');
  const git = configMap(namespace, 'flags', { a: '1' });
  await api.clientSideApply('kubectl-client-side-apply', git);
  await api.apply('kustomize-controller', git);
  const { child, result } = spawnCli(['migrate', 'configmaps', '-n', namespace, '--yes'], {
    kubeconfig: server.kubeconfig,
  });
  child.stdout.destroy();
  const { code, stderr } = await result;
  expect(stderr).not.toContain('EPIPE');
  expect(code).toBe(0);
  expect((await api.get(git)).metadata.managedFields.map(({ manager }) => manager)).toEqual([
    'kustomize-controller',
  ]);
});

describe('Kustomize puts a patch together with what is in Git', () => {
  async function patched(apiVersion, kind, content, changes) {
    const output = await render(
      report([object('a', { apiVersion, kind, forecast: forecast(changes) })]),
      'patch',
    );
    return kustomize(
      server,
      { apiVersion, kind, metadata: { name: 'a', namespace: 'shop' }, ...content },
      output,
    );
  }
  const lost = (list, keys) => change([...list, keyedItem(keys)], { from: keys });
  const nested = (names, value) => names.reduceRight((inner, name) => ({ [name]: inner }), value);

  const template = ['spec', 'template', 'spec'];
  test.each([
    ['apps/v1', 'Deployment', template],
    ['apps/v1', 'StatefulSet', template],
    ['apps/v1', 'DaemonSet', template],
    ['batch/v1', 'Job', template],
    ['batch/v1', 'CronJob', ['spec', 'jobTemplate', ...template]],
  ])('the lists of a %s %s', async (apiVersion, kind, names) => {
    const ofPod = { initContainers: 'name', volumes: 'name', hostAliases: 'ip', imagePullSecrets: 'name' };
    const ofContainer = { env: 'name', volumeMounts: 'mountPath', volumeDevices: 'devicePath' };
    const lists = (keys, ...values) =>
      Object.fromEntries(
        Object.entries(keys).map(([list, key]) => [list, values.map((value) => ({ [key]: value }))]),
      );
    const pod = (ports, ...values) => ({
      ...lists(ofPod, ...values),
      containers: [{ name: 'web', ports, ...lists(ofContainer, ...values) }, { name: 'sidecar' }],
    });
    const container = [...fieldPath(...names, 'containers'), keyedItem({ name: 'web' })];
    const [kept, old] = [{ containerPort: 80 }, { containerPort: 81, protocol: 'TCP' }];
    const result = await patched(apiVersion, kind, nested(names, pod([kept], 'git')), [
      ...Object.entries(ofPod).map(([list, key]) => lost(fieldPath(...names, list), { [key]: 'old' })),
      ...Object.entries(ofContainer).map(([list, key]) =>
        lost([...container, `f:${list}`], { [key]: 'old' }),
      ),
      lost([...container, 'f:ports'], old),
    ]);
    expect(result.spec).toEqual(nested(names, pod([old, kept], 'old', 'git')).spec);
  });

  const admission = 'admissionregistration.k8s.io/v1';
  test.each([
    ['v1', 'Service', ['spec', 'ports'], { port: 53 }, { port: 80, protocol: 'TCP' }],
    ['v1', 'Service', ['spec', 'ports'], { port: 53 }, { port: 53, protocol: 'UDP' }],
    ['v1', 'ServiceAccount', ['secrets'], { name: 'git' }, { name: 'old' }],
    ['v1', 'ServiceAccount', ['imagePullSecrets'], { name: 'git' }, { name: 'old' }],
    [admission, 'MutatingWebhookConfiguration', ['webhooks'], { name: 'git' }, { name: 'old' }],
    [admission, 'ValidatingWebhookConfiguration', ['webhooks'], { name: 'git' }, { name: 'old' }],
    ['example.com/v1', 'Widget', ['spec', 'a/b~c', 'containers'], { name: 'git' }, { name: 'old' }],
  ])('%s %s %j keeps %j beside %j', async (apiVersion, kind, names, kept, old) => {
    const result = await patched(apiVersion, kind, nested(names, [kept]), [lost(fieldPath(...names), old)]);
    expect(new Set(names.reduce((value, name) => value[name], result))).toEqual(new Set([kept, old]));
  });

  test('sets, awkward strings, and values that look like directives', async () => {
    const values = {
      on: 'no',
      octal: '0o17',
      lines: ' a\n\nb \n',
      script: 'a\n---\nb\n',
      nothing: null,
      order: { $patch: 'delete' },
    };
    const result = await patched('example.com/v1', 'Widget', { spec: { tags: ['git'] } }, [
      change([...fieldPath('spec', 'tags'), valueItem('old')], { from: 'old' }),
      ...Object.entries(values).map(([name, from]) => change(fieldPath('spec', name), { from })),
    ]);
    expect(result.spec).toEqual({ tags: ['git', 'old'], ...values });
  });
});
