import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { connect } from '../support/api.js';
import { startControlPlane } from '../support/control-plane.js';
import { runCommand } from '../support/in-process.js';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { deployment } from '../support/objects.js';
import { mustRun, waitFor } from '../support/processes.js';
import { cliEnvironment, PROJECT_ROOT } from '../support/run-cli.js';
import { deployTwice, exited, FLUX, managersOf, outcomes, reportOn, staleShop } from './stale-shop.js';

const RBAC = 'rbac.authorization.k8s.io';
const JOURNALS = 'fieldmend-journals';
const DEPLOY = join(PROJECT_ROOT, 'deploy');
const cronJob = parseAllDocuments(readFileSync(join(DEPLOY, 'cronjob.yaml'), 'utf8'))
  .map((document) => document.toJS())
  .find(({ kind }) => kind === 'CronJob');
const { namespace: auditNamespace } = cronJob.metadata;
const pod = cronJob.spec.jobTemplate.spec.template.spec;
let server, api;

// An audit of every namespace needs a cluster in which no other test breaks things.
beforeAll(async () => {
  server = await startControlPlane();
  api = connect(server);
  await mustRun(server.kubectl, ['apply', '-f', DEPLOY], { env: cliEnvironment(server) });
});

afterAll(async () => {
  api?.close();
  await server?.stop();
});

const shopOf = (...names) => staleShop({ server, api }, names);
const kubeconfigOf = (token) => writeKubeconfig({ ...server, token });

async function can(user, verb, resource, { group = '', namespace = '' } = {}) {
  const spec = { user, resourceAttributes: { verb, resource, group, namespace } };
  const review = { apiVersion: 'authorization.k8s.io/v1', kind: 'SubjectAccessReview', spec };
  return (await api.create('test-setup', review)).status.allowed;
}

/** Binds the role, and waits until the server's authorizer has seen the binding. */
async function bind(user, role, namespace?, kind = 'ClusterRole') {
  const roleRef = { apiGroup: RBAC, kind, name: role };
  await api.create('test-setup', {
    apiVersion: `${RBAC}/v1`,
    kind: namespace ? 'RoleBinding' : 'ClusterRoleBinding',
    metadata: { name: `${user}-${role}`, namespace },
    roleRef,
    subjects: [{ apiGroup: RBAC, kind: 'User', name: user }],
  });
  const [{ verbs, resources, apiGroups }] = (
    await api.get({ ...roleRef, apiVersion: `${RBAC}/v1`, namespace })
  ).rules;
  await waitFor('the binding', () => can(user, verbs[0], resources[0], { group: apiGroups[0], namespace }));
  return kubeconfigOf(server.users[user]);
}

it("admits the CronJob's pod under the restricted Pod Security level", async () => {
  const create = (spec) =>
    api.create(
      'test-setup',
      { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'audit', namespace: auditNamespace }, spec },
      { dryRun: true },
    );
  await create(pod);
  // Pod Security admission is on by default from 1.23.
  if (!server.version.startsWith('1.22.'))
    await expect(create({ ...pod, securityContext: {} })).rejects.toThrow('PodSecurity');
});

it("audits the whole cluster with the CronJob's arguments and account, which cannot write", async () => {
  const shop = await shopOf('a');
  const path = `/api/v1/namespaces/${auditNamespace}/serviceaccounts/${pod.serviceAccountName}/token`;
  const { status } = await api.request('POST', path, { body: { spec: {} } });
  shop.kubeconfig = kubeconfigOf(status.token);

  const hotfixed = await api.create('helm', deployment(shop.namespace, 'web'));
  await api.apply(FLUX, deployment(shop.namespace, 'web'));
  const containers = [{ ...hotfixed.spec.template.spec.containers[0], image: 'web:hotfix' }];
  await api.patch('kubectl-set', hotfixed, { spec: { template: { spec: { containers } } } });

  const audit = await shop.run(...pod.containers[0].args, '-o', 'json');
  exited(1, audit);
  expect(audit.json.errors).toEqual([]);
  expect(reportOn(audit, 'a').status).toBe('different');
  expect(reportOn(audit, 'web').differences).toMatchObject([{ live: 'web:hotfix', by: 'person' }]);
  const account = `system:serviceaccount:${auditNamespace}:${pod.serviceAccountName}`;
  for (const resource of ['pods/exec', 'nodes/proxy'])
    expect(await can(account, 'get', resource)).toBe(false);
  exited(1, await shop.run('scan', 'cm/a', '-n', shop.namespace, '--check'));
  exited(3, await shop.migrate());
  await shop.expectUnwritten('a');
});

it('audits all but Secrets under the role that cannot read them', async () => {
  const shop = await shopOf('a');
  shop.kubeconfig = await bind('alice', 'fieldmend-audit-no-secrets');
  const refused = await shop.run('scan', '-A', '-o', 'json');
  exited(3, refused);
  expect(refused.json.errors.map(({ resource }) => resource)).toEqual(['secrets']);
  exited(0, await shop.run('scan', '-A', '--exclude-type', 'secrets'));
  expect(await can('alice', 'get', 'secrets')).toBe(false);
});

it.each([
  ['across the cluster', 'bob', false],
  ['in one namespace', 'carol', true],
])('migrates, verifies and undoes under the migrating role, bound %s', async (_, user, confined) => {
  const shop = await shopOf('a');
  const { namespace } = shop;
  shop.kubeconfig = await bind(user, 'fieldmend-migrate', confined ? namespace : undefined);
  const source = shop.file('source.json', shop.inGit('a'));

  const run = await shop.run('migrate', '-n', namespace, '--orphans', '--source', source, '--yes');
  exited(0, run);
  expect(run.stdout + run.stderr).toMatch(/journal is kept only on this machine/);
  expect((await shop.reconcile('a')).data.old).toBeUndefined();
  exited(0, await shop.run('verify'));
  exited(0, await shop.run('undo', '--restore-values', '--yes'));
  expect((await shop.get('a')).data.old).toBe('a');
  for (const verb of ['create', 'delete'])
    expect(await can(user, verb, 'configmaps', { namespace })).toBe(false);
});

it('shares journals under the journal roles, which grant nothing in kube-system', async () => {
  const shop = await shopOf('a');
  const config = ['--config', shop.file('config.yaml', `journals: { namespace: ${JOURNALS} }`), '-o', 'json'];
  await bind('carol', 'fieldmend-migrate', shop.namespace);
  shop.kubeconfig = await bind('carol', 'fieldmend-journal-writer', JOURNALS, 'Role');
  const { json } = await shop.run('migrate', 'cm', '-n', shop.namespace, '--now', '--yes', ...config);
  const [{ id }] = json.runs;

  const reader = { kubeconfig: await bind('alice', 'fieldmend-journal-reader', JOURNALS, 'Role') };
  const { runs } = (await runCommand(['history', ...config], reader)).json;
  expect(runs).toMatchObject([{ id, storedIn: JOURNALS, objects: 1 }]);
  const elsewhere = { kubeconfig: shop.kubeconfig };
  exited(0, await runCommand(['undo', id, '--restore-values', '--yes', ...config], elsewhere));
  expect((await shop.get('a')).data.old).toBe('a');

  expect(await can('alice', 'create', 'secrets', { namespace: JOURNALS })).toBe(false);
  expect(await can('carol', 'delete', 'secrets', { namespace: JOURNALS })).toBe(false);
  expect(await can('carol', 'create', 'secrets', { namespace: 'kube-system' })).toBe(false);
});

/** A Role and a RoleBinding with a leftover label, which grant a right that no migrator has. */
async function staleGrants(user, ...roles) {
  const shop = await shopOf();
  const { namespace } = shop;
  const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['delete'] }];
  const roleRef = { apiGroup: RBAC, kind: 'Role', name: 'role' };
  const objects = [
    { apiVersion: `${RBAC}/v1`, kind: 'Role', metadata: { name: 'role', namespace }, rules },
    { apiVersion: `${RBAC}/v1`, kind: 'RoleBinding', metadata: { name: 'binding', namespace }, roleRef },
  ];
  for (const object of objects)
    await deployTwice(api, { ...object, metadata: { ...object.metadata, labels: { old: '1' } } }, object);
  for (const role of roles) shop.kubeconfig = await bind(user, role);
  const migrate = (...scope) => shop.run('migrate', ...scope, '-n', namespace, '--yes', '-o', 'json');
  return { objects, migrate };
}

it('migrates roles and bindings that grant more than it holds, given escalate and bind', async () => {
  const { objects, migrate } = await staleGrants('dave', 'fieldmend-migrate', 'fieldmend-migrate-rbac');
  expect(outcomes(await migrate('--exclude-type', `*.${RBAC}`))).toEqual({});
  exited(0, await migrate());
  for (const object of objects) {
    const applied = await api.apply(FLUX, object);
    expect(managersOf(applied)).toEqual([FLUX]);
    expect(applied.metadata.labels).toBeUndefined();
  }
});

it('keeps no field of a role or binding for want of escalate and bind', async () => {
  const { migrate } = await staleGrants('erin', 'fieldmend-migrate');
  const refused = await migrate();
  exited(3, refused);
  expect(outcomes(refused)).toEqual({ role: 'failed', binding: 'failed' });
  expect(reportOn(refused, 'role').reason).toContain('not currently held');
});
