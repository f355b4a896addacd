// An audit as CI runs it: true counts, the gate, several formats, hidden values and the config file.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { schemaErrors } from '../report/schema.js';
import { adopted, ARGO, configMap, deployment, FLUX, KUBECTL, managersOf } from '../support/objects.js';
import { tempDir } from '../support/processes.js';
import { api, fieldmend } from '../support/shared-server.js';

const linesIn = (text) => text.split('\n').length - 1;

/** A namespace, and the CLI on one type in it, always run in the same folder. */
async function audited(type = 'configmaps') {
  const [namespace, home] = [await api.freshNamespace('audit'), tempDir('home')];
  const run = (command, ...flags) => fieldmend([command, type, '-n', namespace, ...flags], { home });
  const map = (name, data) => configMap(namespace, name, data);
  return {
    namespace,
    home,
    run,
    map,
    /** A ConfigMap in which `leftovers` are what Git has dropped. Resolves to a reconcile. */
    stale: (name, leftovers) => adopted(api, map(name, { a: '1', ...leftovers }), map(name, { a: '1' })),
    read: (file) => readFileSync(join(home, file), 'utf8'),
    config(rules, file = 'team.yaml') {
      writeFileSync(join(home, file), typeof rules === 'string' ? rules : JSON.stringify(rules));
      return ['--config', file];
    },
  };
}

test('a scan counts the deletions that the dry run finds: no default, and a map that goes whole once', async () => {
  const { namespace, run } = await audited('deployments');
  const container = {
    livenessProbe: { httpGet: { port: 80 }, initialDelaySeconds: 5 },
    resources: { limits: { cpu: '1', memory: '1Gi' }, requests: { cpu: '1' } },
  };
  await adopted(
    api,
    deployment(namespace, 'web', { env: ['A', 'OLD'], container }),
    deployment(namespace, 'web', { env: ['A'] }),
  );
  await adopted(api, deployment(namespace, 'same'), deployment(namespace, 'same'));
  const [scanned, json, forecast] = [
    await run('scan'),
    await run('scan', '-o', 'json'),
    await run('migrate', '--dry-run'),
  ];
  expect(forecast.stdout).toContain('4 values deleted at the next reconcile (3 capacity, 1 config)');
  expect(scanned.stdout).toContain('4 fields would be deleted from 1 object (3 capacity, 1 config)');
  expect(json.json.objects[0].fields).toContainEqual(
    expect.objectContaining({ path: '.spec.revisionHistoryLimit', default: true }),
  );
  expect(schemaErrors(json.json)).toEqual([]);
});

test('on 400 objects a scan fits in 60 lines and a canary in 40, and names lists them all', async () => {
  const { run, stale } = await audited();
  await Promise.all(
    Array.from({ length: 400 }, (_, index) => stale(`map-${index}`, { [`old-${index}`]: 'x' })),
  );
  const [scanned, canary] = [await run('scan'), await run('migrate', '--limit', '1', '--dry-run')];
  expect(scanned.stdout).toContain('400 fields would be deleted');
  expect(linesIn(scanned.stdout)).toBeLessThanOrEqual(60);
  expect(canary.stdout).toContain('399 objects left for later');
  expect(linesIn(canary.stdout)).toBeLessThanOrEqual(40);
  expect(linesIn((await run('scan', '-o', 'name')).stdout)).toBe(400);
});

test('a run ends with the hand edits and the replicas that Git does not have', async () => {
  const { namespace, run } = await audited('deployments');
  const web = deployment(namespace, 'web');
  await adopted(api, web, web, ARGO);
  await api.patch('kubectl-edit', web, { spec: { minReadySeconds: 17 } });
  await api.patch('kubectl', web, { spec: { replicas: 9 } }, { subresource: 'scale' });
  const { stdout } = await run('migrate', '--yes');
  const [before, end] = stdout.split(
    'Stays, though not in your manifests: 1 hand edit, 1 workload scaled by hand',
  );
  expect(before).toContain('1 migrated');
  expect(end).toMatch(/minReadySeconds = 17 \(last edit \d{4}-\d\d-\d\d\)/);
  expect(end).toContain('.spec.replicas = 9');
});

describe('--fail-on', () => {
  const FINDINGS = ['fixable', 'review', 'skipped', 'kept', 'failing', 'expired'];
  const failing = async (run, ...args) => {
    const codes = [];
    for (const finding of FINDINGS) codes.push((await run(...args, '--fail-on', finding)).code);
    expect(codes.filter((code) => code > 1)).toEqual([]);
    return FINDINGS.filter((_, index) => codes[index] === 1);
  };

  test.each([['scan'], ['migrate', '--dry-run']])(
    '%s fails on each finding and on no other',
    async (...command) => {
      const { run, map, stale, config } = await audited();
      await api.create('kubectl-create', map('unmanaged', { a: '1' }));
      await api.apply(FLUX, map('clean', { a: '1' }));
      expect(await failing(run, ...command)).toEqual([]);

      await api.clientSideApply(ARGO, map('client-side', { a: '1' }));
      expect(await failing(run, ...command)).toEqual(['skipped']);
      expect(
        await failing(run, ...command, ...config({ ignore: [{ name: 'client-*', until: '2020-01-01' }] })),
      ).toEqual(['expired']);

      await stale('stale', { old: 'x' });
      await api.patch('kubectl-edit', map('clean'), { data: { debug: 'on' } });
      expect(await failing(run, ...command, '--keep', '.data.old')).toEqual([
        'fixable',
        'review',
        'skipped',
        'kept',
      ]);
      expect((await run(...command, '--fail-on', 'kept,review')).stderr).toBe('--fail-on found: 1 review\n');
    },
  );

  test('is refused with an unknown finding, and on a run that writes', async () => {
    const { run, stale, map } = await audited();
    await stale('a', { old: 'x' });
    expect(await run('scan', '--fail-on', 'fixible')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('fixable'),
    });
    expect((await run('migrate', '--yes', '--fail-on', 'kept')).code).toBe(2);
    expect(managersOf(await api.get(map('a')))).toContain(KUBECTL);
  });
});

describe('--report', () => {
  test('writes each format from one pass, and the log as well', async () => {
    const { run, stale, read } = await audited();
    await stale('a', { password: 'hunter2' });
    const { stdout, code } = await run(
      'migrate',
      '--dry-run',
      '--report',
      'markdown=a.md',
      '--report',
      'json=a=b.json',
    );
    expect([code, stdout]).toEqual([0, (await run('migrate', '--dry-run')).stdout]);
    expect(read('a=b.json')).toBe((await run('migrate', '--dry-run', '-o', 'json')).stdout);
    expect(read('a.md')).toContain('.data.password');
    expect(read('a.md')).not.toContain('hunter2');
  });

  test.each([
    ['json'],
    ['pdf=a'],
    ['json=no/such/folder'],
    ['json=.'],
    ['json=a', '--report', 'csv=./a'],
    ['json=j', '--journal', 'j'],
    ['patch=a'],
  ])('%s stops a migration before any write', async (...flags) => {
    const { run, stale, map } = await audited();
    await stale('a', { old: 'x' });
    const { code, stderr } = await run('migrate', '--yes', '--report', ...flags);
    expect([code, stderr]).toEqual([2, expect.not.stringContaining('a bug')]);
    expect(managersOf(await api.get(map('a')))).toContain(KUBECTL);
  });
});

test('only the journal has the last-applied annotation, and a plan without it is carried out', async () => {
  const { run, map, read, home, namespace } = await audited();
  const git = map('a', { dsn: 'hunter2' });
  await adopted(api, git, git);
  const { stdout } = await run('migrate', '--out', 'plan.json', '-o', 'json');
  const explained = await fieldmend(['explain', 'cm/a', 'metadata.annotations', '-n', namespace]);
  for (const text of [stdout, read('plan.json'), explained.stdout]) {
    expect(text).toContain('(omitted)');
    expect(text).not.toContain('hunter2');
  }
  const done = await fieldmend(
    ['migrate', '--plan', 'plan.json', '--yes', '--journal', 'run.jsonl', '-o', 'json'],
    { home },
  );
  expect(done.json.summary.migrated).toBe(1);
  expect(read('run.jsonl')).toContain('hunter2');
  const hidden = await fieldmend(['explain', 'cm/a', '-n', namespace, '--hide-values']);
  expect(hidden.stdout).toMatch(/dsn: \(hidden\) +# kustomize-controller/);
});

describe('the config file', () => {
  test('keeps, ignores and names managers, with flags on top, and an expired rule stays in force', async () => {
    const { run, map, stale, config, namespace } = await audited();
    const reconciles = [
      await stale('a', { legacy: 'x', flagged: 'x', old: 'x' }),
      await stale('b', { legacy: 'x' }),
      await stale('sandbox-1', { old: 'x' }),
    ];
    await api.patch('terraform-1', map('b'), { data: { planned: 'x' } });
    await api.patch('helm', map('b'), { data: { charted: 'x' } });
    const rules = config({
      managers: { old: ['terraform-*'], live: ['hel?'] },
      keep: [
        {
          kind: 'ConfigMap',
          namespace,
          name: 'a',
          path: '.data.legacy',
          reason: 'the old worker reads it',
          until: '2020-01-01',
        },
        { kind: 'Secret', path: '.data.old' },
      ],
      ignore: [{ name: 'sandbox-*', reason: 'not ours' }],
    });
    const { stdout, code } = await run(
      'migrate',
      '--yes',
      ...rules,
      '--keep',
      '.data.flagged',
      '--report',
      'json=r.json',
    );
    expect(code).toBe(0);
    for (const part of [
      'kept by the config file: the old worker reads it',
      'ignores it: not ours',
      'expired after 2020-01-01',
    ])
      expect(stdout).toContain(part);
    expect(stdout).not.toContain('matches no');
    const keys = [];
    for (const reconcile of reconciles) keys.push(Object.keys((await reconcile()).data));
    expect(keys).toEqual([
      ['a', 'flagged', 'legacy'],
      ['a', 'charted'],
      ['a', 'old'],
    ]);
    expect(schemaErrors((await run('scan', ...rules, '-o', 'json')).json)).toEqual([]);
  });

  test('comes from the flag or the environment, and never from the folder', async () => {
    const { stale, config, home, namespace } = await audited();
    await stale('a', { old: 'x' });
    for (const name of ['fieldmend.yaml', '.fieldmend.yaml']) config({ ignore: [{ name: 'a' }] }, name);
    const statusUnder = async (env, ...flags) =>
      (await fieldmend(['scan', 'cm', '-n', namespace, '-o', 'json', ...flags], { home, env })).json
        .objects[0].status;
    const env = { FIELDMEND_CONFIG: 'fieldmend.yaml' };
    expect([await statusUnder({}), await statusUnder(env), await statusUnder(env, ...config({}))]).toEqual([
      'fixable',
      'skipped',
      'fixable',
    ]);
  });

  test('travels in a saved plan, which an older release must refuse', async () => {
    const { run, stale, config, read, home } = await audited();
    const reconcile = await stale('a', { legacy: 'x', old: 'x' });
    await run('migrate', '--out', 'plan.json', ...config({ keep: [{ path: '.data.legacy' }] }));
    expect(JSON.parse(read('plan.json')).version).toBe(2);
    config('broken: since');
    expect((await fieldmend(['migrate', '--plan', 'plan.json', '--yes'], { home })).code).toBe(0);
    expect(Object.keys((await reconcile()).data)).toEqual(['a', 'legacy']);
  });

  test('a broken one, or a keep that is one letter off, stops the run', async () => {
    const { run, stale, config, home } = await audited();
    await stale('a', { legacy: 'x' });
    const migrate = (rules) => run('migrate', '--yes', '--journal', 'run.jsonl', ...config(rules));
    expect(await migrate('keep:\n  - paht: .data.legacy\n')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('team.yaml:2: keep[0].paht'),
    });
    expect(await migrate('keep:\n  - path: .data.legasy\n')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('.data.legacy'),
    });
    expect(existsSync(join(home, 'run.jsonl'))).toBe(false);
  });
});
