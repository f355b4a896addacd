import { beforeAll, describe, expect, it } from 'vitest';
import { discover, findType } from '../../src/kube/discovery/discovery.js';
import { listObjects, listScope } from '../../src/kube/read/list.js';
import { clusterId, readObject } from '../../src/kube/read/objects.js';
import { resolveScope } from '../../src/kube/discovery/scope.js';
import { expectRefusal } from '../kube/beside-kubectl.js';
import { configMap, failureOf, open, read, scopeOf } from '../kube/fixtures.js';
import { uniqueName } from '../support/api.js';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { mustRun } from '../support/processes.js';
import { cliEnvironment } from '../support/run-cli.js';
import { api, fieldmend, server } from '../support/shared-server.js';

const RBAC = 'rbac.authorization.k8s.io/v1';
const ODD_NAME = 'a b?c#d&é';
const mine = uniqueName('scope');
let here, there, kubeconfig;

beforeAll(async () => {
  [here, there] = await Promise.all([api.freshNamespace(), api.freshNamespace()]);
  kubeconfig = writeKubeconfig(server, { namespace: here });
  const named = (name, namespace?) => ({ name, namespace, labels: { [mine]: 'yes' } });
  await Promise.all(
    [
      configMap(here, 'one', { [mine]: 'yes', tier: 'web' }),
      configMap(here, 'two', { [mine]: 'yes' }),
      configMap(there, 'three', { [mine]: 'yes' }),
      { apiVersion: 'v1', kind: 'Service', metadata: named('one', here), spec: { ports: [{ port: 80 }] } },
      {
        apiVersion: 'v1',
        kind: 'Event',
        metadata: named('event', here),
        involvedObject: { namespace: here },
      },
      { apiVersion: RBAC, kind: 'Role', metadata: named(ODD_NAME, here) },
      { apiVersion: RBAC, kind: 'ClusterRole', metadata: named(mine) },
    ].map((manifest) => api.create('test-setup', manifest)),
  );
});

const namesIn = async (scope) => (await read(await open(kubeconfig), scope)).names;

describe('a scope covers what `kubectl get` prints', () => {
  it.each([
    ['cm'],
    ['ConfigMap,svc'],
    ['configmaps', 'one', 'two'],
    ['cm/one', 'service/one'],
    ['roles.v1.rbac.authorization.k8s.io'],
    ['roles.rbac'],
    [`role/${ODD_NAME}`],
    [`clusterrole/${mine}`],
    ['all'],
  ])('for %s', async (...args) => {
    const env = cliEnvironment({ kubeconfig });
    const printed = JSON.parse(
      (await mustRun(server.kubectl, ['get', ...args, '-o', 'json'], { env })).stdout,
    );
    const identity = ({ apiVersion, kind, metadata }) => `${apiVersion} ${kind} ${metadata.uid}`;
    const { objects, gaps } = await read(await open(kubeconfig), { args });
    expect(objects).not.toEqual([]);
    expect(objects.map(identity).sort()).toEqual((printed.items ?? [printed]).map(identity).sort());
    expect(gaps).toEqual([]);
  });
});

describe('a scope', () => {
  const inHere = ['ConfigMap/one', 'ConfigMap/two', `Role/${ODD_NAME}`, 'Service/one'];

  it("defaults to every type but Events in the context's namespace, metadata only", async () => {
    const { names, objects } = await read(await open(kubeconfig), {});
    expect(names).toEqual(inHere);
    expect(Object.keys(objects[0]).sort()).toEqual(['apiVersion', 'kind', 'metadata']);
    expect(objects[0].metadata.managedFields).toBeDefined();
  });

  it('includes cluster-scoped objects with -A', async () => {
    const everywhere = [...inHere, 'ConfigMap/three', `ClusterRole/${mine}`].sort();
    expect(await namesIn({ allNamespaces: true, selector: mine })).toEqual(everywhere);
  });

  it('reads each of several namespaces once', async () => {
    const names = await namesIn({
      args: ['cm,cm'],
      namespaces: [here, there, here],
      selector: 'tier notin (web)',
    });
    expect(names).toEqual(['ConfigMap/three', 'ConfigMap/two']);
  });

  it('excludes a namespace along with its Namespace object', async () => {
    const names = await namesIn({ args: ['cm,ns'], allNamespaces: true, excludeNamespaces: [there] });
    expect(names).toEqual(expect.arrayContaining([`Namespace/${here}`, 'ConfigMap/one']));
    expect(names).not.toContain(`Namespace/${there}`);
    expect(names).not.toContain('ConfigMap/three');
  });

  it('names a missing object as a gap and reads the rest', async () => {
    expect(await read(await open(kubeconfig), { args: ['cm', 'absent', 'one'] })).toMatchObject({
      names: ['ConfigMap/one'],
      gaps: [{ resource: 'configmaps/absent', message: `not found in namespace "${here}"` }],
    });
  });

  it.each([
    [{ namespaces: ['no-such-namespace'] }, /has no namespace "no-such-namespace"/],
    [{ namespaces: ['../nodes'] }, /cannot be a namespace's name/],
    [{ selector: 'a in b' }, /selector "a in b" is not valid/],
    [{ args: ['cm/one'], allNamespaces: true }, /across all namespaces/],
    [{ args: ['cm/one'], selector: 'a=b' }, /cannot be combined with names/],
  ])('is refused: %j', async (scope, message) => {
    expect(await failureOf(namesIn(scope))).toMatchObject({
      name: 'UsageError',
      message: expect.stringMatching(message),
    });
  });
});

describe('scan', () => {
  it('takes every scope flag', async () => {
    const flags = [
      '-A',
      '-l',
      mine,
      '--exclude-namespace',
      there,
      '--exclude-type',
      'roles',
      '--exclude-type',
      'svc',
    ];
    const { code, json } = await fieldmend([
      'scan',
      'cm,svc,roles,clusterroles',
      ...flags,
      '--all',
      '-o',
      'json',
    ]);
    expect(code).toBe(0);
    expect(json.objects.map(({ name }) => name).sort()).toEqual(['one', mine, 'two']);
  });

  it('warns of an excluded namespace that does not exist', async () => {
    const excluded = [there, 'no-such-namespace'].flatMap((name) => ['--exclude-namespace', name]);
    const { code, stderr } = await fieldmend(['scan', 'cm', '-A', '-l', mine, ...excluded, '-o', 'json']);
    expect(code).toBe(0);
    expect(stderr).toContain('--exclude-namespace no-such-namespace excludes nothing');
    expect(stderr).not.toContain(there);
  });

  it.each([
    [['deploymnets'], /no type "deploymnets".*Did you mean "deployments"/],
    [['-n', 'no-such-namespace'], /no namespace "no-such-namespace"/],
    [['cm', '-l', 'a in b'], /selector "a in b" is not valid/],
  ])('exits 2 for %j', async (args, message) => {
    expectRefusal(await fieldmend(['scan', ...args]), message);
  });
});

describe('listScope', () => {
  async function list(visit, signal?) {
    const cluster = await open(kubeconfig);
    const scope = await resolveScope(cluster, await discover(cluster), scopeOf({}));
    return listScope(cluster, scope, visit, signal);
  }

  it('visits no more once aborted, and reports no gap for it', async () => {
    const stop = new AbortController();
    let visits = 0;
    const visit = () => {
      visits++;
      stop.abort();
    };
    expect(await list(visit, stop.signal)).toEqual([]);
    expect(visits).toBe(1);
  });

  it("passes on the visitor's own failure", async () => {
    await expect(list(() => Promise.reject(new Error('disk full')))).rejects.toThrow('disk full');
  });
});

it('reads whole objects, and identifies the cluster', async () => {
  const cluster = await open(kubeconfig);
  const type = findType(await discover(cluster), '', 'ConfigMap');
  const ref = { apiVersion: 'v1', kind: 'ConfigMap', namespace: there, name: 'three' };
  expect(await listObjects(cluster, type, { namespace: there })).toEqual([await api.get(ref)]);
  expect(await readObject(cluster, type, ref)).toEqual(await api.get(ref));
  expect(await readObject(cluster, type, { ...ref, name: 'absent' })).toBeUndefined();

  const kubeSystem = await api.get({ apiVersion: 'v1', kind: 'Namespace', name: 'kube-system' });
  expect(await clusterId(cluster)).toBe(kubeSystem.metadata.uid);
  expect(await clusterId(await open(kubeconfig, { as: uniqueName('nobody') }))).toBe(server.url);
});
