import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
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
import { writeKubeconfig } from '../support/kubeconfig.js';
import { crdOf } from '../support/objects.js';
import { tempDir } from '../support/processes.js';
import { runCommand } from '../support/in-process.js';
import { api as spokeApi, server as spoke } from '../support/shared-server.js';

const [FLUX, HELM, ARGO] = ['kustomize-controller', 'helm-controller', 'argocd-controller'];
const KUBECTL = 'kubectl-client-side-apply';

// The controllers' CRDs go on a server of this file's own. The shared one plays a cluster without them.
let server, api;

beforeAll(async () => {
  server = await startControlPlane({ context: 'hub' });
  api = connect(server);
  await Promise.all([KUSTOMIZATION, HELM_RELEASE, APPLICATION].map((type) => api.installCrd(crdOf(type))));
});

afterAll(async () => {
  api?.close();
  await server?.stop();
});

const configMap = (namespace, name, data, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace, name, ...metadata },
  data,
});

/** A ConfigMap whose keys `old` and `tuned` only a stale manager owns. Resolves to what Git has. */
async function stale(namespace, name, target, { by = KUBECTL, metadata = {}, client = api } = {}) {
  await client.create(by, configMap(namespace, name, { kept: '1', old: '1', tuned: '1' }, metadata));
  const git = configMap(namespace, name, { kept: '1' }, metadata);
  await client.apply(target, git);
  return git;
}

const create = (...manifests) => Promise.all(manifests.map((manifest) => api.create('test-setup', manifest)));
const keysAfterReconcile = async (target, git, client = api) =>
  Object.keys((await client.apply(target, git)).data);

/** Resolves to the JSON report, with `named`, its objects by name, and `output`, all that was printed. */
async function run(args, kubeconfig = server.kubeconfig) {
  const result = await runCommand([...args, '-o', 'json'], { kubeconfig });
  const output = result.stdout + result.stderr;
  expect(result.code, output).toBe(0);
  const named = Object.fromEntries(result.json.objects.map((object) => [object.name, object]));
  return { ...result.json, named, output };
}

describe('a report', () => {
  let namespace;

  beforeAll(async () => {
    namespace = await api.freshNamespace();
    const labels = { 'helm.toolkit.fluxcd.io/name': 'chart', 'helm.toolkit.fluxcd.io/namespace': namespace };
    const metadata = { labels, annotations: { 'meta.helm.sh/release-name': 'chart' } };
    const [twice, remote] = [await stale(namespace, 'twice', FLUX), await stale(namespace, 'remote', FLUX)];
    await stale(namespace, 'by-helm', HELM, { metadata });
    await create(
      kustomization(namespace, 'apps', [await stale(namespace, 'by-flux', FLUX), twice]),
      kustomization(namespace, 'paused', [await stale(namespace, 'waiting', FLUX), twice], { suspend: true }),
      kustomization(namespace, 'far', [remote], { kubeConfig: { secretRef: { name: 'far' } } }),
      kustomization(namespace, 'new', []),
      helmRelease(namespace, 'chart', []),
      application(namespace, 'shop', [await stale(namespace, 'by-argo', ARGO)]),
      application(namespace, 'away', [remote], { destination: { server: 'https://away.example.com' } }),
    );
  });

  test('names the app, when it will prune and how to hurry it, and skips what two apps list', async () => {
    const { named, warnings } = await run(['scan', 'cm', '-n', namespace]);
    expect(named['by-flux'].app).toEqual({
      kind: 'Kustomization',
      namespace,
      name: 'apps',
      prune: 'within 10m',
      reconcile: `flux reconcile kustomization apps -n ${namespace} --context hub`,
    });
    expect(named.waiting.app.prune).toContain('suspended');
    expect(named['by-helm'].app).toMatchObject({ kind: 'HelmRelease', prune: 'at its next upgrade' });
    expect(named['by-argo'].app).toMatchObject({ kind: 'Application', reconcile: 'argocd app sync shop' });
    expect(named.twice).toMatchObject({ status: 'skipped', reason: 'ambiguous' });
    expect(named.twice.hint).toContain(`${namespace}/apps and Kustomization ${namespace}/paused`);
    expect(named.remote.app).toBeUndefined();
    expect(named.remote.warnings ?? []).not.toContainEqual(expect.stringContaining('still lists'));
    expect(warnings).not.toContainEqual(expect.stringContaining('not checked'));
  });

  test('gives the time and the command on a terminal too', async () => {
    const args = ['migrate', 'cm/by-flux', '-n', namespace, '--dry-run'];
    const { stdout } = await runCommand(args, { kubeconfig: server.kubeconfig });
    expect(stdout).toContain('within 10m');
    expect(stdout).toContain(`flux reconcile kustomization apps -n ${namespace}`);
  });

  test.each([
    ['ks/NS/apps', ['by-flux', 'twice']],
    ['HelmReleases/NS/chart', ['by-helm']],
    ['application.argoproj.io/NS/shop', ['by-argo']],
  ])('is scoped by --app %s, with no -n', async (app, names) => {
    const { named, summary } = await run(['scan', 'cm', '--app', app.replace('NS', namespace)]);
    expect(Object.keys(named)).toEqual(names);
    expect(summary.scanned).toBe(names.length);
  });

  test.each([
    ['NS/apps', 'KIND/NAMESPACE/NAME'],
    ['ks/NS/typo', 'not found'],
    ['ks/NS/new', 'lists no objects'],
    ['app/NS/away', 'another cluster'],
  ])('is refused for --app %s', async (app, message) => {
    const args = ['scan', '--app', app.replace('NS', namespace)];
    const { code, stderr } = await runCommand(args, { kubeconfig: server.kubeconfig });
    expect(code).toBe(2);
    expect(stderr.replace(/[\s›]+/g, ' ')).toContain(message);
  });
});

test("opt-outs in the controllers' objects survive a migration and a reconcile", async () => {
  const namespace = await api.freshNamespace();
  const stories = [
    ['ignore', FLUX, ['kept', 'tuned']],
    ['unselected', FLUX, ['kept']],
    ['drift', HELM, ['kept', 'tuned']],
    ['pointer', ARGO, ['kept', 'tuned']],
    ['jq', ARGO, ['kept', 'tuned']],
    ['opaque', ARGO, ['kept', 'old', 'tuned']],
    ['manager', ARGO, ['kept', 'old', 'tuned'], 'helm'],
    ['migration', ARGO, ['kept', 'old', 'tuned']],
    ['plain', ARGO, ['kept']],
  ];
  const git = {};
  for (const [name, target, , by] of stories) git[name] = await stale(namespace, name, target, { by });

  const paths = ['/data/tuned'];
  const ignoreDifferences = [
    { kind: 'ConfigMap', name: 'pointer', jsonPointers: paths },
    { kind: 'ConfigMap', name: 'jq', jqPathExpressions: ['.data["tuned"]'] },
    { kind: 'ConfigMap', name: 'opaque', jqPathExpressions: ['..|.tuned?'] },
  ];
  const syncOptions = ['ServerSideApply=true', 'ClientSideApplyMigration=false'];
  await create(
    kustomization(namespace, 'apps', [git.ignore, git.unselected], {
      ignore: [{ paths, target: { name: 'ign.*' } }],
    }),
    helmRelease(namespace, 'chart', [git.drift], {
      driftDetection: { mode: 'enabled', ignore: [{ paths }] },
    }),
    application(namespace, 'shop', [git.pointer, git.jq, git.opaque, git.manager, git.plain], {
      ignoreDifferences,
    }),
    application(namespace, 'wanted', [git.migration], { syncPolicy: { syncOptions } }),
    configMap(namespace, 'argocd-cm', {
      'resource.customizations.ignoreDifferences.all': 'managedFieldsManagers: [helm]',
    }),
  );

  const { named } = await run(['migrate', 'cm', '-n', namespace, '--yes']);
  for (const [name, target, keys] of stories)
    expect(await keysAfterReconcile(target, git[name]), name).toEqual(keys);
  expect(named.opaque).toMatchObject({ status: 'skipped', reason: 'opted-out' });
});

test('a client-side deployer is skipped, with the setting to change', async () => {
  const namespace = await api.freshNamespace();
  const lastSync = { operationState: { operation: { sync: {} } } };
  const replaces = { syncPolicy: { syncOptions: ['ServerSideApply=true', 'Replace=true'] } };
  await create(
    application(namespace, 'off', [await stale(namespace, 'off', ARGO)], { syncPolicy: {} }, lastSync),
    application(namespace, 'replace', [await stale(namespace, 'replace', ARGO)], replaces),
    helmRelease(namespace, 'chart', [await stale(namespace, 'chart', HELM)], {
      upgrade: { serverSideApply: 'disabled' },
    }),
  );
  for (const manager of [ARGO, HELM, 'helm']) {
    const manifest = configMap(namespace, manager, { old: '1' });
    await api.create(KUBECTL, manifest);
    await api.patch(manager, manifest, { data: { kept: '1' } });
  }

  const { named } = await run(['migrate', 'cm', '-n', namespace, '--yes']);
  for (const [name, setting] of Object.entries({
    off: `Add ServerSideApply=true to spec.syncPolicy.syncOptions of Application ${namespace}/off`,
    replace: 'Remove Replace=true',
    chart: 'spec.upgrade.serverSideApply: enabled',
    [ARGO]: 'ServerSideApply=true',
    [HELM]: 'spec.upgrade.serverSideApply: enabled',
    helm: '--server-side=true',
  })) {
    const hint = expect.stringContaining(setting);
    expect(named[name], name).toMatchObject({ status: 'skipped', reason: 'client-side', hint });
  }
});

test.each([
  [FLUX, ARGO, 'Kustomization', 'Application'],
  [ARGO, FLUX, 'Application', 'Kustomization'],
])(
  'objects move from %s to %s, with a warning while the old app lists them',
  async (from, to, oldKind, newKind) => {
    const namespace = await api.freshNamespace();
    const [listed, released] = ['listed', 'released'].map((name) =>
      configMap(namespace, name, { kept: '1' }),
    );
    for (const git of [listed, released]) {
      await api.apply(from, { ...git, data: { kept: '1', old: '1' } });
      await api.apply(to, git);
    }
    const appOf = { [FLUX]: kustomization, [ARGO]: application };
    await create(appOf[from](namespace, 'old', [listed]), appOf[to](namespace, 'new', [listed, released]));

    const { named } = await run(['migrate', 'cm', '-n', namespace, '--from', from, '--to', to, '--yes']);
    expect(named.listed).toMatchObject({ status: 'migrated', app: { kind: newKind, name: 'new' } });
    expect(named.listed.warnings).toEqual([
      expect.stringContaining(`${oldKind} ${namespace}/old still lists`),
    ]);
    expect(named.released.warnings ?? []).toEqual([]);
    const { data, metadata } = await api.apply(to, listed);
    expect(data).toEqual({ kept: '1' });
    expect(metadata.managedFields.map(({ manager }) => manager)).toEqual([to]);
  },
);

describe('a user confined to a namespace', () => {
  async function confined(user, resources) {
    const namespace = await api.freshNamespace();
    const git = await stale(namespace, 'web', FLUX);
    const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { namespace, name: user } };
    await create(
      kustomization(namespace, 'apps', [git], { ignore: [{ paths: ['/data/tuned'] }] }),
      { ...rbac, kind: 'Role', rules: [{ apiGroups: ['*'], resources, verbs: ['get', 'list', 'patch'] }] },
      {
        ...rbac,
        kind: 'RoleBinding',
        roleRef: { kind: 'Role', name: user },
        subjects: [{ kind: 'User', name: user }],
      },
    );
    const kubeconfig = writeKubeconfig({ ...server, token: server.users[user] });
    return { git, ...(await run(['migrate', 'cm', '-n', namespace, '--yes'], kubeconfig)) };
  }

  test("gets that namespace's apps", async () => {
    const workloads = ['deployments', 'statefulsets', 'daemonsets', 'cronjobs', 'jobs', 'pods'];
    const { git, named, output } = await confined('alice', ['configmaps', 'kustomizations', ...workloads]);
    expect(named.web.app.name).toBe('apps');
    expect(output).not.toContain('not checked');
    expect(await keysAfterReconcile(FLUX, git)).toEqual(['kept', 'tuned']);
  });

  test('who may read no apps can migrate, and hears once that opt-outs were not checked', async () => {
    const { named, warnings } = await confined('bob', ['configmaps']);
    expect(named.web.status).toBe('migrated');
    expect(warnings.filter((warning) => warning.includes('not checked'))).toEqual([
      expect.stringMatching(/Flux Kustomizations .* forbidden/),
    ]);
  });
});

describe('with Argo CD in another cluster', () => {
  const CREDENTIAL = 'a-bearer-token-of-the-hub';
  let namespace, git;

  /** One kubeconfig for both clusters, whose current context is the spoke. */
  function bothClusters(context) {
    const [config, hub] = [writeKubeconfig(spoke, { context }), server.kubeconfig].map((path) =>
      JSON.parse(readFileSync(path, 'utf8')),
    );
    for (const key of ['contexts', 'clusters', 'users']) config[key].push(...hub[key]);
    const path = join(tempDir('kubeconfig'), 'config');
    writeFileSync(path, JSON.stringify(config));
    return path;
  }

  const register = (argocd, name, url) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace: argocd, name, labels: { 'argocd.argoproj.io/secret-type': 'cluster' } },
    stringData: { name, server: url, config: JSON.stringify({ bearerToken: CREDENTIAL }) },
  });
  const scan = (kubeconfig, ...flags) => run(['scan', 'cm', '-n', namespace, ...flags], kubeconfig);

  beforeAll(async () => {
    namespace = await spokeApi.freshNamespace();
    git = await stale(namespace, 'web', ARGO, { client: spokeApi });
  });

  test('and no --controller-context, a warning suggests it where Argo CD has marked an object that is to change', async () => {
    expect((await scan(spoke.kubeconfig)).warnings).toEqual([]);
    const annotations = { 'argocd.argoproj.io/tracking-id': `web:/ConfigMap:${namespace}/web` };
    await spokeApi.apply(ARGO, { ...git, metadata: { ...git.metadata, annotations } });
    const { named, warnings } = await scan(spoke.kubeconfig);
    expect(named.web.status).toBe('fixable');
    expect(warnings).toContainEqual(expect.stringMatching(/not checked.*--controller-context/));
    await spokeApi.apply(ARGO, git);
  });

  test("at a URL that the hub does not know, a warning says so, and the context's name mends it", async () => {
    const argocd = await api.freshNamespace('argocd');
    const url = 'https://prod.example.com';
    await create(
      register(argocd, 'prod', url),
      application(argocd, 'far', [git], { destination: { server: url } }),
    );

    const unmatched = await scan(bothClusters('tunnel'), '--controller-context', 'hub');
    expect(unmatched.named.web.app).toBeUndefined();
    expect(unmatched.warnings).toContainEqual(
      expect.stringMatching(/not checked.*prod\.example\.com.*another URL/),
    );
    expect((await scan(bothClusters('prod'), '--controller-context', 'hub')).named.web.app.name).toBe('far');
  });

  test('only Applications that deploy here count, by URL or by name, and their opt-outs hold', async () => {
    const argocd = await api.freshNamespace('argocd');
    const named = await stale(namespace, 'named', ARGO, { client: spokeApi });
    const ignoreDifferences = [{ kind: 'ConfigMap', jsonPointers: ['/data/tuned'] }];
    await create(
      register(argocd, 'spoke', spoke.url),
      application(argocd, 'by-url', [git], { destination: { server: `${spoke.url}/` }, ignoreDifferences }),
      application(argocd, 'by-name', [named], { destination: { name: 'spoke' } }),
      application(argocd, 'on-the-hub', [git, named]),
    );

    const args = ['migrate', 'cm', '-n', namespace, '--controller-context', 'hub', '--yes'];
    const report = await run(args, bothClusters('tunnel'));
    expect(report.objects.map(({ app }) => app.name)).toEqual(['by-name', 'by-url']);
    expect(await keysAfterReconcile(ARGO, git, spokeApi)).toEqual(['kept', 'tuned']);
    expect(report.output).not.toMatch(new RegExp(`not checked|${CREDENTIAL}`));
  });
});
