// Content that field sets describe badly: duplicate list keys, nulls, omitted keys and implied values.
import { describe, expect, test } from 'vitest';
import { uniqueName } from '../support/api.js';
import { adopted, configMap, deployment, FLUX, KUBECTL } from '../support/objects.js';
import { keptBy, sandbox, widgetType } from '../support/sandbox.js';
import { api } from '../support/shared-server.js';

const real = ({ forecast }) => forecast.changes.filter((change) => !change.bookkeeping);
const verdictOf = async (run) => (await run('verify')).json.objects[0].status;

describe.concurrent('an env var that is there twice', () => {
  const withEnv = (namespace, ...pairs) =>
    deployment(namespace, 'web', { container: { env: pairs.map(([name, value]) => ({ name, value })) } });
  const env = (object) => object.spec.template.spec.containers[0].env.map(Object.values);
  const TWICE = [
    ['A', '1'],
    ['B', '1'],
    ['A', '2'],
  ];

  test('goes twice, and comes back twice', async () => {
    const { namespace, run, migrate } = await sandbox('deploy');
    const git = withEnv(namespace, ['B', '1']);
    const reconcile = await adopted(api, withEnv(namespace, ...TWICE), git);
    expect(real(await migrate()).map(({ from }) => from.value)).toEqual(['1', '2']);
    expect(await verdictOf(run)).toBe('pending');
    expect(env(await reconcile())).toEqual([['B', '1']]);
    expect(await verdictOf(run)).toBe('verified');
    await run('undo', '--restore-values', '--yes');
    expect(env(await api.get(git))).toEqual(TWICE);
  });

  test('is folded into the one that Git declares', async () => {
    const { namespace, run, migrate, source } = await sandbox('deploy');
    const git = withEnv(namespace, ['A', '1'], ['B', '1']);
    await api.clientSideApply(KUBECTL, withEnv(namespace, ...TWICE));
    const object = await migrate('--to', FLUX, ...source(git));
    expect(object.forecast.rollout).toBe(true);
    expect(real(object)).toMatchObject([{ from: { name: 'A', value: '2' }, to: { name: 'A', value: '1' } }]);
    expect(await verdictOf(run)).toBe('pending');
    expect(env(await api.apply(FLUX, git))).toEqual([
      ['A', '1'],
      ['B', '1'],
    ]);
    expect(await verdictOf(run)).toBe('verified');
  });
});

describe.concurrent('a custom resource', () => {
  test('loses a leftover null, and verify waits for that', async () => {
    const { thing, run, migrate } = await widgetType(['v1']);
    const reconcile = await adopted(api, thing('v1', { a: 1, unset: null }), thing('v1', { a: 1 }));
    expect(real(await migrate())).toEqual([{ path: '.spec.unset', from: null, risk: 'config' }]);
    expect(await verdictOf(run)).toBe('pending');
    expect((await reconcile()).spec).toEqual({ a: 1 });
    expect(await verdictOf(run)).toBe('verified');
  });

  test('keeps or takes on the nulls that Git declares', async () => {
    const { thing, migrate, source } = await widgetType(['v1']);
    const git = thing('v1', { stays: null, limit: null });
    await api.clientSideApply(KUBECTL, thing('v1', { stays: null, limit: 1 }));
    const object = await migrate('--to', FLUX, ...source(git));
    expect(real(object)).toEqual([
      { path: '.spec.limit', from: 1, to: null, risk: 'config', byManifest: true },
    ]);
    expect((await api.apply(FLUX, git)).spec).toEqual(git.spec);
  });

  test('keeps, through an undo, the map that Git has put in place of a null', async () => {
    const { thing, run, migrate, source } = await widgetType(['v1']);
    const git = thing('v1', { window: { from: 1 } });
    await api.clientSideApply(KUBECTL, thing('v1', { window: null }));
    expect((await migrate('--to', FLUX, ...source(git))).status).toBe('migrated');
    await api.apply(FLUX, git);
    expect((await run('undo', '--restore-values', '--yes')).code).toBe(0);
    expect((await api.get(git)).spec).toEqual(git.spec);
  });

  test('has no orphan in an item that was applied without its defaulted key', async () => {
    const properties = { id: { type: 'integer' }, side: { type: 'string', default: 'left' } };
    const slots = {
      type: 'array',
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['id', 'side'],
      items: { type: 'object', required: ['id'], properties },
    };
    const { thing, scan } = await widgetType(['v1'], () => ({ type: 'object', properties: { slots } }));
    const git = thing('v1', { slots: [{ id: 1 }] });
    await adopted(api, thing('v1', { slots: [{ id: 1 }, { id: 2 }] }), git);
    await api.forget(KUBECTL, git);
    const orphans = (await scan()).fields.filter((field) => field.class === 'orphan');
    expect(orphans.map(({ path }) => path)).toEqual(['.spec.slots[id=2]']);
  });
});

describe.concurrent("a Secret's key that only an old deployer has as stringData", () => {
  test.each([[[]], [['--unprotect', 'secret-data']]])(
    'never passes for declared, with flags %j',
    async (flags) => {
      const { namespace, migrate } = await sandbox('secret');
      const git = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'x', namespace }, type: 'Opaque' };
      await api.apply('kubectl', { ...git, stringData: { user: 'a' } });
      await api.patch('kubectl-patch', git, { data: { user: 'Yg==' } });
      await api.apply(FLUX, git);
      expect((await migrate(...flags)).status).toBe('migrated');
      expect((await migrate(...flags)).status).toBe('review');
      expect((await api.apply(FLUX, git)).data).toEqual({ user: 'Yg==' });
    },
  );
});

describe.concurrent("a NetworkPolicy's leftover egress rules", () => {
  async function policyWith(declared) {
    const box = await sandbox('netpol');
    const policy = (spec) => ({
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: { name: 'x', namespace: box.namespace },
      spec: { podSelector: {}, ingress: [{}], ...spec },
    });
    return { ...box, reconcile: await adopted(api, policy({ egress: [{}] }), policy(declared)) };
  }

  test('stay with the Egress type that they implied, and go with it', async () => {
    const { migrate, reconcile } = await policyWith({});
    expect(keptBy(await migrate())).toEqual([
      ['.spec.egress', 'protection'],
      ['.spec.policyTypes', 'changed-default'],
    ]);
    expect((await reconcile()).spec).toMatchObject({ egress: [{}], policyTypes: ['Ingress', 'Egress'] });
    await migrate('--take', 'spec.egress', '--take', 'spec.policyTypes');
    expect((await reconcile()).spec).toEqual({ podSelector: {}, ingress: [{}], policyTypes: ['Ingress'] });
  });

  test('go where Git itself denies all egress', async () => {
    const { migrate, reconcile } = await policyWith({ policyTypes: ['Ingress', 'Egress'] });
    expect(keptBy(await migrate())).toEqual([]);
    expect((await reconcile()).spec.egress).toBeUndefined();
  });
});

test("a DaemonSet loses its last annotation, but not the map that holds the server's counter", async () => {
  const { namespace, run, migrate } = await sandbox('ds');
  const git = { ...deployment(namespace, 'web'), kind: 'DaemonSet' };
  await api.create('helm', { ...git, metadata: { ...git.metadata, annotations: { note: 'old' } } });
  await api.apply(FLUX, git);
  expect(real(await migrate())).toEqual([
    { path: '.metadata.annotations.note', from: 'old', risk: 'metadata' },
  ]);
  await api.apply(FLUX, git);
  expect(await verdictOf(run)).toBe('verified');
});

test('a manifest without a namespace is refused where it fits two objects', async () => {
  const { namespace, run, source, migrate } = await sandbox('cm');
  const [other, name] = [await api.freshNamespace('policy'), uniqueName('twin')];
  for (const each of [namespace, other])
    await api.clientSideApply(KUBECTL, configMap(each, name, { env: each }));
  const flags = ['--to', FLUX, ...source(configMap(undefined, name, { env: namespace }))];

  const { code, stderr } = await run('migrate', 'cm', '-n', namespace, '-n', other, '--yes', ...flags);
  expect(code).toBe(2);
  expect(stderr).toContain(`gives ConfigMap/${name} no namespace`);
  expect((await migrate(...flags)).status).toBe('migrated');
});
