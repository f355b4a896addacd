import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { besideKubectl, expectRefusal, folderWith } from '../kube/beside-kubectl.js';
import { open, read } from '../kube/fixtures.js';
import { base64 } from '../support/certificates.js';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { run } from '../support/processes.js';
import { startProxy } from '../support/proxy.js';
import { CLI, cliEnvironment } from '../support/run-cli.js';
import { api, server } from '../support/shared-server.js';

const both = besideKubectl();
const withUser = (user) => ({ kubeconfig: writeKubeconfig(server, { user }) });
const { cert, key } = server.clientCertificate;

/** A JWT that may list the namespace's ConfigMaps. */
async function serviceAccountToken() {
  const { namespace } = both;
  const metadata = { name: 'reader', namespace };
  const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata };
  const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata };
  await api.apply('test-setup', account);
  await api.apply('test-setup', {
    ...rbac,
    kind: 'Role',
    rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['list'] }],
  });
  await api.apply('test-setup', {
    ...rbac,
    kind: 'RoleBinding',
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'reader' },
    subjects: [{ kind: 'ServiceAccount', ...metadata }],
  });
  const { status } = await api.request('POST', `${await api.path(account)}/token`, { body: { spec: {} } });
  return status.token;
}

describe('the kubeconfig', () => {
  it('is merged from KUBECONFIG: the first to set a name wins, and paths are relative to their own file', async () => {
    const folder = folderWith({
      'a/config': `
        current-context: first
        contexts: [{name: first, context: {cluster: shared, user: shared}}]
        users: [{name: shared, user: {tokenFile: token}}]`,
      'a/token': `${server.token}\n`,
      empty: '',
      'b/config': `
        current-context: second
        contexts: [{name: first, context: {cluster: absent}}]
        users: [{name: shared, user: {token: do-not-print, as: nobody}}]
        clusters: [{name: shared, cluster: {server: "${server.url}", certificate-authority: ../ca.crt}}]`,
      'ca.crt': server.ca,
    });
    const files = ['missing', 'empty', 'a/config', 'b/config', 'a/config'].map((name) => join(folder, name));
    await both.succeed({ kubeconfig: ['', ...files].join(delimiter) });
  });

  it('is ~/.kube/config by default', async () => {
    const home = folderWith({ '.kube/config': readFileSync(server.kubeconfig, 'utf8') });
    await both.succeed({ home, env: { KUBECONFIG: undefined } });
  });

  it('is --kubeconfig alone where that is given, which must exist', async () => {
    await both.succeed({ ...withUser({ token: 'wrong' }), args: ['--kubeconfig', server.kubeconfig] });
    const args = ['--kubeconfig', join(folderWith({}), 'absent')];
    await both.fail({ kubeconfig: server.kubeconfig, args }, /absent does not exist/);
  });

  const asYaml = () => `current-context: c
contexts: [{name: c, context: {cluster: c, user: c}}]
clusters: [{name: c, cluster: {server: "${server.url}", insecure-skip-tls-verify: yes}}]
users: [{name: c, user: {token: ${server.token}}}]
`;

  it.each([
    ['as PowerShell saves it', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['up to the end of its first document', (text) => `---\n${text}---\ncurrent-context: other\n`],
  ])('is read %s', async (_, save) => {
    const kubeconfig = join(folderWith({}), 'config');
    writeFileSync(kubeconfig, save(asYaml()));
    await both.succeed({ kubeconfig });
  });

  it('may be a pipe, for a whole fleet too', async () => {
    const script = '"$0" "$1" scan cm --all-contexts --kubeconfig <(echo "$2")';
    const result = await run('bash', ['-c', script, process.execPath, CLI, asYaml()], {
      env: cliEnvironment(),
    });
    expect(result).toMatchObject({ code: 0, stderr: '' });
  });

  it.each([
    [
      { 'certificate-authority-data': base64('do-not-print') },
      /authority is not a PEM certificate in base64/,
    ],
    [
      { 'certificate-authority-data': undefined, 'certificate-authority': 'absent' },
      /authority cannot be read.*absent/,
    ],
  ])('is blamed for a bad certificate authority (%#)', async (cluster, message) => {
    await both.fail({ kubeconfig: writeKubeconfig(server, { cluster }) }, message);
  });

  it('must have the context', async () => {
    await both.fail(
      { kubeconfig: server.kubeconfig, args: ['--context', 'tset'] },
      /no context "tset".*"test"/,
    );
  });

  // kubectl would try localhost:8080, which is not the test's to call.
  it('must exist', async () => {
    expectRefusal(await both.fieldmend({}), /No kubeconfig.*--kubeconfig/);
  });
});

describe('a user', () => {
  it('logs in with a client certificate, inline or in files', async () => {
    await both.succeed(withUser({ 'client-certificate-data': base64(cert), 'client-key-data': base64(key) }));
    const user = { 'client-certificate': 'pki/me.crt', 'client-key': './pki/me.key' };
    const dir = folderWith({ 'pki/me.crt': cert, 'pki/me.key': key });
    await both.succeed({ kubeconfig: writeKubeconfig(server, { user, dir }) });
  });

  it('sends a username and password as kubectl does, for a proxy that takes them', async () => {
    const user = { username: 'zoë', password: 'do-not-print: é' };
    const proxy = await startProxy(
      server,
      (request, { fail }) => {
        if (request.headers.authorization !== `Basic ${base64('zoë:do-not-print: é')}`)
          fail(401, 'Unauthorized');
        request.headers.authorization = `Bearer ${server.token}`;
      },
      { user },
    );
    onTestFinished(() => proxy.stop());
    await both.succeed({ kubeconfig: proxy.kubeconfig });
    await both.fail(withUser(user), /given no credentials.*ignores a username and password/);
  });

  it('falls back on token while tokenFile is empty', async () => {
    const tokenFile = join(folderWith({ token: '\n' }), 'token');
    await both.succeed(withUser({ token: server.token, tokenFile }));
    await both.fail(withUser({ tokenFile }), /token file .* is empty/);
  });

  it('prefers tokenFile to token', async () => {
    const tokenFile = join(folderWith({ token: server.token }), 'token');
    await both.succeed(withUser({ token: 'outdated', tokenFile }));
  });

  it.each([
    [{ token: 'do-not-print' }, /rejected the credentials/],
    [{ token: 'do-not-print\nat all' }, /cannot be sent/],
    [{ 'auth-provider': { name: 'openstack' } }, /no auth-provider called "openstack"/],
    [{ tokenFile: 'absent' }, /no such file.*absent/],
    [
      { 'client-certificate-data': base64(cert), 'client-key-data': base64('do-not-print') },
      /not a usable pair/,
    ],
  ])('is told of bad credentials (%#)', async (user, message) => {
    await both.fail(withUser(user), message);
  });
});

describe('impersonation sends the headers that kubectl sends', () => {
  const inKubeconfig = {
    as: 'zoë',
    // kubectl 1.22 ignores it.
    'as-uid': server.version.startsWith('1.22.') ? undefined : '7',
    'as-groups': ['a', 'system:masters'],
    'as-user-extra': { 'example.com/why': ['audit'] },
  };

  it.each([
    ['from flags', {}, ['--as', 'jo', '--as-group', 'a', '--as-group', 'system:masters']],
    ['from the kubeconfig', inKubeconfig, []],
    ['from flags over the kubeconfig', inKubeconfig, ['--as', 'jo', '--as-group', 'system:masters']],
  ])('%s', async (_, user, args) => {
    const proxy = await startProxy(server, undefined, { user: { token: server.token, ...user } });
    onTestFinished(() => proxy.stop());
    // The proxy joins repeated headers, so the groups are put right for the server.
    const sent = [];
    proxy.hook = ({ headers }) => {
      sent.push(
        Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith('impersonate-'))),
      );
      headers['impersonate-group'] = headers['impersonate-group'].split(', ');
    };
    await both.succeed({ kubeconfig: proxy.kubeconfig, args });
    expect(sent[0]).toHaveProperty('impersonate-user');
    expect(sent).toEqual(sent.map(() => sent[0]));
  });
});

it("has only the impersonated user's rights", async () => {
  const options = { kubeconfig: server.kubeconfig, args: ['--as', 'nobody'] };
  const [theirs, ours] = await Promise.all([both.kubectl(options), both.fieldmend(options)]);
  expect(ours.code).toBe(3);
  expect(ours.json.errors).toEqual([expect.objectContaining({ resource: 'configmaps' })]);
  expect(theirs.stderr).toContain(ours.json.errors[0].message);
  await both.succeed({
    ...options,
    args: [...options.args, '--as-group', 'x', '--as-group', 'system:masters'],
  });
});

describe('in a pod', () => {
  const { hostname, port } = new URL(server.url);
  const env = { KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port };

  const mountedServiceAccount = async () =>
    folderWith({ token: await serviceAccountToken(), 'ca.crt': server.ca, namespace: both.namespace });

  it('uses the service account and its namespace, unless there is a kubeconfig', async () => {
    const serviceAccountFolder = await mountedServiceAccount();
    const variables = { ...env, POD_NAMESPACE: '', KUBECONFIG: join(serviceAccountFolder, 'absent') };
    Object.entries(variables).forEach(([name, value]) => vi.stubEnv(name, value));
    onTestFinished(() => void vi.unstubAllEnvs());
    const cluster = await open(undefined, { serviceAccountFolder });
    expect(await read(cluster, { args: ['cm'] })).toMatchObject({ names: ['ConfigMap/proof'], gaps: [] });
    expect((await open(server.kubeconfig, { serviceAccountFolder })).context).toBe('test');
  });

  it.each([
    ['none', undefined, {}, 'of-the-pod'],
    ['none, and POD_NAMESPACE is set', undefined, { POD_NAMESPACE: 'downward' }, 'downward'],
    ['default', 'default', {}, 'default'],
    ['its own', 'shop', { POD_NAMESPACE: 'downward' }, 'shop'],
    ['none, outside a pod', undefined, { KUBERNETES_SERVICE_HOST: '', POD_NAMESPACE: 'downward' }, 'default'],
  ])('the namespace of a context that has %s', async (_, namespace, variables, expected) => {
    const serviceAccountFolder = folderWith({ token: 'unused', namespace: 'of-the-pod\n' });
    for (const [name, value] of Object.entries({ ...env, POD_NAMESPACE: '', ...variables }))
      vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    const cluster = await open(writeKubeconfig(server, { namespace }), { serviceAccountFolder });
    expect(cluster.namespace).toBe(expected);
  });

  // In a mount namespace of its own, so that nothing is written to the real /var/run.
  const MOUNTED = '/var/run/secrets/kubernetes.io/serviceaccount';
  const inPod = (script) => ['-rm', 'sh', '-c', `mount -t tmpfs tmpfs /var/run && ${script}`];

  it.runIf(spawnSync('unshare', inPod('true')).status === 0)('finds it where kubectl does', async () => {
    const script = inPod(`mkdir -p ${MOUNTED} && cp "$0"/* ${MOUNTED} && exec "$@"`);
    const folder = await mountedServiceAccount();
    for (const [context, kubeconfig] of Object.entries({
      'in-cluster': undefined,
      test: server.kubeconfig,
    })) {
      const start = (...command) =>
        run('unshare', [...script, folder, ...command], { env: cliEnvironment({ env, kubeconfig }) });
      expect((await start(server.kubectl, 'get', 'cm', '-o', 'name')).stdout).toBe('configmap/proof\n');
      const { stdout } = await start(process.execPath, CLI, 'scan', 'cm', '--all', '-o', 'json');
      expect(JSON.parse(stdout).objects).toMatchObject([{ context, name: 'proof' }]);
    }
  });
});
