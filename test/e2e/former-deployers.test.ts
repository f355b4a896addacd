// When kubectl counts as a former deployer, whose leftovers go with no consent.
import { describe, expect, test } from 'vitest';
import { ARGO, configMap, deployment, KUBECTL } from '../support/objects.js';
import { overlay } from '../support/overlay.js';
import { nextSecond } from '../support/processes.js';
import { inRelease, releaseRecord } from '../support/releases.js';
import { sandbox } from '../support/sandbox.js';
import { api } from '../support/shared-server.js';

/** An entry can be stamped a second before its object, so only two seconds tell a later write from the create. */
const later = () => nextSecond().then(nextSecond);

const labelled = (manifest, labels) => overlay(manifest, { metadata: { labels } });
const named = (namespace) => ({ name: 'x', namespace });
const pod = { containers: [{ name: 'web', image: 'web' }], restartPolicy: 'Never' };
const RBAC = 'rbac.authorization.k8s.io';

const role = (namespace) => ({
  apiVersion: `${RBAC}/v1`,
  kind: 'Role',
  metadata: named(namespace),
  rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }],
});

/** Types whose creator can be told from its entry. */
const MARKED = {
  ConfigMap: (namespace) => configMap(namespace, 'x', { a: '1' }),
  Deployment: (namespace) => deployment(namespace, 'x'),
  Secret: (namespace) => ({ ...configMap(namespace, 'x', { a: 'YQ==' }), kind: 'Secret' }),
  Service: (namespace) => ({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: named(namespace),
    spec: { ports: [{ port: 80 }] },
  }),
  Job: (namespace) => ({
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: named(namespace),
    spec: { template: { spec: pod } },
  }),
  CronJob: (namespace) => ({
    apiVersion: 'batch/v1',
    kind: 'CronJob',
    metadata: named(namespace),
    spec: { schedule: '0 * * * *', jobTemplate: { spec: { template: { spec: pod } } } },
  }),
  PersistentVolumeClaim: (namespace) => ({
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: named(namespace),
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  }),
  RoleBinding: (namespace) => ({
    apiVersion: `${RBAC}/v1`,
    kind: 'RoleBinding',
    metadata: named(namespace),
    roleRef: { apiGroup: RBAC, kind: 'Role', name: 'x' },
  }),
};

/** One object, and whom `diff` puts its label `extra` down to. */
async function scene(kind, manifestIn = MARKED[kind]) {
  const box = await sandbox(`${kind}/x`);
  const manifest = manifestIn(box.namespace);
  const at = (version, labels = {}) => labelled(manifest, { version: String(version), ...labels });
  async function author(...flags) {
    const { json } = await box.run('diff', `${kind}/x`, '-n', box.namespace, ...flags);
    return json.objects[0].differences.find(({ path }) => path === '.metadata.labels.extra')?.by;
  }
  return { ...box, manifest, at, author, extra: (version) => at(version, { extra: 'x' }) };
}

describe.concurrent.each(Object.keys(MARKED))('on a %s', (kind) => {
  test('kubectl came first if it created the object, however often it has applied since', async () => {
    const { at, extra, author } = await scene(kind);
    await api.clientSideApply(KUBECTL, extra(1));
    await later();
    await api.clientSideSync(KUBECTL, extra(2));
    await later();
    await api.apply(ARGO, at(3));
    expect(await author()).toBe('former-deployer');
  });

  test('a hotfix stays a hand edit after the next deploy', async () => {
    const { at, extra, author, migrate } = await scene(kind);
    await api.apply(ARGO, at(1));
    await later();
    await api.clientSideSync(KUBECTL, extra(1));
    await later();
    await api.apply(ARGO, at(2));
    expect(await author()).toBe('person');
    await migrate();
    expect((await api.apply(ARGO, at(2))).metadata.labels.extra).toBe('x');
  });
});

test.concurrent.each([KUBECTL, 'kubectl-replace', 'kubectl'])(
  'a hotfix by %s in the very second of the install is a hand edit',
  async (manager) => {
    const { at, extra, author } = await scene('Deployment');
    await nextSecond();
    await api.apply(ARGO, at(1));
    await api.patch(manager, at(1), extra(1));
    await later();
    await api.apply(ARGO, at(2));
    expect(await author()).toBe('person');
  },
);

test.concurrent('kubectl under another name needs the same evidence', async () => {
  const { at, extra, author } = await scene('ConfigMap');
  await api.apply(ARGO, at(1));
  await later();
  await api.clientSideSync('on-call', extra(1));
  await later();
  await api.apply(ARGO, at(2));
  expect(await author()).toBe('unknown');
});

test.concurrent('`kubectl rollout undo` is no past of `kubectl apply --server-side`', async () => {
  const { at, extra, author } = await scene('Deployment');
  await api.apply('kubectl', at(1));
  await later();
  await api.patch('kubectl', at(1), extra(1));
  await later();
  await api.apply('kubectl', at(2));
  expect(await author()).toBe('person');
});

test.concurrent('plain `kubectl apply` follows `kubectl create`', async () => {
  const { at, extra, author } = await scene('ConfigMap');
  await api.create('kubectl-create', at(1));
  await later();
  await api.clientSideSync(KUBECTL, extra(1));
  await later();
  await api.apply(ARGO, at(2));
  expect(await author()).toBe('former-deployer');
});

describe.concurrent("Helm's revisions", () => {
  /** kubectl has created a Role, which leaves no mark, and has applied it again. */
  async function reapplied() {
    const box = await scene('Role', role);
    await api.clientSideApply(KUBECTL, box.extra(1));
    await later();
    const record = (revision, manifests, status, info = {}) =>
      api.create(
        'helm',
        releaseRecord(box.namespace, 'shop', manifests, { revision, status, more: { info } }),
      );
    const reapply = async () => {
      await api.clientSideSync(KUBECTL, box.extra(2));
      await later();
    };
    return { ...box, record, reapply, deploy: () => api.apply('helm', inRelease(box.at(3), 'shop')) };
  }

  test('show that kubectl wrote before the release was first deployed', async () => {
    const { at, record, reapply, deploy, author } = await reapplied();
    await reapply();
    await record(1, [at(3)], 'deployed', { first_deployed: new Date().toISOString() });
    await deploy();
    expect(await author()).toBe('former-deployer');
  });

  test.each([
    ['former-deployer', 'lacks', false],
    ['person', 'lists', true],
  ])('make it a %s if an earlier one %s the object', async (by, _, isListed) => {
    const { at, record, reapply, deploy, author } = await reapplied();
    if (isListed) await record(1, [at(1)], 'superseded').then(later);
    await reapply();
    await record(2, [], 'superseded');
    await record(3, [at(3)], 'deployed');
    await deploy();
    expect(await author()).toBe(by);
  });

  test('prove nothing of an object that Helm created, since a release can be made anew', async () => {
    const { namespace, at, extra, author } = await scene('Role', role);
    await api.apply('helm', inRelease(at(1), 'shop'));
    await later();
    await api.clientSideSync(KUBECTL, extra(1));
    await later();
    const info = { first_deployed: new Date().toISOString() };
    await api.create('helm', releaseRecord(namespace, 'shop', [at(2)], { more: { info } }));
    await api.apply('helm', inRelease(at(2), 'shop'));
    expect(await author()).toBe('person');
  });

  test('do not allow a deletion once the record of a failed one is lost', async () => {
    const { namespace, manifest, migrate } = await scene('ConfigMap');
    await api.create('helm', inRelease(overlay(manifest, { data: { ofSecond: '1' } }), 'shop'));
    for (const [revision, status] of [
      [1, 'deployed'],
      [3, 'failed'],
    ])
      await api.create(
        'helm',
        releaseRecord(namespace, 'shop', [manifest], { revision, status, method: 'csa' }),
      );
    expect(await migrate('--now')).toMatchObject({
      status: 'skipped',
      hint: expect.stringContaining('lost the record'),
    });
  });
});

describe.concurrent('beside a pipeline', () => {
  test.each(['kubectl', 'argocd'])('the server-side applier %s needs --from', async (manager) => {
    const { namespace, run, source } = await sandbox();
    const git = configMap(namespace, 'x', { both: '1', ours: '1' });
    await api.apply(manager, configMap(namespace, 'x', { both: '1', theirs: '1' }));
    await later();
    await api.apply('ci', git);
    const fix = (...flags) =>
      run('fix', '-n', namespace, '--to=ci', ...source(git), '--take-edits', '--yes', ...flags);
    await fix();
    expect((await api.apply('ci', git)).data).toHaveProperty('theirs');
    await fix('--from', manager);
    expect((await api.apply('ci', git)).data).toEqual(git.data);
  });

  test('so does a client-side one that deploys other keys', async () => {
    const { namespace, run, source } = await sandbox();
    const git = configMap(namespace, 'x', { ours: '1', more: '1' });
    await api.clientSideApply(KUBECTL, configMap(namespace, 'x', { theirs: '1' }));
    await later();
    await api.apply('Terraform', git);
    await run('fix', '-n', namespace, ...source(git), '--yes');
    expect((await api.get(git)).data).toHaveProperty('theirs');
  });
});

test.concurrent.each([0, 1])(
  'a controller that applies its own fields beside the last-applied annotation is not the deployer (%i applies later)',
  async (reapplies) => {
    const { namespace, scan } = await sandbox('sa/app');
    const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'app', namespace } };
    await api.clientSideApply(KUBECTL, labelled(account, { team: 'a' }));
    await api.apply('registry-agent', {
      ...account,
      imagePullSecrets: [{ name: 'pull' }],
      secrets: [{ name: 'pull' }],
    });
    if (reapplies) await later().then(() => api.clientSideSync(KUBECTL, labelled(account, { team: 'b' })));
    expect((await scan()).target).toBe(KUBECTL);
  },
);

test.concurrent(
  'a ConfigMap that kubectl deployed empty is still its own once a person fills it',
  async () => {
    const { namespace, scan } = await sandbox('cm/x');
    const empty = configMap(namespace, 'x');
    await api.clientSideApply(KUBECTL, empty);
    await api.patch('kubectl-edit', empty, { data: { a: '1' } });
    expect((await scan()).target).toBe(KUBECTL);
  },
);
