// `check` never passes what it did not check, and plays each apply as its deployer would send it.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../support/files.js';
import {
  adopted,
  ARGO,
  configMap,
  crdOf,
  deployment,
  envOf,
  FLUX,
  KUBECTL,
  managersOf,
} from '../support/objects.js';
import { inRelease, releaseRecord } from '../support/releases.js';
import { sandbox } from '../support/sandbox.js';
import { api } from '../support/shared-server.js';

async function checking() {
  const { namespace, run } = await sandbox();
  const fileOf = (manifests) =>
    join(
      folderWith({ 'git.json': { apiVersion: 'v1', kind: 'List', items: [manifests].flat() } }),
      'git.json',
    );
  async function check(manifests, ...flags) {
    const { code, json, stderr } = await run('check', fileOf(manifests), '-n', namespace, '--all', ...flags);
    expect(json, stderr).toBeDefined();
    return { code, report: json, ...json.objects[0] };
  }
  const follow = ({ command }, ...more) => run(...command.split(' ').slice(1), ...more);
  return { namespace, run, check, follow, web: (spec?) => deployment(namespace, 'web', spec) };
}

const scale = (object, replicas) =>
  api.patch('kubectl', object, { spec: { replicas } }, { subresource: 'scale' });

describe('a manifest that was not checked', () => {
  test('makes the exit code 3, and the hint names the managers that the object has', async () => {
    const { check, web } = await checking();
    await api.create('some-script', web());
    expect(await check(web())).toMatchObject({
      code: 3,
      status: 'skipped',
      hint: expect.stringContaining('some-script'),
    });
    expect(await check(web(), '--to', KUBECTL)).toMatchObject({ code: 0, apply: { verdict: 'passes' } });
  });

  test('changes no exit code if it is left out on purpose, and is named', async () => {
    const { check, namespace } = await checking();
    const optedOut = configMap(namespace, 'a', {}, { labels: { 'fieldmend.io/ignore': 'true' } });
    await api.apply(FLUX, optedOut);
    const hook = configMap(namespace, 'hook', {}, { annotations: { 'helm.sh/hook': 'pre-install' } });
    const generated = configMap(namespace, undefined, {}, { generateName: 'once-' });
    const { code, report } = await check([optedOut, hook, generated]);
    expect(code).toBe(0);
    expect(report.warnings.join()).toMatch(/ConfigMap\/hook.*ConfigMap\/once-/);
  });
});

describe('an apply is unforced', () => {
  test('unless the user says otherwise, and then names what it scales down', async () => {
    const { check, web } = await checking();
    await api.apply('ci', web({ replicas: 2 }));
    await scale(web(), 5);
    expect(await check(web({ replicas: 2 }))).toMatchObject({
      code: 1,
      inferred: true,
      apply: { verdict: 'conflict' },
    });

    const config = join(folderWith({ 'config.yaml': 'managers: {forced: [ci]}' }), 'config.yaml');
    for (const flags of [['--force-conflicts'], ['--config', config]]) {
      expect(await check(web({ replicas: 2 }), ...flags)).toMatchObject({
        code: 0,
        apply: { verdict: 'passes', scalesDown: { from: 5, to: 2 } },
      });
    }
  });

  test('and one fix command, run as printed, clears all that was found', async () => {
    const { check, follow, namespace, web } = await checking();
    const git = [web({ replicas: 2 }), configMap(namespace, 'flags', { a: '1', b: '1' })];
    for (const manifest of git) await api.apply('Terraform', manifest);
    await scale(web(), 5);
    await api.patch('kubectl-edit', git[1], { data: { a: '2' } });

    const { next } = (await check(git)).report;
    expect(next).toHaveLength(1);
    expect((await follow(next[0], '--yes', '--wait=0')).code).toBe(0);
    expect((await check(git)).code).toBe(0);
    for (const manifest of git) await api.apply('Terraform', manifest, { force: false });
  });
});

describe('is refused', () => {
  const WIDGET = { apiVersion: 'verdicts.example.com/v1', kind: 'Widget' };
  test.each([
    ['a version that is no longer served', { apiVersion: 'extensions/v1beta1', kind: 'Ingress' }],
    ['a mistyped kind', { apiVersion: 'apps/v1', kind: 'Deploymnet' }],
    ['a type whose CRD is not there', WIDGET],
    ['an object too large for etcd', { ...configMap(), binaryData: { a: 'AAAA'.repeat(600_000) } }],
    ['an object too large to send', { ...configMap(), data: { a: 'a'.repeat(5_000_000) } }],
  ])('%s', async (_, manifest) => {
    const { check } = await checking();
    expect(await check({ ...manifest, metadata: { name: 'x' } })).toMatchObject({
      code: 1,
      apply: { verdict: 'refused' },
    });
  });

  test('no type that the input defines', async () => {
    const { check } = await checking();
    const { code, report } = await check([crdOf(WIDGET), { ...WIDGET, metadata: { name: 'x' } }]);
    expect([code, report.verdicts.new]).toEqual([0, 2]);
  });

  test('a manifest too large for the last-applied annotation, only where the deployer is client-side', async () => {
    const { check, namespace } = await checking();
    const [large, fresh] = ['a', 'b'].map((name) =>
      configMap(namespace, name, { text: 'a'.repeat(300_000) }),
    );
    await api.clientSideApply(KUBECTL, configMap(namespace, 'a', { text: 'a' }));
    await expect(api.clientSideApply(KUBECTL, fresh)).rejects.toMatchObject({ status: 422 });
    expect((await check([large, fresh])).report.verdicts.refused).toBe(2);
    expect((await check(fresh, '--to', FLUX)).apply.verdict).toBe('new');
  });

  test("an object that Helm will not adopt, for lack of its marks or for having another release's", async () => {
    const { check, namespace } = await checking();
    const refused = {
      code: 1,
      apply: { verdict: 'refused' },
      hint: expect.stringContaining('--take-ownership'),
    };
    const plain = configMap(namespace, 'plain', { a: '1' });
    await api.clientSideApply(KUBECTL, plain);
    expect(await check(plain, '--to', 'helm')).toMatchObject(refused);
    const labels = { 'app.kubernetes.io/managed-by': 'Helm' };
    expect(await check(configMap(namespace, 'plain', { a: '1' }, { labels }))).toMatchObject(refused);

    const theirs = configMap(namespace, 'theirs', { a: '1' });
    await api.apply('helm', inRelease(theirs, 'other'));
    expect(await check(inRelease(theirs, 'web'))).toMatchObject(refused);
    expect((await check(theirs)).code).toBe(0);
  });
});

test('a blank namespace is the default one', async () => {
  const { check, web } = await checking();
  await api.apply('helm', web({ replicas: 2 }));
  await scale(web(), 5);
  expect((await check(deployment('', 'web', { replicas: 2 }))).apply.verdict).toBe('conflict');
});

test('a Helm 3 release passes, and says that the switch to server-side would conflict', async () => {
  const { follow, namespace, run, web } = await checking();
  await api.create('helm', inRelease(web({ replicas: 2 }), 'web'));
  await api.create('Helm', releaseRecord(namespace, 'web', [web({ replicas: 2 })], { method: 'csa' }));
  await scale(web(), 5);

  const { code, json } = await run('check', '-n', namespace);
  expect([code, json.objects[0].apply]).toMatchObject([
    0,
    { verdict: 'passes', conflictsOnSwitch: ['.spec.replicas'] },
  ]);
  const switched = await follow(json.next[0]);
  expect([switched.code, switched.json.verdicts.conflict]).toEqual([1, 1]);
  expect((await follow(switched.json.next[0], '--yes')).code).toBe(0);
  expect((await follow(json.next[0])).code).toBe(0);
});

describe('Flux', () => {
  test('leaves out an unknown field, in an object that exists and in a new one', async () => {
    const { check, namespace, web } = await checking();
    await api.apply(FLUX, web());
    const odd = { replicaz: 1, container: { imagee: 'x' } };
    const { code, report } = await check([web(odd), deployment(namespace, 'new', odd)]);
    expect([code, report.verdicts]).toMatchObject([0, { passes: 1, new: 1 }]);
    for (const { warnings } of report.objects) expect(warnings.join()).toContain('.spec.replicaz');
  });

  test("takes over kubectl's fields by itself, so they are not stuck, and a dropped count scales down", async () => {
    const { check, web } = await checking();
    await adopted(api, web({ env: ['A'], replicas: 3 }), web({ env: ['A'], replicas: 3 }));
    expect(await check(web())).toMatchObject({
      code: 0,
      apply: { verdict: 'passes', scalesDown: { from: 3, to: 1 } },
    });
  });

  test('re-creates an object that is marked to be forced, if the manifest itself is valid', async () => {
    const { check, web } = await checking();
    await api.apply(FLUX, web());
    const moved = (spec?) => {
      const { metadata, ...rest } = deployment(web().metadata.namespace, 'other', spec);
      const annotations = { 'kustomize.toolkit.fluxcd.io/force': 'enabled' };
      return { ...rest, metadata: { ...metadata, name: 'web', annotations } };
    };
    expect(await check(moved())).toMatchObject({ code: 0, apply: { verdict: 'passes', recreates: true } });
    expect(await check(moved({ replicas: -1 }))).toMatchObject({ code: 1, apply: { verdict: 'refused' } });
  });
});

test("Argo CD's Replace=true on the live object counts, whatever the manifest says", async () => {
  const { check, namespace } = await checking();
  const annotations = { 'argocd.argoproj.io/sync-options': 'Replace=true' };
  await adopted(
    api,
    configMap(namespace, 'a', { a: '1', b: '1' }),
    configMap(namespace, 'a', { a: '1', b: '1' }, { annotations }),
    ARGO,
  );
  expect((await check(configMap(namespace, 'a', { a: '1' }))).apply.verdict).toBe('passes');
});

describe('an inferred deployer', () => {
  test('is written to only by the whole command that the hint gives', async () => {
    const { follow, namespace, run, web } = await checking();
    const reconcile = await adopted(api, web({ env: ['A', 'OLD'] }), web({ env: ['A'] }), 'ci');
    const before = await api.get(web());
    const [report] = (await run('migrate', 'deploy', '-n', namespace, '--yes')).json.objects;
    expect([report.status, report.inferred, await api.get(web())]).toEqual(['review', true, before]);

    await follow({ command: report.hint.split('run: ')[1] }, '--yes');
    expect(envOf(await reconcile())).toEqual(['A']);
  });

  test.each([['fix'], ['migrate', '--now']])(
    'that is client-side gets no write from %s either',
    async (...command) => {
      const { follow, namespace, run, web } = await checking();
      await api.clientSideApply(KUBECTL, deployment(namespace, 'fresh'));
      await api.clientSideApply(KUBECTL, web({ env: ['A'] }));
      await api.strategicPatch('kubectl-set', web(), web({ env: ['OLD'] }));
      const before = await api.get(web());
      const { json } = await run(...command, 'deploy', '-n', namespace, '--take-edits', '--wait=0', '--yes');
      expect([json.summary, await api.get(web())]).toMatchObject([
        { review: 1, clean: 1, migrated: 0 },
        before,
      ]);

      await follow({ command: json.objects.at(-1).hint.split('run: ')[1] }, '--wait=0', '--yes');
      expect(envOf(await api.get(web()))).toEqual(['A']);
    },
  );

  test('gets no invented Apply entry from --to kubectl-client-side-apply', async () => {
    const { namespace, run, web } = await checking();
    await api.create('kubectl-create', web({ env: ['A', 'OLD'] }));
    await api.clientSideSync(KUBECTL, web({ env: ['A'] }));
    const migrate = (...flags) =>
      run('migrate', 'deploy', '-n', namespace, '--to', KUBECTL, '--yes', ...flags);
    expect((await migrate()).json.objects).toMatchObject([{ status: 'skipped', reason: 'client-side' }]);

    await migrate('--now', '--wait=0');
    const live = await api.get(web());
    expect([envOf(live), managersOf(live)]).toEqual([['A'], [KUBECTL, 'kubectl-create']]);
    expect(live.metadata.managedFields.map(({ operation }) => operation)).not.toContain('Apply');
  });
});
