import { describe, expect, test } from 'vitest';
import {
  adopted,
  ARGO,
  configMap,
  deployment,
  envOf,
  FLUX,
  KUBECTL,
  managersOf,
} from '../support/objects.js';
import { runCli } from '../support/run-cli.js';
import { fieldAt, keptBy, sandbox, widgetType } from '../support/sandbox.js';
import { api, server } from '../support/shared-server.js';
import { startWebhook } from '../support/webhook.js';

const KEPT = 'fieldmend-kept';

describe.concurrent('kept fields', () => {
  test('are reported by later runs, and released by --unprotect', async () => {
    const { namespace, scan, migrate } = await sandbox('deploy');
    const reconcile = await adopted(
      api,
      deployment(namespace, 'web', { replicas: 5 }),
      deployment(namespace, 'web'),
    );
    await migrate();
    expect(managersOf(await reconcile())).toEqual([KEPT, FLUX]);
    expect(await scan()).toMatchObject({
      status: 'clean',
      fields: [{ path: '.spec.replicas', manager: KEPT, action: 'keep', rule: 'replicas' }],
    });

    const { forecast } = await migrate('--unprotect', 'replicas');
    expect(forecast).toMatchObject({ rollout: false, changes: [{ path: '.spec.replicas', from: 5, to: 1 }] });
    expect((await reconcile()).spec.replicas).toBe(1);
  });

  test('become shared once Git declares them, so that Git can later delete them', async () => {
    const { namespace, migrate } = await sandbox('cm');
    const git = (data) => configMap(namespace, 'x', { a: '1', ...data });
    const reconcile = await adopted(api, git({ old: '1' }), git());
    await migrate('--keep', 'ConfigMap:data.old');
    expect((await reconcile()).data.old).toBe('1');
    await reconcile(git({ old: '1' }));
    expect(fieldAt(await migrate(), '.old')).toMatchObject({
      manager: KEPT,
      class: 'shared',
      action: 'take',
    });
    expect((await reconcile()).data).toEqual({ a: '1' });
  });

  test('scan keeps a guarded default, and migrate takes it', async () => {
    const { namespace, scan, migrate } = await sandbox('deploy');
    const reconcile = await adopted(api, deployment(namespace, 'web'), deployment(namespace, 'web'));
    expect(keptBy(await scan())).toEqual([['.spec.replicas', 'replicas']]);
    expect(keptBy(await migrate())).toEqual([]);
    expect(managersOf(await reconcile())).toEqual([FLUX]);
  });

  test('a guard by forecast is worked out afresh, so that --unprotect releases only what it holds', async () => {
    const { namespace, migrate } = await sandbox('cm');
    const git = configMap(namespace, 'x', { extra: '1' });
    const reconcile = await adopted(api, configMap(namespace, 'x', { a: '1', b: '1', c: '1' }), git);
    expect(keptBy(await migrate())).toEqual(
      ['a', 'b', 'c'].map((key) => [`.data.${key}`, 'partial-manifest']),
    );
    await reconcile();
    expect((await migrate('--unprotect', 'changed-default')).status).toBe('clean');
    expect((await migrate('--unprotect', 'partial-manifest')).status).toBe('migrated');
    expect((await reconcile()).data).toEqual({ extra: '1' });
  });

  test('--keep inside a leftover list item keeps all of it', async () => {
    const { namespace, migrate } = await sandbox('deploy');
    const reconcile = await adopted(
      api,
      deployment(namespace, 'web', { env: ['A', 'B'] }),
      deployment(namespace, 'web'),
    );
    await migrate('--keep', 'spec.template.spec.containers[web].env[A].value');
    expect((await reconcile()).spec.template.spec.containers[0].env).toEqual([{ name: 'A', value: '1' }]);
  });

  test('a --keep that matches nothing is pointed out', async () => {
    const { namespace, run } = await sandbox('cm');
    await adopted(
      api,
      configMap(namespace, 'x', { a: '1', old: '1' }),
      configMap(namespace, 'x', { a: '1' }),
    );
    const { stderr } = await run(
      'migrate',
      'cm',
      '-n',
      namespace,
      '--dry-run',
      '--keep',
      '.data.odl',
      '--keep',
      '.data.old',
      '--from',
      'velreo',
    );
    expect(stderr).toContain('--from velreo matches no');
    expect(stderr).toContain('--keep .data.odl matches no');
    expect(stderr).not.toContain('--keep .data.old');
  });
});

describe.concurrent('the rule "rejected"', () => {
  test('keeps the one culprit among many, over --take, in a bounded number of dry runs', async () => {
    const { namespace, migrate } = await sandbox('deploy');
    const env = Array.from({ length: 60 }, (_, index) => `V${index}`);
    const reconcile = await adopted(api, deployment(namespace, 'web', { env }), deployment(namespace, 'web'));
    const review = ({ object }) => (envOf(object).includes('V37') ? undefined : { deny: 'V37 is required' });
    const webhook = await startWebhook(api, { namespace, review });
    try {
      const report = await migrate('--take', 'spec.template', '--unprotect', 'partial-manifest');
      expect(keptBy(report)).toEqual([
        ['.spec.template.spec.containers[name="web"].env[name="V37"]', 'rejected'],
      ]);
      expect(webhook.requests.length).toBeLessThan(40);
      expect(envOf(await reconcile())).toEqual(['V37']);
    } finally {
      await webhook.stop();
    }
  });
});

describe.concurrent('co-owners', () => {
  test('a blocker is named with the flag that takes it, and --check --strict fails on it', async () => {
    const { namespace, run, scan, migrate } = await sandbox('cm');
    const git = configMap(namespace, 'x', { a: '1' });
    for (const manager of ['ci-pipeline', 'flux-client-side-apply', FLUX]) await api.apply(manager, git);
    const { status, fields } = await scan();
    expect(status).toBe('review');
    expect(fields.map(({ manager, class: name, takeWith }) => [manager, name, takeWith]).sort()).toEqual([
      ['ci-pipeline', 'blocked', '--from ci-pipeline'],
      ['flux-client-side-apply', 'blocked', undefined],
    ]);
    const check = async (...flags) => (await run('scan', 'cm', '-n', namespace, '--check', ...flags)).code;
    expect([await check(), await check('--strict'), await check('--from', 'ci-*')]).toEqual([0, 1, 1]);
    await migrate('--from', 'ci-*');
    expect(managersOf(await api.get(git))).toEqual(['flux-client-side-apply', FLUX]);
  });

  test("a Secret's key that Git declares as stringData is shared, not lost", async () => {
    const { namespace, migrate } = await sandbox('secret');
    const secret = (stringData) => ({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'x', namespace },
      stringData,
    });
    const reconcile = await adopted(api, secret({ user: 'a', password: 'b' }), secret({ user: 'a' }), ARGO);
    const report = await migrate();
    expect([fieldAt(report, '.user').class, fieldAt(report, '.password').rule]).toEqual([
      'shared',
      'secret-data',
    ]);
    expect((await reconcile()).data).toEqual({ user: btoa('a'), password: btoa('b') });
  });
});

describe.concurrent('repairs', () => {
  test('scan only suspects an orphan, migrate confirms it, and defaults are no findings', async () => {
    const { namespace, scan, migrate } = await sandbox('deploy');
    const git = deployment(namespace, 'web', { env: ['KEEP'] });
    await adopted(api, deployment(namespace, 'web', { env: ['KEEP', 'OLD'] }), git);
    await api.forget(KUBECTL, git);
    const path = '.spec.template.spec.containers[name="web"].env[name="OLD"]';
    expect(await scan()).toMatchObject({
      status: 'clean',
      fields: [{ path, class: 'orphan', action: 'leave', suspected: true }],
    });
    expect(await migrate()).toMatchObject({
      status: 'review',
      fields: [{ path, class: 'orphan', action: 'leave' }],
    });
    const { fields } = await migrate('--orphans');
    expect(fields.filter(({ bookkeeping }) => !bookkeeping)).toEqual([
      { path, class: 'orphan', by: 'nobody', action: 'take', risk: 'config' },
    ]);
  });

  test('an untracked object is adopted, and undo makes it untracked again', async () => {
    const { namespace, run, source, scan, migrate } = await sandbox('deploy');
    const git = deployment(namespace, 'web', { env: ['KEEP'] });
    await api.create('helm', deployment(namespace, 'web', { env: ['KEEP', 'OLD'], replicas: 3 }));
    await api.forget('*', git);
    expect(await scan()).toMatchObject({ status: 'skipped', reason: 'untracked' });

    const adopt = () => migrate('--to', FLUX, '--orphans', ...source(git));
    await adopt();
    expect((await run('undo', '--yes')).json.summary.restored).toBe(1);
    expect(managersOf(await api.get(git))).toEqual([]);
    await adopt();
    const result = await api.apply(FLUX, git);
    expect([envOf(result), result.spec.replicas, managersOf(result)]).toEqual([['KEEP'], 3, [KEPT, FLUX]]);
  });

  test('a removed version is repaired with no target and no stale manager, and stays so after undo', async () => {
    const { thing, keepOnly, versionsOf, run, scan, migrate } = await widgetType(['v1alpha1', 'v1']);
    await api.create('operator', thing('v1alpha1', { a: 1 }));
    await api.patch('operator', thing('v1'), { spec: { b: 1 } });
    await keepOnly(['v1']);
    expect(await scan()).toMatchObject({
      status: 'fixable',
      staleManagers: [],
      relabels: [{ manager: 'operator', removed: true }],
    });
    await migrate();
    expect(await versionsOf()).toEqual(['operator v1']);
    expect((await run('undo', '--yes')).code).toBe(0);
    expect((await api.apply(FLUX, thing('v1', { c: 1 }))).spec).toEqual({ a: 1, b: 1, c: 1 });
  });

  test('--relabel-versions moves entries off a served version, and undo moves them back', async () => {
    const { thing, versionsOf, run, migrate } = await widgetType(['v1beta1', 'v1']);
    await api.create('operator', thing('v1beta1', { a: 1 }));
    await api.apply(FLUX, thing('v1beta1', { b: 1 }));
    const before = await versionsOf();
    await migrate();
    expect(await versionsOf()).toEqual(before);
    await migrate('--relabel-versions');
    expect(await versionsOf()).toEqual([`${FLUX} v1`, 'operator v1']);
    await run('undo', '--yes');
    expect(await versionsOf()).toEqual(before);
  });

  test('a manifest at a narrower version than the stored one costs no field and no entry', async () => {
    const properties = { a: { type: 'integer' }, old: { type: 'integer' } };
    const schemaOf = (version) => ({
      type: 'object',
      properties: version === 'v1' ? { ...properties, wide: { type: 'integer' } } : properties,
    });
    const { thing, namespace, run, source } = await widgetType(['v1beta1', 'v1'], schemaOf);
    const before = await api.create('helm', thing('v1', { a: 1, old: 1, wide: 1 }));
    const git = thing('v1beta1', { a: 1 });
    const type = `things.${git.apiVersion.split('/')[0]}`;
    const { code, json } = await run('migrate', type, '-n', namespace, '--yes', '--to', FLUX, ...source(git));
    expect([code, json.objects[0].reason]).toEqual([3, expect.stringContaining('wiped')]);
    expect(await api.get(before)).toEqual(before);
  });
});

describe.concurrent('after the migration', () => {
  async function migrated() {
    const box = await sandbox('cm');
    const git = (data) => configMap(box.namespace, 'x', { a: '1', ...data });
    const reconcile = await adopted(api, git({ b: '1', old: '1' }), git({ b: '1' }));
    await box.migrate();
    const verify = async (...flags) => {
      const { code, json } = await box.run('verify', ...flags);
      return [code, json.objects[0].status];
    };
    return { ...box, git, reconcile, verify };
  }

  test('verify waits for the prune', async () => {
    const { reconcile, verify } = await migrated();
    expect(await verify()).toEqual([1, 'pending']);
    const [result] = await Promise.all([verify('--wait', '2m'), reconcile()]);
    expect(result).toEqual([0, 'verified']);
  });

  test.each([
    ['more was deleted than forecast', {}],
    ['the value stayed', { b: '1', old: '1' }],
    ['the value changed', { b: '1', old: '2' }],
  ])('verify says different when %s', async (_, data) => {
    const { git, reconcile, verify } = await migrated();
    await reconcile(git(data));
    expect(await verify()).toEqual([1, 'different']);
  });

  test('undo before the reconcile warns that Flux will prune by itself', async () => {
    const { run } = await migrated();
    const [{ warnings }] = (await run('undo', '--yes')).json.objects;
    expect(warnings).toEqual([expect.stringMatching(/^Flux takes kubectl.*--restore-values/)]);
  });

  test('undo after the reconcile keeps newer owners, and --restore-values puts values out of the reach of Flux', async () => {
    const { git, run, reconcile } = await migrated();
    await reconcile();
    await api.patch('operator', git(), { data: { newer: '1' } });

    const [plain] = (await run('undo', '--yes')).json.objects;
    expect(plain).toMatchObject({ status: 'restored', staleManagers: [KUBECTL] });
    expect(plain.warnings).toEqual([expect.stringMatching(/^Values have already been deleted/)]);
    expect((await api.get(git())).data.old).toBeUndefined();

    await run('undo', '--yes', '--restore-values');
    expect((await run('undo', '--yes', '--restore-values')).json.summary).toMatchObject({
      restored: 0,
      clean: 1,
    });
    const { data, metadata } = await reconcile();
    expect(data).toEqual({ a: '1', b: '1', old: '1', newer: '1' });
    const owners = (key) =>
      metadata.managedFields
        .filter(({ fieldsV1 }) => fieldsV1['f:data']?.[`f:${key}`])
        .map(({ manager }) => manager);
    expect([owners('old'), owners('newer'), owners('b').sort()]).toEqual([
      [KEPT],
      ['operator'],
      [KUBECTL, FLUX],
    ]);
  });

  test('undo skips an object that was deleted, and one made anew', async () => {
    const { git, run } = await migrated();
    await api.delete(git());
    expect((await run('undo', '--yes')).json.objects).toMatchObject([
      { status: 'skipped', reason: 'deleted' },
    ]);
    await api.apply(FLUX, git());
    expect((await run('undo', '--yes')).json.objects).toMatchObject([
      { status: 'skipped', reason: 'recreated' },
    ]);
    expect(managersOf(await api.get(git()))).toEqual([FLUX]);
  });
});

describe.concurrent('bad usage exits 2 with no stack trace', () => {
  test.each([
    [['scan', '--unprotect', 'replica'], /"replica" is not a rule[^]*replicas/],
    [['migrate', '--unprotect', 'rejected'], /cannot be unprotected/],
    [['migrate', '--limit', '0'], /--limit[^]*--help/],
    [['migrate', '--plan', 'p.json', '-A'], /--plan/],
    [['verify', '--wait', 'soon'], /not a duration/],
    [['scan', '--nope'], /--nope/],
    [['scna'], /Did you mean "scan"/],
  ])('%j', async (args, message) => {
    const { code, stdout, stderr } = await runCli(args, { kubeconfig: server.kubeconfig });
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});

describe.concurrent('a second run before the reconcile', () => {
  test("counts the first run's deletions, which the same apply will make", async () => {
    const { namespace, migrate } = await sandbox('ingress');
    const ingress = (spec) => ({
      apiVersion: 'networking.k8s.io/v1',
      kind: 'Ingress',
      metadata: { name: 'x', namespace },
      spec: { ingressClassName: 'a', ...spec },
    });
    const reconcile = await adopted(
      api,
      ingress({ defaultBackend: { service: { name: 'web', port: { number: 80 } } } }),
      ingress(),
    );
    await api.patch('kubectl-patch', ingress(), { spec: { rules: [{ host: 'a.example.com' }] } });
    await migrate();
    const second = await migrate('--take-edits');
    expect(fieldAt(second, '.spec.rules')).toMatchObject({ action: 'leave', rule: 'rejected' });
    expect(Object.keys((await reconcile()).spec).sort()).toEqual(['ingressClassName', 'rules']);
  });

  test('with a source writes nothing, though annotations are kept and others are still to go', async () => {
    const { namespace, source, migrate } = await sandbox('sa');
    const account = (annotations) => ({
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      metadata: { name: 'x', namespace, annotations },
    });
    await api.clientSideApply(KUBECTL, account({ 'eks.amazonaws.com/role-arn': 'role', old: '1' }));
    const flags = ['--to', FLUX, ...source(account())];
    expect([(await migrate(...flags)).status, (await migrate(...flags)).status]).toEqual([
      'migrated',
      'clean',
    ]);
  });

  test('with --take-edits lets go of an item that was held for an edit', async () => {
    const { namespace, migrate } = await sandbox('deploy');
    const reconcile = await adopted(
      api,
      deployment(namespace, 'web', { env: ['OLD'] }),
      deployment(namespace, 'web'),
    );
    const containers = [{ name: 'web', env: [{ name: 'OLD', value: '2' }] }];
    await api.strategicPatch('kubectl-set', deployment(namespace, 'web'), {
      spec: { template: { spec: { containers } } },
    });
    expect(fieldAt(await migrate(), 'env[name="OLD"]')).toMatchObject({ rule: 'collateral', held: true });
    expect((await migrate('--take-edits')).status).toBe('migrated');
    expect(envOf(await reconcile())).toEqual([]);
  });
});

test.concurrent('a null in the manifest is forecast as the reset that it is', async () => {
  const { namespace, source, migrate } = await sandbox('deploy');
  await api.create('helm', deployment(namespace, 'web', { replicas: 3, pod: { nodeSelector: { a: 'b' } } }));
  const git = deployment(namespace, 'web', { replicas: null, pod: { nodeSelector: {} } });
  const report = await migrate('--to', ARGO, ...source(git));
  expect(keptBy(report)).toEqual([]);
  expect(report.forecast.changes).toEqual([
    { path: '.spec.replicas', from: 3, to: 1, risk: 'capacity', byManifest: true },
    { path: '.spec.template.spec.nodeSelector', from: { a: 'b' }, risk: 'capacity', byManifest: true },
  ]);
  expect((await api.apply(ARGO, git)).spec.replicas).toBe(1);
});

test.concurrent("--orphans finds a value that has two names, and not the server's own counter", async () => {
  const { namespace, migrate } = await sandbox('ds');
  const daemons = (pod) => ({ ...deployment(namespace, 'web', { pod }), kind: 'DaemonSet' });
  const reconcile = await adopted(api, daemons({ serviceAccountName: 'old', hostPID: true }), daemons());
  await api.forget(KUBECTL, daemons());
  await migrate('--orphans');
  expect((await reconcile()).spec.template.spec.serviceAccountName).toBeUndefined();
  expect((await migrate('--orphans')).status).toBe('clean');
});

test.concurrent(
  'with a source, guards also hold what the target still owns and Git has dropped',
  async () => {
    const { namespace, source, migrate } = await sandbox('deploy');
    const old = deployment(namespace, 'web', { replicas: 5, env: ['OLD', 'TUNED'] });
    const reconcile = await adopted(api, old, old);
    const containers = [{ name: 'web', env: [{ name: 'TUNED', value: '2' }] }];
    await api.strategicPatch('operator', old, { spec: { template: { spec: { containers } } } });
    const git = deployment(namespace, 'web');
    expect(keptBy(await migrate(...source(git))).sort()).toEqual([
      ['.spec.replicas', 'replicas'],
      ['.spec.template.spec.containers[name="web"].env[name="TUNED"]', 'collateral'],
    ]);
    expect((await migrate(...source(git))).status).toBe('clean');
    const result = await reconcile(git);
    expect([result.spec.replicas, envOf(result)]).toEqual([5, ['TUNED']]);
  },
);
