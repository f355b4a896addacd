import pMap from 'p-map';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { configMap, failureOf, open, read } from '../kube/fixtures.js';
import { connect } from '../support/api.js';
import { startControlPlane } from '../support/control-plane.js';
import { waitFor } from '../support/processes.js';
import { startProxy } from '../support/proxy.js';
import { runCli } from '../support/run-cli.js';

const RBAC = 'rbac.authorization.k8s.io';
const all = Array.from({ length: 201 }, (_, index) => `team-${index}`);
const named = all.slice(0, 200);
const dozen = all.slice(0, 12);
const namesOf = (namespaces) => namespaces.map((name) => `ConfigMap/${name}`).sort();
let server, api;

// So many namespaces would slow every other test's -A, so the file has its own server.
beforeAll(async () => {
  server = await startControlPlane();
  api = connect(server);
  const create = (manifest) => api.create('test-setup', manifest);
  await pMap(
    all,
    async (name) => {
      await create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
      await create(configMap(name, name, { team: name }));
    },
    { concurrency: 8 },
  );
  const rules = [{ apiGroups: [''], resources: ['configmaps'], verbs: ['list'] }];
  await create({ apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata: { name: 'reader' }, rules });
  for (const namespace of dozen.slice(1)) {
    await create({
      apiVersion: `${RBAC}/v1`,
      kind: 'RoleBinding',
      metadata: { name: 'reader', namespace },
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'reader' },
      subjects: [{ apiGroup: RBAC, kind: 'User', name: 'alice' }],
    });
  }
});

afterAll(async () => {
  api?.close();
  await server?.stop();
});

async function counted() {
  const proxy = await startProxy(server);
  onTestFinished(() => proxy.stop());
  return proxy;
}

it('200 namespaces cost no more requests than all of them, and only they are read', async () => {
  const proxy = await counted();
  const scan = async (...scope) => {
    const { json } = await runCli(['scan', ...scope, '--all', '-o', 'json'], {
      kubeconfig: proxy.kubeconfig,
    });
    return { objects: json.objects, requests: proxy.requests.splice(0).length };
  };
  const everything = await scan('-A');
  const some = await scan(...named.flatMap((name) => ['-n', name]));
  expect(some.requests).toBeLessThanOrEqual(everything.requests);
  const configMaps = some.objects.filter(({ kind }) => kind === 'ConfigMap');
  expect(configMaps.map(({ kind, name }) => `${kind}/${name}`).sort()).toEqual(namesOf(named));
});

it('a few namespaces of many are listed one by one', async () => {
  const proxy = await counted();
  const namespaces = all.slice(0, 8);
  const { names } = await read(await open(proxy.kubeconfig), { args: ['cm'], namespaces });
  expect(names).toEqual(namesOf(namespaces));
  expect(proxy.requests.map(({ path }) => path)).not.toContain('/api/v1/configmaps');
});

it('exclusions and selectors still hold', async () => {
  const scope = { excludeNamespaces: ['team-1'], selector: 'team in (team-1,team-2,team-200)' };
  const { names } = await read(await open(server.kubeconfig), { args: ['cm'], namespaces: named, ...scope });
  expect(names).toEqual(['ConfigMap/team-2']);
});

it('a mistyped namespace is an error', async () => {
  const error = await failureOf(read(await open(server.kubeconfig), { namespaces: [...named, 'taem-7'] }));
  expect(error).toMatchObject({ name: 'UsageError', message: 'Context "test" has no namespace "taem-7".' });
});

it('a confined user reads the namespaces that are open to her, and is told of the other', async () => {
  const cluster = await open(server.kubeconfig, { as: 'alice' });
  const list = { method: 'GET', path: `/api/v1/namespaces/${dozen.at(-1)}/configmaps` };
  await waitFor('the binding to take effect', () => cluster.request(list).catch(() => undefined));

  const { names, gaps } = await read(cluster, { args: ['cm'], namespaces: dozen });
  expect(names).toEqual(namesOf(dozen.slice(1)));
  expect(gaps).toEqual([{ resource: 'configmaps', message: expect.stringContaining('namespace "team-0"') }]);
  const error = await failureOf(read(cluster, { args: ['cm'], namespaces: dozen, selector: 'a in' }));
  expect(error.message).toContain('The selector "a in" is not valid');
});
