import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { discover } from '../../src/kube/discovery/discovery.js';
import { configMap, failureOf, open, read } from '../kube/fixtures.js';
import { connect } from '../support/api.js';
import { startControlPlane } from '../support/control-plane.js';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { crdOf } from '../support/objects.js';
import { waitFor } from '../support/processes.js';
import { startProxy } from '../support/proxy.js';
import { runCli } from '../support/run-cli.js';
import { serveWebhook } from '../support/webhook.js';

const RBAC = 'rbac.authorization.k8s.io';
let server, api, namespace;

// These faults reach across a cluster, so the file has its own. It compacts often, for `continue` to expire.
beforeAll(async () => {
  server = await startControlPlane({ args: ['--etcd-compaction-interval=1s', '--watch-cache=false'] });
  api = connect(server);
  namespace = await api.freshNamespace();
  await api.create('test-setup', configMap(namespace, 'mine'));
});

afterAll(async () => {
  api?.close();
  await server?.stop();
});

async function proxied(hook) {
  const proxy = await startProxy(server, hook);
  onTestFinished(() => proxy.stop());
  return open(proxy.kubeconfig);
}

/** Servers before 1.26 ignore the request for aggregated discovery. */
const withLegacyDiscovery = () =>
  proxied(({ path, headers }) => {
    if (/^\/apis?$/.test(path)) headers.accept = 'application/json';
  });

it('finds the same types through legacy discovery', async () => {
  const aggregated = await discover(await open(server.kubeconfig));
  const legacy = await discover(await withLegacyDiscovery());
  expect(legacy.types.map(({ kind }) => kind)).toContain('Deployment');
  expect(legacy.gaps).toEqual([]);
  expect(new Set(legacy.types)).toEqual(new Set(aggregated.types));
});

describe('a user confined to one namespace', () => {
  let cluster;

  beforeAll(async () => {
    const metadata = { name: 'reader', namespace };
    const rules = [{ apiGroups: [''], resources: ['configmaps'], verbs: ['list'] }];
    await api.create('test-setup', { apiVersion: `${RBAC}/v1`, kind: 'Role', metadata, rules });
    await api.create('test-setup', {
      apiVersion: `${RBAC}/v1`,
      kind: 'RoleBinding',
      metadata,
      roleRef: { apiGroup: RBAC, kind: 'Role', name: 'reader' },
      subjects: [{ kind: 'User', name: 'alice' }],
    });
    const alice = connect({ ...server, token: server.users.alice });
    await waitFor('the role', () =>
      alice.request('GET', `/api/v1/namespaces/${namespace}/configmaps`).catch(() => false),
    );
    alice.close();
    cluster = () => open(writeKubeconfig(server, { namespace, user: { token: server.users.alice } }));
  });

  it('reads what is allowed there', async () => {
    expect(await read(await cluster(), { args: ['cm'] })).toMatchObject({
      names: ['ConfigMap/mine'],
      gaps: [],
    });
  });

  it('is told of each forbidden type', async () => {
    const { names, gaps } = await read(await cluster(), {});
    expect(names).toEqual(['ConfigMap/mine']);
    expect(gaps).toContainEqual({
      resource: 'secrets',
      message: expect.stringContaining('"alice" cannot list'),
    });
    expect(gaps).toContainEqual({
      resource: 'deployments.apps',
      message: expect.stringContaining('forbidden'),
    });
  });

  it('gets that namespace, and a gap, from -A', async () => {
    expect(await read(await cluster(), { args: ['cm'], allNamespaces: true })).toMatchObject({
      names: ['ConfigMap/mine'],
      gaps: [
        {
          resource: 'configmaps',
          message: expect.stringContaining(`only namespace "${namespace}" was read`),
        },
      ],
    });
  });

  it('still hears of a bad selector', async () => {
    const error = await failureOf(read(await cluster(), { args: ['secrets,cm'], selector: '=' }));
    expect(error.name).toBe('UsageError');
  });
});

it('names a type whose conversion webhook is down, and reads the rest', async () => {
  const webhook = await serveWebhook(() => ({}));
  await webhook.close();
  const widget = { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'w', namespace } };
  const crd = crdOf(widget, { versions: ['v1', 'v2'], schemaOf: () => ({ type: 'object' }) });
  await api.installCrd(crd);
  await api.create('test-setup', widget);
  const convertBy = (conversion) => api.patch('test-setup', crd, { spec: { conversion } });
  await convertBy({
    strategy: 'Webhook',
    webhook: { conversionReviewVersions: ['v1'], clientConfig: webhook.clientConfig },
  });
  const listFails = () =>
    api.list({ ...widget, apiVersion: 'example.com/v2' }).then(
      () => false,
      () => true,
    );
  await waitFor('conversion to fail', listFails);
  onTestFinished(async () => {
    await convertBy({ strategy: 'None', webhook: null });
    await waitFor('conversion to work', async () => !(await listFails()));
  });

  const cluster = await open(server.kubeconfig);
  expect(await read(cluster, { args: ['widgets,cm'], namespaces: [namespace] })).toMatchObject({
    names: ['ConfigMap/mine'],
    gaps: [{ resource: 'widgets.example.com', message: expect.stringContaining('conversion webhook') }],
  });
  const atStoredVersion = await read(cluster, { args: ['widgets.v1.example.com'], namespaces: [namespace] });
  expect(atStoredVersion).toMatchObject({ names: ['Widget/w'], gaps: [] });
});

describe('a list of several pages', () => {
  const names = Array.from({ length: 520 }, (_, index) => `n${1000 + index}`);
  const complete = { names: names.map((name) => `ConfigMap/${name}`), gaps: [] };
  let scope;

  beforeAll(async () => {
    const crowded = await api.freshNamespace();
    await pMap(names, (name) => api.create('test-setup', configMap(crowded, name)), { concurrency: 16 });
    scope = { args: ['cm'], namespaces: [crowded] };
  });

  it('outlives the compaction of its `continue`', async () => {
    let expired = false;
    const cluster = await proxied(async ({ url, query }) => {
      if (!query.continue || expired) return;
      expired = await waitFor('the token to expire', async () => {
        await api.freshNamespace();
        await sleep(400);
        return api.request('GET', url).then(
          () => false,
          ({ status }) => status === 410,
        );
      });
    });
    expect(await read(cluster, scope)).toMatchObject(complete);
    expect(expired).toBe(true);
  });

  it('outlives a restart of the server', async () => {
    const cluster = await open(server.kubeconfig);
    let restarted;
    const interrupted = {
      ...cluster,
      async request(request) {
        if (request.query?.continue && !restarted) {
          await new Promise((whileDown) => (restarted = server.restartApiServer({ whileDown })));
        }
        return cluster.request(request);
      },
    };
    expect(await read(interrupted, scope)).toMatchObject(complete);
    expect(restarted).toBeDefined();
    await restarted;
  });
});

describe('a broken API group', () => {
  beforeAll(async () => {
    const service = {
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata: { name: 'v1.broken.example.com' },
      spec: {
        group: 'broken.example.com',
        version: 'v1',
        groupPriorityMinimum: 100,
        versionPriority: 100,
        insecureSkipTLSVerify: true,
        service: { namespace, name: 'absent' },
      },
    };
    await api.create('test-setup', service);
    const accept = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json';
    await waitFor('the group to be listed', async () => {
      const roots = await Promise.all(
        [{ accept }, {}].map((options) => api.request('GET', '/apis', options)),
      );
      return roots.every((root) => JSON.stringify(root).includes('broken.example.com'));
    });
    return () => api.delete(service);
  });

  it.each([
    ['aggregated', () => open(server.kubeconfig)],
    ['legacy', withLegacyDiscovery],
  ])('is a gap in a scan of every type, with %s discovery', async (_, cluster) => {
    expect(await read(await cluster(), { namespaces: [namespace] })).toMatchObject({
      names: expect.arrayContaining(['ConfigMap/mine']),
      gaps: [
        { resource: 'broken.example.com/v1', message: expect.stringContaining('could not be discovered') },
      ],
    });
  });

  it('makes `scan` name it, report the rest and exit 3', async () => {
    const { code, json } = await runCli(['scan', '-n', namespace, '--all', '-o', 'json'], {
      kubeconfig: server.kubeconfig,
    });
    expect(code).toBe(3);
    expect(json.errors).toMatchObject([{ resource: 'broken.example.com/v1' }]);
    expect(json.objects.map(({ name }) => name)).toContain('mine');
  });

  it('is no gap in a scan of another type', async () => {
    const result = await read(await open(server.kubeconfig), { args: ['cm'], namespaces: [namespace] });
    expect(result).toMatchObject({ names: ['ConfigMap/mine'], gaps: [] });
  });
});
