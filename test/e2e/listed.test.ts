import pMap from 'p-map';
import { expect, it, onTestFinished } from 'vitest';
import { startProxy } from '../support/proxy.js';
import { api, fieldmend, server } from '../support/shared-server.js';

it('many candidates are read with one list, and only one that changes after it is read again', async () => {
  const namespace = await api.freshNamespace('listed');
  const names = Array.from({ length: 20 }, (_, index) => `app-${index}`);
  const configMap = (name, data) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, namespace },
    data,
  });
  const inGit = (name) => configMap(name, { kept: 'yes' });
  await pMap(names, async (name) => {
    await api.clientSideApply('kubectl-client-side-apply', configMap(name, { kept: 'yes', old: 'x' }));
    await api.apply('kustomize-controller', inGit(name));
  });
  const proxy = await startProxy(server, async ({ path, headers }, { forward }) => {
    if (!path.endsWith('/configmaps') || headers.accept !== 'application/json') return;
    await forward();
    await api.patch('operator', inGit('app-7'), { data: { late: 'yes' } });
  });
  onTestFinished(() => proxy.stop());

  const { json } = await fieldmend(['migrate', 'configmaps', '-n', namespace, '--yes', '-o', 'json'], {
    kubeconfig: proxy.kubeconfig,
  });
  expect(json.summary).toMatchObject({ migrated: 20, failed: 0 });
  const reads = proxy.requests.filter(
    ({ method, path }) => method === 'GET' && path.includes('/configmaps/'),
  );
  expect(reads.map(({ path }) => path.split('/').at(-1))).toEqual(['app-7']);
  expect((await api.apply('kustomize-controller', inGit('app-7'))).data).toEqual({
    kept: 'yes',
    late: 'yes',
  });
});
