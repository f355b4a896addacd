import { expect, test } from 'vitest';
import { mustRun } from '../support/processes.js';
import { cliEnvironment, runCli } from '../support/run-cli.js';
import { api, fieldmend, server } from '../support/shared-server.js';

async function kubectl(...args) {
  const env = cliEnvironment({ kubeconfig: server.kubeconfig });
  return (await mustRun(server.kubectl, args, { env })).stdout;
}

async function namespaceWithLeftovers() {
  const namespace = await api.freshNamespace();
  for (const name of ['a', 'b']) {
    const configMap = (data) => ({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name, namespace, labels: { app: name } },
      data,
    });
    await api.clientSideApply('kubectl-client-side-apply', configMap({ kept: 'on', old: '0644' }));
    await api.apply('argocd-controller', configMap({ kept: 'on' }));
  }
  return namespace;
}

test('a dump gives the report that its cluster gives, with no kubeconfig', async () => {
  const namespace = await namespaceWithLeftovers();
  const live = (await fieldmend(['scan', 'cm', '-n', namespace, '-o', 'json'])).json;
  expect(live.summary.fixable).toBe(2);
  const get = ['get', 'cm', '-n', namespace, '--show-managed-fields', '-o'];
  const dumps = [
    await kubectl(...get, 'json'),
    await kubectl(...get, 'yaml'),
    await kubectl('get', '--raw', `/api/v1/namespaces/${namespace}/configmaps`),
  ];
  for (const stdin of dumps) {
    const { json, code } = await runCli(['scan', '-f', '-', '-o', 'json', '--check'], { stdin });
    expect(code).toBe(1);
    expect(json.objects).toEqual(live.objects.map((object) => ({ ...object, context: undefined })));
  }
});

test('a dump without managedFields is not called clean, and fails --check', async () => {
  const stdin = await kubectl('get', 'cm', '-n', await namespaceWithLeftovers(), '-o', 'yaml');
  const { code, stdout } = await runCli(['scan', '-f', '-', '--check'], { stdin });
  expect(code).toBe(3);
  expect(stdout).toContain('--show-managed-fields');
  expect(stdout).not.toMatch(/\bclean\b/);
  expect((await runCli(['explain', 'cm/a', '-f', '-'], { stdin })).stdout).toContain('--show-managed-fields');
});

test('malformed input exits 2 with its place', async () => {
  const { code, stdout, stderr } = await runCli(['scan', '-f', '-'], { stdin: '{\n"a": oops}' });
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toContain('stdin:1: not valid JSON');
});
