import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { uniqueName, unlessMissing } from '../support/api.js';
import { tempDir } from '../support/processes.js';
import { deployment, envOf, expectAsForecast, managersOf, startWorkbench, writeChart } from './workbench.js';

let bench;

beforeAll(async () => {
  bench = await startWorkbench();
});

afterAll(() => bench?.stop());

/** A release that Helm 3 has installed. */
async function release(env) {
  const namespace = await bench.api.freshNamespace('shop');
  const chart = (values) => ['web', writeChart(deployment(namespace, values)), '-n', namespace];
  await bench.helm3(['install', ...chart(env)]);
  return {
    namespace,
    chart,
    upgrade: (values) => bench.helm4(['upgrade', ...chart(values), '--server-side=true']),
    kubectlApply: (values) =>
      bench.kubectl(['apply', '-f', '-'], JSON.stringify(deployment(namespace, values))),
    run: async (...args) => (await bench.fieldmend([...args, 'deployment/web', '-n', namespace])).objects[0],
    live: () => bench.api.get(deployment(namespace, {})),
  };
}

test("a Helm 3 release is skipped, also after Helm 4's default upgrade, which stays client-side", async () => {
  const { chart, run } = await release({ KEEP: '1' });
  const skip = {
    status: 'skipped',
    reason: 'client-side',
    hint: expect.stringContaining('--server-side=true'),
  };
  expect(await run('migrate', '--yes')).toMatchObject(skip);
  await bench.helm4(['upgrade', ...chart({ KEEP: '2' })]);
  expect(await run('migrate', '--yes')).toMatchObject(skip);
});

test('Helm 3, then kubectl apply, then Helm 4: no stale owner is left, and upgrades prune', async () => {
  const { upgrade, kubectlApply, run, live } = await release({ KEEP: '1' });
  await kubectlApply({ KEEP: '1', DEBUG: '1', LATER: '1' });
  await upgrade({ KEEP: '1', LATER: '1' });
  const before = await live();
  expect(envOf(before)).toHaveProperty('DEBUG');

  // kubectl came after Helm, so what it added is a hand edit.
  expect((await run('migrate', '--dry-run')).forecast.changes).toEqual([]);
  const migrated = await run('migrate', '--take-edits', '--yes');
  expect(migrated).toMatchObject({ status: 'migrated', target: 'helm' });
  await upgrade({ KEEP: '1', LATER: '1' });
  const after = await live();
  expect(envOf(after)).toEqual({ KEEP: '1', LATER: '1' });
  expect(managersOf(after)).toEqual(['helm/Apply']);
  expectAsForecast(migrated, before, after);
  expect((await bench.fieldmend(['verify'])).summary).toMatchObject({ verified: 1 });

  await upgrade({ KEEP: '1' });
  expect(envOf(await live())).toEqual({ KEEP: '1' });
});

test("with the rendered chart as --source, a migration clears Helm 4's conflicts", async () => {
  const { chart, upgrade, kubectlApply, run, live } = await release({ LEVEL: 'info' });
  await kubectlApply({ LEVEL: 'debug', DEBUG: '1' });
  await expect(upgrade({ LEVEL: 'warn' })).rejects.toThrow('conflict with "kubectl-client-side-apply"');

  const source = join(tempDir('source'), 'rendered.yaml');
  writeFileSync(source, await bench.helm4(['template', ...chart({ LEVEL: 'warn' })]));
  const before = await live();
  // kubectl wrote after Helm, so its variable is a hand edit.
  const migrated = await run('migrate', '--yes', '--take-edits', '--to=helm', `--source=${source}`);
  expect(migrated.status).toBe('migrated');

  await upgrade({ LEVEL: 'warn' });
  const after = await live();
  expect(envOf(after)).toEqual({ LEVEL: 'warn' });
  expect(managersOf(after)).toEqual(['helm/Apply']);
  expectAsForecast(migrated, before, after);
});

test.each([
  ['Helm 3', false],
  ['Helm 4', true],
])('a release of %s that is handed to a controller prunes as forecast', async (_, upgraded) => {
  const { namespace, upgrade, run, live } = await release({ KEEP: '1', OLD: '1' });
  if (upgraded) await upgrade({ KEEP: '1', OLD: '1' });
  const reconcile = () => bench.api.apply('kustomize-controller', deployment(namespace, { KEEP: '1' }));
  const before = await reconcile();
  expect(envOf(before)).toHaveProperty('OLD');

  const migrated = await run('migrate', '--yes');
  const after = await reconcile();
  expect(envOf(after)).toEqual({ KEEP: '1' });
  expect(managersOf(after)).toEqual(['kustomize-controller/Apply']);
  expectAsForecast(migrated, before, after);

  expect(migrated.warnings).toEqual([expect.stringContaining('helm uninstall')]);
  await bench.helm4(['uninstall', 'web', '-n', namespace]);
  expect(await live().catch(unlessMissing)).toBeUndefined();
});

test('a namespace that --create-namespace touched keeps its labels', async () => {
  const name = uniqueName('shop');
  const labels = { 'pod-security.kubernetes.io/enforce': 'baseline', team: 'shop' };
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } };
  await bench.kubectl(['apply', '-f', '-'], JSON.stringify(namespace));
  const install = (id) => {
    const chart = writeChart({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: id } });
    return bench.helm4(['install', id, chart, '-n', name, '--create-namespace']);
  };
  await install('first');

  const { objects } = await bench.fieldmend(['migrate', `namespace/${name}`, '--yes']);
  expect(objects).toMatchObject([{ status: 'migrated', target: 'helm' }]);
  expect(objects[0].fields).toContainEqual(
    expect.objectContaining({ path: '.metadata.labels.team', action: 'keep', rule: 'namespace' }),
  );
  await install('second');
  const after = await bench.api.get(namespace);
  expect(after.metadata.labels).toMatchObject(labels);
  expect(managersOf(after)).toEqual(['fieldmend-kept/Update', 'helm/Apply']);
});

test('deleting the release record makes Helm forget a release, and leaves its objects', async () => {
  const { namespace, live } = await release({ KEEP: '1' });
  await bench.kubectl(['delete', 'secret', '-n', namespace, '-l', 'owner=helm,name=web']);
  await expect(bench.helm4(['uninstall', 'web', '-n', namespace])).rejects.toThrow('not found');
  expect(envOf(await live())).toEqual({ KEEP: '1' });
});
