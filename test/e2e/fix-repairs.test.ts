// What `fix --yes` removes, when, and what it leaves.
import { describe, expect, test } from 'vitest';
import { folderWith } from '../support/files.js';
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
import { nextSecond } from '../support/processes.js';
import { inRelease, releaseRecord } from '../support/releases.js';
import { keptBy, sandbox } from '../support/sandbox.js';
import { api } from '../support/shared-server.js';

async function fixing() {
  const box = await sandbox('deploy/web');
  const { namespace, run } = box;
  async function fix(manifests, ...flags) {
    const items = [manifests].flat();
    const source =
      items.length > 0
        ? ['--source', folderWith({ 'git.json': { apiVersion: 'v1', kind: 'List', items } })]
        : [];
    const { code, json, stderr } = await run('fix', '-n', namespace, '--yes', ...source, ...flags);
    expect(json, stderr).toBeDefined();
    return { code, objects: json.objects, next: json.next, ...json.objects[0] };
  }
  async function installWithHelm3(manifests) {
    for (const manifest of manifests) await api.create('helm', inRelease(manifest, 'web'));
    await api.create('Helm', releaseRecord(namespace, 'web', manifests, { method: 'csa' }));
  }
  return { ...box, fix, installWithHelm3, web: (spec?) => deployment(namespace, 'web', spec) };
}

const editContainer = (as, object, container) =>
  api.strategicPatch(as, object, {
    spec: { template: { spec: { containers: [{ name: 'web', ...container }] } } },
  });
const service = (namespace, name, spec) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { namespace, name },
  spec: { selector: { app: 'web' }, ...spec },
});

describe('a field goes', () => {
  test('with the next apply if that has something to change, and otherwise at once', async () => {
    const { fix, namespace } = await fixing();
    const git = ['changes', 'same'].map((name) => configMap(namespace, name, { a: '1' }));
    for (const each of git) await adopted(api, { ...each, data: { a: '1', old: '1' } }, each, 'helm');
    const { objects, next } = await fix([{ ...git[0], data: { a: '2' } }, git[1]]);
    expect(objects.map(({ forecast }) => forecast.now ?? forecast.nextDeploy)).toEqual([
      'your next `helm upgrade`',
      true,
    ]);
    expect([(await api.get(git[0])).data.old, (await api.get(git[1])).data.old]).toEqual(['1', undefined]);
    expect(next.map(({ command }) => command).join()).toMatch(/verify.*undo.*--restore-values/);
  });

  test('at once under Terraform, even one that an earlier migration handed over', async () => {
    const { fix, migrate, web } = await fixing();
    await adopted(api, web({ env: ['A', 'OLD'] }), web({ env: ['A'] }), 'Terraform');
    expect(
      (await migrate('--to=Terraform')).forecast.changes.filter(({ bookkeeping }) => !bookkeeping),
    ).toEqual([]);
    await fix([], '--to=Terraform', '--wait=0');
    expect(envOf(await api.get(web()))).toEqual(['A']);
  });

  test('with a restart stamp, where the pods roll anyway', async () => {
    const { fix, web } = await fixing();
    const reconcile = await adopted(api, web({ env: ['OLD'] }), web(), ARGO);
    const annotations = { 'kubectl.kubernetes.io/restartedAt': '2026-01-05T10:00:00Z' };
    await api.patch('kubectl-rollout', web(), { spec: { template: { metadata: { annotations } } } });
    await fix(web(), '--take-edits');
    expect((await reconcile()).spec.template.metadata.annotations).toBeUndefined();
  });
});

describe('half of a change is never deleted', () => {
  test('under a client-side deployer, the object waits for a deploy', async () => {
    const { fix, installWithHelm3, web } = await fixing();
    await installWithHelm3([web()]);
    await editContainer('kubectl-set', web(), { image: 'hotfix', env: [{ name: 'NEEDED', value: '1' }] });
    expect((await fix([], '--take-edits', '--wait=0')).deferred).toBe('needs-deploy');
    expect(envOf(await api.get(web()))).toEqual(['NEEDED']);
  });

  test('but the way for that deploy is cleared, and the next run finishes', async () => {
    const { fix, web } = await fixing();
    await api.apply('Terraform', web());
    await editContainer('kubectl-set', web(), { image: 'hotfix', env: [{ name: 'NEEDED', value: '1' }] });
    expect(await fix(web(), '--take-edits', '--wait=0')).toMatchObject({ code: 0, status: 'migrated' });
    expect(envOf(await api.get(web()))).toEqual(['NEEDED']);
    await fix(web(), '--take-edits', '--wait=0');
    expect(envOf(await api.get(web())), 'before the deploy').toEqual(['NEEDED']);

    await nextSecond();
    await api.apply('Terraform', web(), { force: false });
    await fix(web(), '--take-edits', '--wait=0');
    expect(envOf(await api.get(web()))).toEqual([]);
  });

  test.each([
    ['kubectl apply', (object) => api.clientSideSync(KUBECTL, object)],
    ['kubectl rollout undo', (object) => api.strategicPatch('kubectl', object, { spec: object.spec })],
  ])('and --now leaves what %s wrote after Helm', async (_, write) => {
    const { installWithHelm3, migrate, web } = await fixing();
    await installWithHelm3([web()]);
    await nextSecond();
    await write(web({ env: ['DB_HOST'], container: { image: 'nginx:1.26' } }));
    await migrate('--now', '--wait=0');
    expect((await migrate('--now', '--wait=0', '--take-edits')).deferred).toBe('needs-deploy');
    expect(envOf(await api.get(web()))).toEqual(['DB_HOST']);
  });
});

test('--now leaves a variable that a script added with a server-side patch', async () => {
  const { migrate, web } = await fixing();
  await api.apply(ARGO, web());
  const { apiVersion, kind, metadata } = web();
  const containers = [{ name: 'web', env: [{ name: 'PATCHED', value: '1' }] }];
  await api.apply('kubectl', { apiVersion, kind, metadata, spec: { template: { spec: { containers } } } });
  await migrate('--now', '--wait=0');
  expect(envOf(await api.get(web()))).toEqual(['PATCHED']);
});

test('--safe-only keeps an account that Git may have blanked', async () => {
  const { migrate, web } = await fixing();
  const reconcile = await adopted(
    api,
    web({ pod: { serviceAccountName: 'shop' } }),
    web({ pod: { serviceAccountName: '' } }),
    ARGO,
  );
  await migrate('--safe-only');
  expect((await reconcile()).spec.template.spec.serviceAccountName).toBe('shop');
});

describe("a controller's field", () => {
  test('in the way makes fix repair the rest, say what to change, and exit 1', async () => {
    const { fix, web } = await fixing();
    await adopted(api, web({ env: ['OLD'], replicas: 2 }), web({ replicas: 2 }), 'helm');
    await api.patch('kube-controller-manager', web(), { spec: { replicas: 5 } }, { subresource: 'scale' });
    expect(await fix(web({ replicas: 2 }))).toMatchObject({
      code: 1,
      status: 'migrated',
      stillBlocked: true,
      hint: expect.stringContaining('Drop the field from the chart'),
    });
    expect(await fix(web({ replicas: 2 }))).toMatchObject({ code: 1, status: 'review' });
    expect(managersOf(await api.get(web()))).toEqual(['helm', 'kube-controller-manager']);
  });

  test('stays even where a restore owns it now', async () => {
    const { fix, namespace } = await fixing();
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    const git = {
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      metadata: { namespace, name: 'data' },
      spec,
    };
    const annotations = { 'volume.kubernetes.io/storage-provisioner': 'disk', 'example.com/old': '1' };
    await api.create('velero-server', { ...git, metadata: { ...git.metadata, annotations } });
    await api.apply(ARGO, git);
    await fix(git, '--from', 'velero-server');
    expect(Object.keys((await api.apply(ARGO, git)).metadata.annotations)).toEqual([
      'volume.kubernetes.io/storage-provisioner',
    ]);
  });
});

describe('a guard judges the cluster as it will be after the deploy', () => {
  const ports = [{ name: 'metrics', containerPort: 9090 }];
  const metrics = (namespace, name) =>
    service(namespace, name, { ports: [{ port: 9090, targetPort: 'metrics' }] });

  async function chartThatDropsMetrics(...beside) {
    const box = await fixing();
    const { namespace, web } = box;
    const stays = configMap(namespace, 'settings', { a: '1' });
    await box.installWithHelm3([web({ container: { ports } }), metrics(namespace, 'metrics'), stays]);
    await api.clientSideSync(KUBECTL, web({ container: { ports } }));
    await api.apply('kubectl-patch', web({ container: { ports } }));
    for (const name of beside) await api.create('kubectl-create', metrics(namespace, name));
    const { objects } = await box.fix([web({ minReadySeconds: 1 }), stays], '--to=helm', '--wait=0');
    return keptBy(objects.find(({ kind }) => kind === 'Deployment')).map(([, rule]) => rule);
  }

  test('so a Service that the upgrade deletes holds no port', async () => {
    expect(await chartThatDropsMetrics()).toEqual([]);
  });

  test('and one that stays does', async () => {
    expect(await chartThatDropsMetrics('by-hand')).toContain('referenced');
  });
});

describe('migrate', () => {
  test('--unblock leaves no value without an owner', async () => {
    const { installWithHelm3, namespace, run } = await fixing();
    const noted = (note) => configMap(namespace, 'web', { a: '1' }, { annotations: { note } });
    await installWithHelm3([noted('chart')]);
    await api.patch('kubectl-annotate', noted(''), { metadata: { annotations: { note: 'by hand' } } });
    await run('migrate', 'cm', '-n', namespace, '--unblock', '--to=helm', '--yes');
    const owners = (await api.get(noted(''))).metadata.managedFields.filter(({ fieldsV1 }) =>
      JSON.stringify(fieldsV1).includes('f:note'),
    );
    expect(owners.map(({ manager }) => manager)).toEqual(['helm']);
  });

  test('keeps nothing that plain Helm would have deleted', async () => {
    const { installWithHelm3, namespace, run, source } = await fixing();
    const git = service(namespace, 'web', { type: 'NodePort', ports: [{ name: 'a', port: 80 }] });
    const installed = service(namespace, 'web', {
      ...git.spec,
      externalTrafficPolicy: 'Local',
      ports: [...git.spec.ports, { name: 'b', port: 81 }],
    });
    await installWithHelm3([installed]);
    const { objects } = (await run('migrate', 'svc', '-n', namespace, '--to=helm', ...source(git), '--yes'))
      .json;
    expect(keptBy(objects[0])).toEqual([]);
    const { spec } = await api.apply('helm', inRelease(git, 'web'), { force: false });
    expect([spec.externalTrafficPolicy, spec.ports.length]).toEqual(['Cluster', 1]);
  });

  test('takes fieldmend-kept for no stale manager that wrote after the deployer', async () => {
    const { migrate, web } = await fixing();
    await adopted(api, web({ env: ['A', 'B'] }), web(), FLUX);
    await nextSecond();
    await migrate('--keep=env[A]');
    expect((await migrate('--now', '--wait=0', '--unprotect=kept')).deferred).toBeUndefined();
  });
});

test("scan suspects no orphan in a Service's addresses and node ports", async () => {
  const { namespace, run } = await fixing();
  const made = await api.create(
    'test-setup',
    service(namespace, 'web', { type: 'NodePort', ports: [{ port: 80 }] }),
  );
  await api.clientSideSync(KUBECTL, { ...service(namespace, 'web', {}), spec: made.spec });
  await api.apply(FLUX, service(namespace, 'web', { type: 'NodePort', ports: [{ port: 80 }] }));
  for (const manager of ['test-setup', KUBECTL]) await api.forget(manager, made);
  const [{ fields }] = (await run('scan', 'svc', '-n', namespace, '--all')).json.objects;
  expect(fields.map(({ path }) => path).join()).not.toMatch(/clusterIP|nodePort/);
});
