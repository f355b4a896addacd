// What `diff` and `inventory` say of whole objects. The apps are played, by their status and their applies.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  application,
  APPLICATION,
  HELM_RELEASE,
  helmRelease,
  kustomization,
  KUSTOMIZATION,
} from '../deployers/manifests.js';
import { connect } from '../support/api.js';
import { startControlPlane } from '../support/control-plane.js';
import { folderWith } from '../support/files.js';
import { runCommand } from '../support/in-process.js';
import { ARGO, claim, configMap, crdOf, deployment, FLUX, service } from '../support/objects.js';
import { nextSecond } from '../support/processes.js';
import { inRelease, releaseRecord } from '../support/releases.js';

const RBAC = 'rbac.authorization.k8s.io';

let server, api;

beforeAll(async () => {
  server = await startControlPlane();
  api = connect(server);
  await Promise.all([KUSTOMIZATION, HELM_RELEASE, APPLICATION].map((type) => api.installCrd(crdOf(type))));
});

afterAll(async () => {
  api?.close();
  await server?.stop();
});

const print = (...args) => runCommand(args, { kubeconfig: server.kubeconfig });

async function run(...args) {
  const { code, json, stderr } = await print(...args, '-o', 'json');
  expect(json, stderr).toBeDefined();
  const findings = json.objects.flatMap(({ name, differences = [] }) =>
    differences
      .filter(({ path }) => path === '.')
      .map(({ kind, attention }) => `${name} ${kind}${attention ? '' : ', accepted'}`),
  );
  return {
    ...json,
    code,
    findings,
    named: Object.fromEntries(json.objects.map((each) => [each.name, each])),
  };
}

const withMetadata = (manifest, map, more) => ({
  ...manifest,
  metadata: { ...manifest.metadata, [map]: { ...manifest.metadata[map], ...more } },
});
const inFlux = (manifest, name, group = 'kustomize') =>
  withMetadata(manifest, 'labels', {
    [`${group}.toolkit.fluxcd.io/name`]: name,
    [`${group}.toolkit.fluxcd.io/namespace`]: manifest.metadata.namespace,
  });
const inArgo = (manifest, app) => {
  const { namespace, name } = manifest.metadata;
  return withMetadata(manifest, 'annotations', {
    'argocd.argoproj.io/tracking-id': `${app}:/${manifest.kind}:${namespace}/${name}`,
  });
};
const map = (namespace, name) => configMap(namespace, name, { a: '1' });
const byHand = (manifest) => api.create('kubectl-create', manifest);

/** A release that has `listed`, and has once had `dropped`. */
async function release(namespace, name, listed, dropped = [], options = {}) {
  for (const each of [...listed, ...dropped])
    await api.apply('helm', inRelease(each, name, namespace), { force: true });
  await api.create('Helm', releaseRecord(namespace, name, listed, options));
}

describe.concurrent('an object is left behind only on proof', () => {
  test.each([
    ['is settled', {}, ['old extra']],
    ['has failed', { conditions: [{ type: 'Ready', status: 'False' }] }, []],
    ['is applying', { conditions: [{ type: 'Reconciling', status: 'True' }] }, []],
    ['has not got its revision through', { lastAppliedRevision: 'a', lastAttemptedRevision: 'b' }, []],
    ['has never applied', { inventory: undefined }, []],
  ])('its Kustomization %s', async (_, status, findings) => {
    const namespace = await api.freshNamespace();
    const app = kustomization(namespace, 'shop', []);
    await api.create('test', { ...app, status: { ...app.status, ...status } });
    await api.apply(FLUX, inFlux(map(namespace, 'old'), 'shop'));
    expect((await run('diff', '-n', namespace)).findings).toEqual(findings);
  });

  test.each([
    ['Succeeded', ['old extra']],
    ['Running', []],
    ['Failed', []],
  ])('the last sync of its Application is %s', async (phase, findings) => {
    const namespace = await api.freshNamespace();
    await api.create('test', application(namespace, namespace, [], {}, { operationState: { phase } }));
    await api.apply(ARGO, inArgo(map(namespace, 'old'), namespace));
    expect((await run('diff', '-n', namespace)).findings).toEqual(findings);
  });

  test.each([
    ['deployed', ['old extra']],
    ['uninstalled', ['old extra']],
    ['failed', []],
    ['pending-upgrade', []],
  ])('its release is %s', async (status, findings) => {
    const namespace = await api.freshNamespace();
    await release(namespace, 'web', [], [map(namespace, 'old')], { status });
    expect((await run('diff', '-n', namespace)).findings).toEqual(findings);
  });

  test('an app that is gone makes it probable, and gives no command', async () => {
    const namespace = await api.freshNamespace();
    await api.create('test', kustomization(namespace, 'other', []));
    await api.apply(FLUX, inFlux(map(namespace, 'old'), 'gone'));
    const { code, findings, named } = await run('diff', '-n', namespace);
    expect([code, findings, named.old.probably, named.old.command]).toEqual([
      1,
      ['old extra'],
      true,
      undefined,
    ]);
  });

  test('an app that deploys elsewhere makes it unknown, which is said once', async () => {
    const namespace = await api.freshNamespace();
    await api.create(
      'test',
      kustomization(namespace, 'shop', [], { kubeConfig: { secretRef: { name: 'a' } } }),
    );
    for (const name of ['a', 'b']) await api.apply(FLUX, inFlux(map(namespace, name), 'shop'));
    const { code, findings, warnings, summary } = await run('diff', '-n', namespace);
    expect([code, findings, summary.clean]).toEqual([0, [], 2]);
    expect(warnings).toEqual([expect.stringContaining('is unknown')]);
  });

  test('copied marks, hooks, a restore and a later kubectl apply are no proof', async () => {
    const namespace = await api.freshNamespace();
    const hook = withMetadata(map(namespace, 'hook'), 'annotations', { 'helm.sh/hook': 'pre-install' });
    await release(namespace, 'web', [], [hook, map(namespace, 'reapplied'), map(namespace, 'original')]);
    await api.create('test', kustomization(namespace, 'shop', []));
    await api.create('replicator', inFlux(inRelease(map(namespace, 'copy'), 'web'), 'shop'));
    await api.clientSideSync('kubectl-client-side-apply', map(namespace, 'reapplied'));
    const { managedFields } = (await api.get(map(namespace, 'original'))).metadata;
    await api.delete(map(namespace, 'original'));
    await nextSecond();
    const restored = withMetadata(inRelease(map(namespace, 'restored'), 'web'), 'labels', {
      'velero.io/restore-name': 'a',
    });
    await api.create('velero-server', restored);
    await api.patch('velero-server', restored, { metadata: { managedFields } });

    expect(
      (await run('diff', '-n', namespace, '--all')).objects.filter(({ leftBehind }) => leftBehind),
    ).toEqual([]);
    const { named } = await run('inventory', 'cm', '-n', namespace, '--all');
    expect(
      Object.values(named)
        .map(({ name, standing }) => `${name} ${standing}`)
        .sort(),
    ).toEqual(['copy unmanaged', 'hook deployed', 'reapplied deployed', 'restored deployed']);
  });

  test('a HelmRelease and its record are one, and the record says what it has dropped', async () => {
    const namespace = await api.freshNamespace();
    const [kept, old] = [map(namespace, 'kept'), map(namespace, 'old')];
    for (const each of [kept, old])
      await api.apply('helm-controller', inFlux(inRelease(each, 'web'), 'web', 'helm'));
    await api.create('helm-controller', releaseRecord(namespace, 'web', [kept]));
    await api.create('test', helmRelease(namespace, 'web', []));
    const { findings, named } = await run('diff', '--app', `helmrelease/${namespace}/web`, '--all');
    expect([findings, named.kept.listedBy]).toEqual([['old extra'], [`helmrelease/${namespace}/web`]]);
  });
});

describe.concurrent('the way out', () => {
  test('is no delete command for what holds data, is in use, or owns a claim', async () => {
    const namespace = await api.freshNamespace();
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name: 'secret' } };
    const role = { apiVersion: `${RBAC}/v1`, kind: 'Role', metadata: { namespace, name: 'role' } };
    const maps = ['free', 'mounted', 'owner'].map((name) => map(namespace, name));
    await release(
      namespace,
      'web',
      [],
      [...maps, secret, role, claim(namespace, 'claim'), service(namespace, 'routed')],
    );

    const user = deployment(namespace, 'user');
    user.spec.template.spec.containers[0].envFrom = [{ configMapRef: { name: 'mounted', optional: true } }];
    await byHand(user);
    const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => ({
      ownerReferences: [{ apiVersion, kind, name, uid }],
    });
    const between = await byHand(configMap(namespace, 'between', {}, ownedBy(await api.get(maps[2]))));
    await byHand(claim(namespace, 'owned', undefined, ownedBy(between)));
    await byHand({
      ...role,
      kind: 'RoleBinding',
      metadata: { namespace, name: 'binding' },
      roleRef: { apiGroup: RBAC, kind: 'Role', name: 'role' },
    });
    await byHand({
      apiVersion: 'networking.k8s.io/v1',
      kind: 'Ingress',
      metadata: { namespace, name: 'door' },
      spec: { defaultBackend: { service: { name: 'routed', port: { number: 80 } } } },
    });

    const { objects, findings, named } = await run('diff', '-n', namespace);
    expect(findings).toHaveLength(7);
    expect(objects.flatMap(({ command }) => command ?? [])).toEqual([
      `kubectl delete configmap/free -n ${namespace}`,
    ]);
    expect(named.mounted.usedBy).toEqual(['Deployment/user']);
  });

  test.each([
    ['it is all that it has', (app) => app, /kubectl patch application/],
    [
      'an ApplicationSet made it',
      (app) => ({
        ...app,
        metadata: {
          ...app.metadata,
          ownerReferences: [
            { apiVersion: APPLICATION.apiVersion, kind: 'ApplicationSet', name: 'all', uid: '1' },
          ],
        },
      }),
      /ApplicationSet all .* in Git/,
    ],
  ])('of an Application, where %s', async (_, shaped, said) => {
    const namespace = await api.freshNamespace();
    const shared = map(namespace, 'shared');
    await api.create(
      'test',
      shaped(application(namespace, namespace, [shared], { syncPolicy: { automated: { prune: true } } })),
    );
    await api.apply(ARGO, inArgo(shared, namespace));
    await nextSecond();
    await api.create('test', kustomization(namespace, 'shop', [shared]));
    await api.apply(FLUX, inFlux(shared, 'shop'), { force: true });
    const { findings, named } = await run('diff', 'cm', '-n', namespace);
    expect(findings).toEqual(['shared contested']);
    expect(named.shared.command ?? named.shared.hint).toMatch(said);
  });

  test.each([
    ['Helm has deployed it since', 'helm', false],
    ['Terraform drives the release', 'terraform-provider-helm_v2.17.0', true],
  ])("never deletes a release's records where %s", async (_, manager, isArgoLast) => {
    const namespace = await api.freshNamespace();
    const shared = map(namespace, 'shared');
    await api.create('test', application(namespace, namespace, [shared]));
    await api.create('Helm', releaseRecord(namespace, 'web', [shared]));
    const writes = [
      () => api.apply(ARGO, inArgo(shared, namespace)),
      () => api.apply(manager, inRelease(shared, 'web')),
    ];
    for (const write of isArgoLast ? writes.toReversed() : writes) await write().then(nextSecond);
    const report = await run('diff', 'cm', '-n', namespace);
    expect(report.findings).toEqual(['shared contested']);
    expect(JSON.stringify(report)).not.toContain('delete secret');
  });

  test('is told once for a pair of releases, also where the old one is in another namespace', async () => {
    const [namespace, elsewhere] = [await api.freshNamespace(), await api.freshNamespace()];
    const shared = ['a', 'b', 'c'].map((name) => map(namespace, name));
    await release(elsewhere, 'old', shared);
    await release(namespace, 'new', shared);
    const { stdout } = await print('diff', '-n', namespace);
    expect(stdout.match(/kubectl .*/g)).toEqual([
      `kubectl delete secret -n ${elsewhere} -l owner=helm,name=old`,
    ]);
  });
});

test('a keep rule for "." accepts each finding, and a keep mark one that is left behind', async () => {
  const namespace = await api.freshNamespace();
  const [shared, gone] = [map(namespace, 'shared'), map(namespace, 'gone')];
  const marked = withMetadata(map(namespace, 'marked'), 'annotations', { 'helm.sh/resource-policy': 'keep' });
  await release(namespace, 'one', [shared, gone], [map(namespace, 'old'), marked]);
  await release(namespace, 'two', [shared]);
  await api.delete(gone);
  const findings = ['gone missing', 'marked extra', 'old extra', 'shared contested'];
  expect((await run('diff', '-n', namespace)).findings).toEqual(findings.with(1, 'marked extra, accepted'));

  const config = [
    '--config',
    `${folderWith({ 'config.json': { keep: [{ kind: 'ConfigMap', path: '.' }] } })}/config.json`,
  ];
  for (const flags of [config, ['--keep', '.']]) {
    const report = await run('diff', '-n', namespace, ...flags);
    expect([report.code, report.findings, report.warnings]).toEqual([
      0,
      findings.map((each) => `${each}, accepted`),
      [],
    ]);
  }
  expect(
    (await run('inventory', '-n', namespace, '--fail-on', 'contested,left-behind', ...config)).code,
  ).toBe(0);
});

test('what an app lists and is not live is missing, but a Job may have expired', async () => {
  const namespace = await api.freshNamespace();
  const job = { apiVersion: 'batch/v1', kind: 'Job', metadata: { namespace, name: 'job' } };
  await api.create('test', kustomization(namespace, 'shop', [job, service(namespace, 'web')]));
  for (const scope of [
    ['-n', namespace],
    ['--app', `kustomization/${namespace}/shop`],
  ])
    expect((await run('diff', ...scope)).findings).toEqual(['job missing, accepted', 'web missing']);
});

test("--complete finds the other objects of the manifests' deployer, and of no other", async () => {
  const namespace = await api.freshNamespace();
  const [web, old] = [map(namespace, 'web'), map(namespace, 'old')];
  for (const each of [web, old]) await api.clientSideApply('kubectl-client-side-apply', each);
  await api.apply('pipeline', map(namespace, 'others'));
  await byHand(map(namespace, 'by-hand'));
  const words = ['diff', '-n', namespace, '--source', folderWith({ 'web.json': web })];
  expect(await run(...words)).toMatchObject({
    code: 0,
    warnings: [expect.stringMatching(/1 more object.*--complete/)],
  });
  expect(await run(...words, '--complete')).toMatchObject({ code: 1, findings: ['old extra'] });
  expect((await print('diff', '-n', namespace, '--complete')).stderr).toContain('Add --source');
});

test("Terraform's typed resources are its own, and are compared by ownership", async () => {
  const namespace = await api.freshNamespace();
  const typed = await api.create('HashiCorp', map(namespace, 'typed'));
  await api.patch('kubectl-edit', typed, { data: { b: '2' } });
  const { named } = await run('diff', '-n', namespace);
  expect(named.typed).toMatchObject({ basis: 'ownership', differences: [{ path: '.data.b', by: 'person' }] });
  expect((await run('inventory', '-n', namespace)).deployers).toMatchObject([
    { id: 'HashiCorp', objects: 1 },
  ]);
});

describe('inventory', () => {
  let namespace;

  beforeAll(async () => {
    namespace = await api.freshNamespace();
    await release(namespace, 'web', [map(namespace, 'settings')], [map(namespace, 'old')]);
    await byHand(map(namespace, 'a-note'));
    const roleRef = { apiGroup: RBAC, kind: 'ClusterRole', name: 'cluster-admin' };
    await byHand({
      apiVersion: `${RBAC}/v1`,
      kind: 'RoleBinding',
      metadata: { namespace, name: 'backdoor' },
      roleRef,
    });
    const made = await api.create('kube-controller-manager', map(namespace, 'made'));
    await api.patch('kubectl-label', made, { metadata: { labels: { a: 'b' } } });
  });

  test('counts by deployer, and names the rest with the gravest first', async () => {
    const { code, deployers, standings, objects } = await run('inventory', '-n', namespace);
    expect(code).toBe(0);
    expect(deployers).toMatchObject([{ id: `release/${namespace}/web`, objects: 1, leftBehind: 1 }]);
    expect(standings).toEqual({ deployed: 1, contested: 0, 'left-behind': 1, unmanaged: 2 });
    expect(objects.map(({ name, creator }) => `${name} by ${creator}`)).toEqual([
      'backdoor by kubectl-create',
      'a-note by kubectl-create',
      'old by helm',
    ]);
  });

  test.each([
    ['unmanaged', 1],
    ['left-behind', 1],
    ['contested', 0],
  ])('--fail-on %s exits %i', async (standing, code) => {
    expect((await print('inventory', '-n', namespace, '--fail-on', standing)).code).toBe(code);
  });

  test.each(['table', 'wide', 'name', 'json', 'yaml', 'csv', 'markdown', 'html'])(
    'has the format %s',
    async (format) => {
      const { code, stdout } = await print('inventory', '-n', namespace, '-o', format);
      expect([code, stdout]).toEqual([0, expect.stringContaining('backdoor')]);
      if (format !== 'name') expect(stdout).toContain(`release/${namespace}/web`);
    },
  );

  test('needs only the right to list, and exits 3 where it may not read a record', async () => {
    async function userWith(name, resources) {
      const metadata = { name };
      await byHand({
        apiVersion: `${RBAC}/v1`,
        kind: 'ClusterRole',
        metadata,
        rules: [{ apiGroups: ['*'], resources, verbs: ['list'] }],
      });
      const binding = {
        roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name },
        subjects: [{ kind: 'User', name }],
      };
      await byHand({ apiVersion: `${RBAC}/v1`, kind: 'ClusterRoleBinding', metadata, ...binding });
      await nextSecond();
      return ['--as', name];
    }
    const lister = await run('inventory', '-n', namespace, ...(await userWith('lister', ['*'])));
    expect([lister.code, lister.warnings, lister.standings['left-behind']]).toEqual([0, [], 1]);

    const workloads = [
      'deployments',
      'statefulsets',
      'daemonsets',
      'replicasets',
      'cronjobs',
      'jobs',
      'pods',
    ];
    const blind = await userWith('blind', [
      'configmaps',
      'kustomizations',
      'helmreleases',
      'applications',
      ...workloads,
    ]);
    const { code, errors, standings } = await run('inventory', 'cm', '-n', namespace, ...blind);
    expect([code, standings['left-behind']]).toEqual([3, 0]);
    expect(errors).toEqual([
      expect.objectContaining({ message: expect.stringContaining("Helm's releases") }),
    ]);
  });
});
