// `fix --yes` deletes only on evidence, and what `undo` puts back stays. Helm and kubectl are the real ones.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { configMap, deployment } from '../support/objects.js';
import { tempDir } from '../support/processes.js';
import { programs } from './programs.js';
import { freshShop, startWorkbench, writeChart, writeSource } from './workbench.js';

let bench;

beforeAll(async () => {
  bench = await startWorkbench();
});

afterAll(() => bench?.stop());

const settings = (data) => configMap(undefined, 'settings', data);

async function shop() {
  const base = await freshShop(bench);
  return {
    ...base,
    json: (command, ...args) => base.text(command, '-o', 'json', ...args),
    data: async () => (await base.live(settings())).data,
  };
}

describe.concurrent.each(['helm3', 'helm4'])('under %s', (helm) => {
  test.each([[[]], [['--server-side']]])(
    'a hotfix by kubectl apply %j outlives the next upgrade',
    async (flags) => {
      const { namespace, release, apply, json, data } = await shop();
      await bench[helm](release(settings({ same: '1', version: '1' })));
      await bench.kubectl(apply(settings({ same: '1', version: '1', hotfix: 'on' }), ...flags));
      const upgrade = release(settings({ same: '1', version: '2' }));
      await bench[helm]([...upgrade, ...(helm === 'helm4' ? ['--force-conflicts'] : [])]);

      await json('fix', '-n', namespace, '--yes');
      await bench[helm](upgrade);
      expect(await data()).toEqual({ same: '1', version: '2', hotfix: 'on' });
      expect((await json('diff', '-n', namespace)).json.objects[0].differences).toMatchObject([
        { by: 'person' },
      ]);
    },
  );

  test('the leftover of a kubectl that came first goes with no flag', async () => {
    const { namespace, release, apply, json, data } = await shop();
    for (const version of ['1', '2']) await bench.kubectl(apply(settings({ version, old: 'x' })));
    await bench[helm]([...release(settings({ version: '2' })), '--take-ownership']);
    await json('fix', '-n', namespace, '--yes');
    expect(await data()).toEqual({ version: '2' });
  });

  test('fix writes nothing for an upgrade that Helm refuses to start', async () => {
    const { release, apply, text, live } = await shop();
    await bench.kubectl(apply(settings({ a: '1', old: 'x' })));
    const before = await live(settings());
    const { code, stdout } = await text(
      'fix',
      '--yes',
      '--',
      await programs[helm](),
      ...release(settings({ a: '1' })),
    );
    expect([code, stdout]).toEqual([1, expect.stringMatching(/--take-ownership[^]*Nothing was written/)]);
    expect(await live(settings())).toEqual(before);
  });

  test('a changed value is listed by fix, and is still put down to its author', async () => {
    const { namespace, release, kubectl, json, data } = await shop();
    const upgrade = release(settings({ branch: 'main' }));
    await bench[helm](upgrade);
    await kubectl('patch', 'cm/settings', '-p', '{"data":{"branch":"hotfix"}}');
    const [{ leftToDeploy = [], apply }] = (await json('fix', '-n', namespace, '--take-edits', '--yes')).json
      .objects;
    expect([...leftToDeploy, ...apply.blockers]).toMatchObject([{ path: '.data.branch', live: 'hotfix' }]);

    const authors = async (...flags) =>
      (await json('diff', '-n', namespace, ...flags)).json.objects[0].differences;
    expect(await authors()).toMatchObject([{ by: 'person', manager: 'kubectl-patch', attention: true }]);
    // With no journal, it is at least not the deployer.
    const config = join(tempDir('config'), 'config.yaml');
    writeFileSync(config, `journals: { namespace: ${namespace} }`);
    const stranger = await bench.fieldmend(['diff', '-n', namespace, '--config', config], 1);
    expect(stranger.objects[0].differences).toMatchObject([{ by: 'nobody', attention: true }]);
    await bench[helm](upgrade);
    expect(await data()).toEqual({ branch: 'main' });
  });

  test.each([
    ['*MARKERone', 'unknown anchor'],
    ['!!int MARKERtwo', 'cannot decode'],
    ['{{MARKERthree}}', 'invalid map key'],
  ])('no error has a part of the password %s', async (password, cause) => {
    const { namespace, text } = await shop();
    const chart = writeChart(settings({}));
    writeFileSync(join(chart, 'templates', 'login.yaml'), 'password: {{ .Values.password }}\n');
    writeFileSync(join(chart, 'secret.yaml'), JSON.stringify({ password }));
    for (const flags of [
      ['--set-literal', `password=${password}`],
      ['-f', join(chart, 'secret.yaml')],
    ]) {
      const command = [await programs[helm](), 'install', 'web', chart, '-n', namespace, ...flags];
      const { code, stderr } = await text('check', '--', ...command);
      expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
      expect(stderr).not.toContain('MARKER');
    }
  });
});

describe.concurrent('what a release may have deployed is declared', () => {
  test('in each revision that has failed since the deployed one', async () => {
    const { namespace, release, json, data } = await shop();
    const invalid = (annotations?) => ({
      'templates/bad.yaml': configMap(undefined, 'BAD', {}, { annotations }),
    });
    await bench.helm3(release(settings({ v: '1' })));
    const neverReady = { 'templates/pods.yaml': deployment(undefined, 'web') };
    const second = [...release(settings({ v: '2', ofSecond: 'x' }), neverReady), '--wait', '--timeout=1s'];
    await expect(bench.helm3(second)).rejects.toThrow();
    await expect(
      bench.helm3(release(settings({ v: '3' }), invalid({ 'helm.sh/hook': 'pre-upgrade' }))),
    ).rejects.toThrow();

    const fourth = release(settings({ v: '4' }));
    await json('fix', '-n', namespace, '--yes');
    await json('fix', '--yes', '--', await programs.helm3(), ...fourth);
    expect(await data()).toEqual({ v: '2', ofSecond: 'x' });

    // Helm upgrades from the deployed revision, and so leaves the key. Only then is it a leftover.
    const forecast = (await json('diff', '--', await programs.helm3(), ...fourth)).json.objects[0]
      .differences;
    expect(forecast).toContainEqual(expect.objectContaining({ path: '.data.ofSecond', nextApply: 'stays' }));
    await bench.helm3(fourth);
    expect(await data()).toEqual({ v: '4', ofSecond: 'x' });
    await json('fix', '-n', namespace, '--yes');
    expect(await data()).toEqual({ v: '4' });
  });

  test('in each copy of an object that the chart renders twice', async () => {
    const { namespace, release, json, data } = await shop();
    await bench.helm3(release(settings({ a: '1' })));
    const twice = release(settings({ a: '1', second: 'x' }), {
      'templates/a.yaml': settings({ a: '1', first: 'x' }),
    });
    await bench.helm3(twice);
    for (const scope of [
      ['-n', namespace],
      ['--', await programs.helm3(), ...twice],
    ]) {
      expect((await json('fix', '--yes', ...scope)).code).toBe(0);
      expect(await data()).toEqual({ a: '1', first: 'x', second: 'x' });
      expect((await json('diff', ...scope)).code).toBe(0);
    }
  });
});

test.concurrent.each([
  [['configmap', 'x', '--from-literal=site=on'], 'v1', 'ConfigMap', 'data'],
  [['role', 'x', '--verb=get', '--resource=pods'], 'rbac.authorization.k8s.io/v1', 'Role', 'rules'],
  [['quota', 'x', '--hard=pods=2'], 'v1', 'ResourceQuota', 'spec'],
])(
  'applying only a label does not empty what `kubectl create %j` made',
  async (words, apiVersion, kind, content) => {
    const { namespace, apply, kubectl, json, live } = await shop();
    const patch = { apiVersion, kind, metadata: { name: 'x', labels: { team: 'a' } } };
    await kubectl('create', ...words);
    const before = await live(patch);
    await bench.kubectl(apply(patch));
    const source = ['-n', namespace, '--source', writeSource(patch)];
    for (const scope of [
      ['--', bench.plane.kubectl, ...apply(patch)],
      source,
      [...source, '--to=kubectl-client-side-apply'],
      ['-n', namespace, '--to=kubectl-client-side-apply'],
    ]) {
      expect((await json('fix', '--yes', '--take-edits', ...scope)).code).toBe(0);
      expect((await live(patch))[content]).toEqual(before[content]);
    }
  },
);

test.concurrent(
  'of two pipelines that share a ConfigMap, the one called kubectl keeps its keys',
  async () => {
    const { apply, json, data } = await shop();
    await bench.kubectl(apply(settings({ first: 'a', both: 'x' }), '--server-side'));
    const ours = apply(settings({ second: 'b', both: 'x' }), '--server-side', '--field-manager=team-b');
    await bench.kubectl(ours);
    await json('fix', '--yes', '--', bench.plane.kubectl, ...ours);
    await bench.kubectl(ours);
    expect(await data()).toEqual({ first: 'a', second: 'b', both: 'x' });
  },
);

test.concurrent.each([[[]], [['--field-manager=ci']]])(
  'a value that undo has put back outlives the next kubectl apply --server-side %j',
  async (flags) => {
    const { apply, kubectl, json, data } = await shop();
    await bench.kubectl(apply(settings({ a: '1' })));
    await kubectl('patch', 'cm/settings', '-p', '{"data":{"retries":"9"}}');
    const deploy = apply(settings({ a: '1' }), '--server-side', ...flags);
    await json('fix', '--take-edits', '--yes', '--', bench.plane.kubectl, ...deploy);
    await bench.kubectl(deploy);
    expect(await data()).toEqual({ a: '1' });

    expect((await json('undo', '--restore-values', '--yes')).code).toBe(0);
    await bench.kubectl(deploy);
    await bench.kubectl(deploy);
    expect(await data()).toEqual({ a: '1', retries: '9' });
  },
);

test.concurrent.each([[[]], [['--now']]])(
  'the journal of fix %j has no coming password, and serves verify and undo',
  async (flags) => {
    const { home, release, kubectl, json } = await shop();
    const env = [
      { name: 'DB_PASSWORD', value: '{{ .Values.password }}' },
      { name: 'SAME', value: '{{ .Values.password }}' },
    ];
    const upgrade = release(deployment(undefined, 'web', { container: { env } }));
    await bench.helm4([...upgrade, '--set=password=first']);
    await kubectl('set', 'env', 'deploy/web', 'DB_PASSWORD=byhand', 'DEBUG=1');
    await kubectl('label', 'deploy/web', 'extra=x');
    const next = [...upgrade, '--set=password=MARKERs3cret'];
    const fixed = await json(
      'fix',
      '--yes',
      '--wait=0',
      '--take=.metadata.labels.extra',
      ...flags,
      '--',
      await programs.helm4(),
      ...next,
    );
    expect(fixed.json.summary.migrated).toBe(1);

    const files = readdirSync(home, { recursive: true }).filter((name) => name.endsWith('.jsonl'));
    expect(files.map((name) => readFileSync(join(home, name), 'utf8'))).toEqual([
      expect.not.stringMatching(/MARKER|"first"/),
    ]);
    await bench.helm4(next);
    expect((await json('verify')).json.summary.verified).toBe(1);
    const undone = await json('undo', '--restore-values', '--yes');
    expect([undone.code, undone.json.objects[0].notRestored]).toMatchObject([
      3,
      [{ path: expect.stringContaining('DB_PASSWORD') }],
    ]);
  },
);
