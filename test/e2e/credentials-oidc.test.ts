import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { besideKubectl, expectRefusal, folderWith } from '../kube/beside-kubectl.js';
import { base64 } from '../support/certificates.js';
import { startProxy } from '../support/proxy.js';
import { server } from '../support/shared-server.js';

const both = besideKubectl();

const jwt = (seconds) =>
  [{ alg: 'none' }, { exp: Math.floor(Date.now() / 1000) + seconds }, 'do-not-print']
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');

/**
 * One server is both an issuer, below /dex, and a front for the cluster that takes only its ID tokens.
 * `secretIn` is where it wants the client's secret, and with `rotates` each refresh token is good once.
 */
async function issuer({ secretIn = 'header', rotates = true, config = {} } = {}) {
  const state = { idToken: jwt(3600), refreshToken: 'do-not-print-0', grants: 0 };
  const front = await startProxy(server, (request, { respond, fail }) => {
    const { path, headers, body } = request;
    if (path === '/dex/.well-known/openid-configuration')
      return respond(200, { token_endpoint: `${front.url}/dex/token` });
    if (path !== '/dex/token') {
      if (headers.authorization !== `Bearer ${state.idToken}`) fail(401, 'Unauthorized');
      headers.authorization = `Bearer ${server.token}`;
      return;
    }
    const form = new URLSearchParams(body);
    const isClient =
      secretIn === 'header'
        ? headers.authorization === `Basic ${base64('cli:s%2Bcret')}`
        : form.get('client_id') === 'cli' && form.get('client_secret') === 's+cret';
    if (form.get('grant_type') !== 'refresh_token' || form.get('refresh_token') !== state.refreshToken)
      return respond(400, { error: 'invalid_grant', error_description: body });
    if (!isClient) return respond(401, { error: 'invalid_client' });
    state.grants++;
    if (rotates) state.refreshToken = `do-not-print-${state.grants}`;
    respond(200, {
      access_token: 'a',
      id_token: state.idToken,
      ...(rotates && { refresh_token: state.refreshToken }),
    });
  });
  onTestFinished(() => front.stop());

  const clusters = { ...JSON.parse(readFileSync(front.kubeconfig, 'utf8')), users: undefined };
  clusters.contexts.push({ ...clusters.contexts[0], name: 'other' });
  const dir = folderWith({ clusters, users: '' });
  const usersFile = join(dir, 'users');
  const settings = {
    'idp-issuer-url': `${front.url}/dex/`,
    'idp-certificate-authority-data': base64(front.ca),
    'client-id': 'cli',
    'client-secret': 's+cret',
    'id-token': jwt(-60),
  };
  /** Writes the kubeconfig as it is after a login, once the ID token has expired. */
  function logIn(changes = config) {
    const provider = {
      name: 'oidc',
      config: { ...settings, 'refresh-token': state.refreshToken, ...changes },
    };
    const users = [
      { name: 'bystander', user: { token: 'on' } },
      { name: 'test', user: { 'auth-provider': provider } },
    ];
    writeFileSync(usersFile, JSON.stringify({ apiVersion: 'v1', kind: 'Config', users }, null, 8));
  }
  logIn();
  const saved = () => parse(readFileSync(usersFile, 'utf8'), { version: '1.1' }).users;
  return { state, logIn, saved, usersFile, kubeconfig: [join(dir, 'clusters'), usersFile].join(delimiter) };
}

it('uses an ID token that is still good, and asks the issuer nothing', async () => {
  const { state, logIn, kubeconfig } = await issuer();
  logIn({ 'id-token': state.idToken });
  await both.succeed({ kubeconfig });
  expect(state.grants).toBe(0);
});

it.each([
  ['has expired', {}],
  ['is absent, where the secret goes in the form', { secretIn: 'form', config: { 'id-token': undefined } }],
])('refreshes an ID token that %s, and saves what kubectl saves', async (_, options) => {
  const { state, logIn, saved, usersFile, kubeconfig } = await issuer(options);
  const { mode } = statSync(usersFile);
  await both.succeed({ kubeconfig }, (_result, program) => {
    const [bystander, { user }] = saved();
    expect(bystander.user).toEqual({ token: 'on' });
    expect(user['auth-provider'].config).toMatchObject({
      'client-secret': 's+cret',
      'id-token': state.idToken,
      'refresh-token': state.refreshToken,
    });
    if (program === 'kubectl') logIn();
  });
  expect([state.grants, statSync(usersFile).mode]).toEqual([2, mode]);
  expect((await both.kubectl({ kubeconfig })).code).toBe(0);
});

it('leaves the kubeconfig alone where the refresh token stays good', async () => {
  const { state, usersFile, kubeconfig } = await issuer({ rotates: false });
  const before = readFileSync(usersFile, 'utf8');
  expect((await both.fieldmend({ kubeconfig })).code).toBe(0);
  expect([state.grants, readFileSync(usersFile, 'utf8')]).toEqual([1, before]);
});

it('spends a refresh token once for all the contexts that share it', async () => {
  const { state, kubeconfig } = await issuer();
  const { code, json } = await both.fieldmend({ kubeconfig, args: ['--all-contexts'] });
  expect([code, json.objects.length, state.grants]).toEqual([0, 2, 1]);
});

it.each([
  [{ 'refresh-token': 'do-not-print-revoked' }, /gave no new ID token \(invalid_grant\).*Log in again/],
  [{ 'refresh-token': undefined }, /has expired, and a refresh needs refresh-token/],
  [{ 'idp-certificate-authority-data': undefined }, /issuer .* cannot be reached: TLS failed/],
])('says why it cannot refresh (%#)', async (config, message) => {
  const { kubeconfig } = await issuer({ config });
  await both.fail({ kubeconfig }, message);
});

it('names an issuer address that is not an https URL', async () => {
  const { kubeconfig } = await issuer({ config: { 'idp-issuer-url': 'dex' } });
  expectRefusal(await both.fieldmend({ kubeconfig }), /is not an https URL/);
});
