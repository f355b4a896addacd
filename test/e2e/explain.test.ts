import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { LAST_APPLIED } from '../support/api.js';
import { run } from '../support/processes.js';
import { runCommand } from '../support/in-process.js';
import { CLI, cliEnvironment } from '../support/run-cli.js';
import { api, fieldmend, server } from '../support/shared-server.js';

const TARGET = 'argocd-controller';
const OLD = 'kubectl-client-side-apply';

const deployment = (namespace, { env = ['A'], ...spec } = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web', namespace },
  spec: {
    selector: { matchLabels: { app: 'web' } },
    template: {
      metadata: { labels: { app: 'web' } },
      spec: { containers: [{ name: 'web', image: 'web:1', env: env.map((name) => ({ name, value: '1' })) }] },
    },
    ...spec,
  },
});
const envOf = (live) => live.spec.template.spec.containers[0].env.map(({ name }) => name);
const hasX = (live) => envOf(live).includes('X');
const X = { env: ['A', 'X'] };

const explain = (namespace, ...args) => fieldmend(['explain', ...args, '-n', namespace]);

async function explainDump(live, ...args) {
  const { namespace } = live.metadata;
  return runCommand(['explain', ...args, '-n', namespace, '-f', '-'], { stdin: JSON.stringify(live) });
}

/** Runs a printed command as a user would: in a shell. */
async function paste(command) {
  const script = `fieldmend() { "$NODE" "$CLI" "$@"; }; ${command} --yes`;
  const env = cliEnvironment({ kubeconfig: server.kubeconfig, env: { NODE: process.execPath, CLI } });
  const { code, stdout, stderr } = await run('bash', ['-c', script], { env });
  expect(code, stdout + stderr).toBe(0);
}

describe('the printed command fixes it', () => {
  test.each([
    { name: 'shared', old: X, git: X, flags: '' },
    { name: 'leftover', old: X, flags: '' },
    {
      name: 'edit',
      by: 'kubectl-edit',
      flags: `--take '.spec.template.spec.containers[name="web"].env[name="X"]'`,
    },
    { name: 'blocked', creator: 'ci pipeline', old: X, git: X, flags: "--from 'ci pipeline'" },
    { name: 'foreign', by: 'Go-http-client', flags: '--from Go-http-client' },
    { name: 'orphan', old: X, forget: true, flags: '--orphans' },
    { name: 'kept', old: { replicas: 5 }, path: 'spec.replicas', flags: '--take .spec.replicas' },
    {
      name: 'kept',
      old: { replicas: 5 },
      path: 'spec.replicas',
      migrated: true,
      flags: '--take .spec.replicas',
    },
    {
      name: 'orphan',
      old: { replicas: 5 },
      path: 'spec.replicas',
      forget: true,
      flags: '--orphans --take .spec.replicas',
    },
  ])(
    '$name: $flags',
    async ({ name, creator = OLD, old, git, by, forget, migrated, path = 'env[X]', flags }) => {
      const namespace = await api.freshNamespace();
      const without = deployment(namespace);
      const isThere = path === 'env[X]' ? hasX : (live) => live.spec.replicas === 5;
      await api.clientSideApply(creator, deployment(namespace, old));
      await api.apply(TARGET, deployment(namespace, git));
      if (by) await api.strategicPatch(by, without, deployment(namespace, X));
      if (forget) await api.forget(creator, without);
      if (migrated) await paste(`fieldmend migrate deploy/web -n ${namespace}`);
      const before = await api.get(without);
      expect(isThere(await api.apply(TARGET, without, { dryRun: true }))).toBe(true);

      const { answer } = (await explain(namespace, 'deploy/web', path, '-o', 'json')).json;
      const offline = (await explainDump(before, 'deploy/web', path, '-o', 'json')).json.answer;
      const command = `fieldmend migrate deployment.apps/web -n ${namespace} ${flags}`.trim();
      expect(answer).toMatchObject({ class: name, removedByGit: false, fix: { checked: 'server' } });
      expect(answer.fix.command.split(' --context')[0]).toBe(command);
      expect(offline).toMatchObject({
        class: name,
        blockers: answer.blockers,
        fix: { command, checked: 'local' },
      });
      expect(await api.get(without)).toEqual(before);

      await paste(answer.fix.command);
      if (git) {
        const after = (await explain(namespace, 'deploy/web', path, '-o', 'json')).json.answer;
        expect(after).toMatchObject({ class: 'owned', removedByGit: true, blockers: [] });
      }
      const reconciled = await api.apply(TARGET, without);
      expect(isThere(reconciled)).toBe(false);
      expect(envOf(reconciled)).toEqual(['A']);
    },
  );
});

test('no command is offered for what cannot go', async () => {
  const namespace = await api.freshNamespace();
  const frozen = (data) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'a', namespace },
    immutable: true,
    data,
  });
  await api.clientSideApply(OLD, frozen({ a: '1', b: '2' }));
  await api.apply(TARGET, frozen({ a: '1' }));
  const rejected = (await explain(namespace, 'cm/a', 'data.b', '-o', 'json')).json.answer;
  expect(rejected).toMatchObject({ class: 'kept', rule: 'rejected' });
  expect(rejected.fix).toBeUndefined();

  await api.apply(TARGET, deployment(namespace));
  const byDefault = (await explain(namespace, 'deploy/web', 'dnsPolicy', '-o', 'json')).json.answer;
  expect(byDefault.class).toBe('default');
  expect(byDefault.fix).toBeUndefined();
});

test('says what else the command deletes, and that pods restart', async () => {
  const namespace = await api.freshNamespace();
  await api.clientSideApply(OLD, deployment(namespace, { env: ['A', 'X', 'Y'] }));
  await api.apply(TARGET, deployment(namespace));
  const { stdout } = await explain(namespace, 'deploy/web', 'X');
  expect(stdout).toContain(`it stays because ${OLD} owns it`);
  expect(stdout).toMatch(/also deletes or resets \S+env\[name="Y"\]\. Its pods will restart/);
});

test('a user who may only read gets an answer that is marked unchecked', async () => {
  const namespace = await api.freshNamespace();
  await api.clientSideApply(OLD, deployment(namespace, X));
  await api.apply(TARGET, deployment(namespace));
  const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: 'reader', namespace } };
  await api.create('me', {
    ...rbac,
    kind: 'Role',
    rules: [{ apiGroups: ['apps'], resources: ['deployments'], verbs: ['get'] }],
  });
  await api.create('me', {
    ...rbac,
    kind: 'RoleBinding',
    roleRef: { kind: 'Role', name: 'reader' },
    subjects: [{ kind: 'User', name: 'erin' }],
  });
  const { json, code } = await explain(namespace, 'deploy/web', 'env[X]', '-o', 'json', '--as', 'erin');
  expect(code).toBe(0);
  expect(json.answer).toMatchObject({ class: 'leftover', fix: { checked: 'local' } });
});

test('the whole object is valid YAML with the same content', async () => {
  const namespace = await api.freshNamespace();
  await api.clientSideApply(OLD, deployment(namespace, X));
  const live = await api.apply(TARGET, deployment(namespace));
  const { stdout } = await explain(namespace, 'Deployment/web');
  delete live.metadata.managedFields;
  live.metadata.annotations[LAST_APPLIED] = '(omitted)';
  expect(parse(stdout)).toEqual(live);
  expect(stdout).toMatch(new RegExp(`image: web:1 +# ${TARGET}, ${OLD} \\(stale\\)\n`));
  expect(stdout).toMatch(new RegExp(`- name: X +# ${OLD} \\(stale\\)\n`));
});

test("a Secret's values appear nowhere", async () => {
  const namespace = await api.freshNamespace();
  const marker = 'hunter2-hunter2';
  const secret = (rest) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'db', namespace },
    ...rest,
  });
  await api.clientSideApply(OLD, secret({ stringData: { a: marker }, data: { b: btoa(marker) } }));
  const live = await api.apply(TARGET, secret({ stringData: { a: marker } }));
  expect(live.metadata.annotations[LAST_APPLIED]).toContain(marker);
  for (const args of [[], ['-o', 'json'], ['data.a'], ['data', '-o', 'json'], ['annotations']]) {
    const { stdout, stderr } = await explain(namespace, 'secret/db', ...args);
    expect(stdout).toContain(args[0] === 'annotations' ? '(omitted)' : '(redacted)');
    expect(stdout + stderr).not.toMatch(new RegExp(`${marker}|${btoa(marker)}`));
  }
  expect((await explain(namespace, 'secret/db', 'data.a', '-o', 'json')).json.answer.class).toBe('shared');
});

test('an object that is not there is a usage error', async () => {
  const { code, stderr } = await explain('default', 'deploy/typo');
  expect(code).toBe(2);
  expect(stderr).toContain('no deploy/typo in namespace "default"');
});
