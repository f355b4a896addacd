import { expect, test } from 'vitest';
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
import { sandbox } from '../support/sandbox.js';
import { api, fieldmend } from '../support/shared-server.js';

async function checking() {
  const box = await sandbox('deploy/web');
  const check = async (manifest, ...flags) => {
    const { code, json } = await box.run('check', box.source(manifest)[1], '--all', ...flags);
    return { code, ...json.objects[0] };
  };
  const cure = async ({ remedy }) => (await box.run(...remedy.args, '--yes')).json.objects[0];
  return { ...box, check, cure, web: (spec) => deployment(box.namespace, 'web', spec) };
}

test('a new object is new, unless it could never be made', async () => {
  const { check, web } = await checking();
  expect(await check(web())).toMatchObject({ code: 0, apply: { verdict: 'new' } });
  expect(await check(deployment('no-such-namespace', 'web'))).toMatchObject({
    code: 0,
    apply: { verdict: 'new' },
  });
  expect(await check(web({ replicas: -1 }))).toMatchObject({ code: 1, apply: { verdict: 'refused' } });
  await expect(api.get(web())).rejects.toThrow('404');
});

test.each([
  ['an invalid value', { replicas: -1 }, 'must be greater than or equal to 0'],
  ['an unknown field', { replicaz: 1 }, 'replicaz'],
  ['an immutable field', { selector: { matchLabels: { app: 'web', tier: 'x' } } }, 'selector'],
])('%s is the fault of the manifest', async (_, spec, words) => {
  const { check, web } = await checking();
  await adopted(api, web({ env: ['OLD'] }), web(), ARGO);
  const object = await check(web(spec));
  expect(object).toMatchObject({
    code: 1,
    status: 'review',
    apply: { verdict: 'refused' },
    hint: expect.stringContaining(words),
  });
  expect(object.remedy).toBeUndefined();
});

test('one obstacle behind another is cured by one remedy, which takes nothing else', async () => {
  const { check, cure, web } = await checking();
  await api.clientSideApply(KUBECTL, web({ env: ['GONE', 'OLD'] }));
  await api.apply('helm', web({ env: ['GONE'] }));
  await api.strategicPatch('kubectl-set', web(), {
    spec: { template: { spec: { containers: [{ name: 'web', image: 'hotfix' }] } } },
  });
  const git = web({ strategy: { type: 'Recreate' } });

  const object = await check(git);
  expect(object.apply.verdict).toBe('conflict');
  expect(
    [...new Set(object.apply.blockers.map(({ path }) => path.replace(/.*\]\.|\.spec\./, '')))].sort(),
  ).toEqual([
    'env[name="GONE"]',
    'image',
    'strategy.rollingUpdate.maxSurge',
    'strategy.rollingUpdate.maxUnavailable',
    'strategy.type',
  ]);
  expect((await cure(object)).status).toBe('migrated');
  expect(await check(git)).toMatchObject({ code: 0, apply: { verdict: 'passes' } });
  expect(envOf(await api.apply('helm', git, { force: false }))).toEqual(['OLD']);
});

test('what a live manager or the replicas guard holds is named, and is not stuck', async () => {
  const { check, web } = await checking();
  await adopted(api, web({ replicas: 3 }), web({ replicas: 3, minReadySeconds: 5 }), ARGO);
  await api.apply('tuner', { ...web(), spec: { minReadySeconds: 5 } });
  const { code, apply } = await check(web());
  expect([code, apply.verdict]).toEqual([0, 'passes']);
  expect(apply.held.map(({ path, manager, rule }) => [path, rule ?? manager]).sort()).toEqual([
    ['.spec.minReadySeconds', 'tuner'],
    ['.spec.replicas', 'replicas'],
  ]);
});

test('a remedy says which guard it overrides, and --unblock alone then writes nothing', async () => {
  const { check, cure, migrate, source, web } = await checking();
  const secured = web({ container: { securityContext: { runAsNonRoot: true } } });
  await adopted(api, secured, secured, ARGO);
  const object = await check(web());
  expect(object.remedy.args).toContain('--take');
  expect(object.remedy.notes.join()).toMatch(/"protection".*can restore/);

  const before = await api.get(web());
  expect(await migrate('--unblock', ...source(web()))).toMatchObject({
    status: 'review',
    remedy: object.remedy,
  });
  expect(await api.get(web())).toEqual(before);
  await cure(object);
  expect((await api.apply(ARGO, web())).spec.template.spec.containers[0].securityContext).toBeUndefined();
});

test('a dropped service account goes under both of its names', async () => {
  const { check, cure, web } = await checking();
  await api.apply(FLUX, web({ pod: { serviceAccountName: 'shop' } }));
  const object = await check(web());
  expect(object.apply.verdict).toBe('stuck');
  await cure(object);
  expect((await api.apply(FLUX, web())).spec.template.spec.serviceAccountName).toBeUndefined();
});

test('before a first apply, a conflict is cured by dropping the claim, and the deployer is no conflict itself', async () => {
  const { check, cure, web } = await checking();
  await api.create('helm', web({ replicas: 2 }));
  expect(await check(web({ replicas: 3 }))).toMatchObject({
    code: 0,
    apply: { verdict: 'passes' },
  });
  expect(await check(web({ replicas: 3 }), '--to', 'helm')).toMatchObject({
    code: 0,
    apply: { verdict: 'passes' },
  });

  await api.patch('kubectl', web(), { spec: { replicas: 5 } }, { subresource: 'scale' });
  const object = await check(web({ replicas: 3 }), '--to', 'helm');
  expect(object.apply.blockers).toMatchObject([
    { path: '.spec.replicas', manager: 'kubectl', live: 5, wanted: 3 },
  ]);
  expect((await cure(object)).status).toBe('migrated');
  expect((await api.get(web())).metadata.managedFields).toMatchObject([
    { manager: 'helm', operation: 'Update' },
  ]);
});

test('a conflict with a live manager has a remedy only once --from names it', async () => {
  const { check, cure, web } = await checking();
  await api.apply('helm', web({ replicas: 1 }));
  await api.patch('autoscaler', web(), { spec: { replicas: 5 } }, { subresource: 'scale' });
  const advised = await check(web({ replicas: 1 }));
  expect([advised.remedy, advised.hint]).toEqual([
    undefined,
    expect.stringMatching(/--force-conflicts.*--from autoscaler/),
  ]);
  await cure(await check(web({ replicas: 1 }), '--from', 'autoscaler'));
  expect(managersOf(await api.get(web()))).toEqual(['helm']);
});

test('migrate and explain give the same verdict, and never say clean', async () => {
  const { namespace, check, migrate, run, source, web } = await checking();
  await api.apply(ARGO, web());
  const git = web({ strategy: { type: 'Recreate' } });
  const { apply } = await check(git);
  expect(await migrate(...source(git))).toMatchObject({ status: 'review', apply });
  expect((await run('explain', 'deploy/web', '-n', namespace, ...source(git))).json).toMatchObject({
    status: 'review',
    apply,
  });
});

test.each([
  ['image', 'refused', false],
  ['minReadySeconds', 'removed', true],
  ['replicas', 'reset', true],
])('explain has tried what deleting %s from Git does', async (path, deletion, removedByGit) => {
  const { namespace, run, web } = await checking();
  await api.apply(FLUX, web({ replicas: 3, minReadySeconds: 5 }));
  expect((await run('explain', 'deploy/web', path, '-n', namespace)).json.answer).toMatchObject({
    deletion,
    removedByGit,
  });
});

test('a dump is no manifest', async () => {
  const { namespace, source, web } = await checking();
  const [, file] = source(await api.apply(FLUX, web()));
  for (const args of [
    ['check', file],
    ['migrate', 'deploy', '--source', file, '--yes'],
  ]) {
    const { code, stderr } = await fieldmend([...args, '-n', namespace]);
    expect([code, stderr]).toEqual([2, expect.stringContaining('scan -f')]);
  }
});

test('many manifests with no namespace are read by one list, in the namespace of -n', async () => {
  const { namespace, run, source } = await checking();
  const maps = Array.from({ length: 25 }, (_, index) =>
    configMap(undefined, `map-${index}`, { a: '1', b: '1' }),
  );
  const live = maps.slice(1).map((map) => ({ ...map, metadata: { ...map.metadata, namespace } }));
  await Promise.all(live.map((map) => api.apply('helm', map)));
  await api.patch('k9s', live[0], { data: { a: '2' } });
  const { json } = await run(
    'check',
    source({ apiVersion: 'v1', kind: 'List', items: maps })[1],
    '-n',
    namespace,
  );
  expect(json.verdicts).toEqual({ passes: 23, new: 1, conflict: 1, refused: 0, stuck: 0 });
  expect(json.objects.map(({ name }) => name)).toEqual(['map-1']);
});
