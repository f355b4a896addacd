import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { besideKubectl, expectRefusal, folderWith } from '../kube/beside-kubectl.js';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { server } from '../support/shared-server.js';

const apiVersion = 'client.authentication.k8s.io/v1';
const HEAD = 'apiVersion: kubectl.config.k8s.io/v1beta1\nkind: Preference\n';
const DENY = `${HEAD}credentialPluginPolicy: DenyAll\n`;
const allow = (entry) => `${HEAD}credentialPluginPolicy: Allowlist\ncredentialPluginAllowlist: [${entry}]\n`;
const answer = JSON.stringify({ apiVersion, kind: 'ExecCredential', status: { token: server.token } });
const LOGIN = `#!/bin/sh\n: > "$0.ran"\necho '${answer}'\n`;
const both = besideKubectl();

/** A home with two plugins called sso, of which bin/sso is on PATH. `~` in a text stands for the home. */
async function scan(kuberc, { command = 'sso', env = {}, execEnv = [], user = undefined } = {}) {
  const home = folderWith({ 'bin/sso': LOGIN, 'other/sso': LOGIN, '.kube/.keep': '' });
  const inHome = (value) => JSON.parse(JSON.stringify(value).replaceAll('~', home));
  if (kuberc !== undefined) writeFileSync(join(home, '.kube', 'kuberc'), inHome(kuberc));
  const exec = { apiVersion, command, env: execEnv, interactiveMode: 'Never' };
  const result = await both.fieldmend({
    home,
    kubeconfig: writeKubeconfig(server, { user: inHome(user ?? { exec }) }),
    env: { PATH: join(home, 'bin') + delimiter + process.env.PATH, ...inHome(env) },
  });
  return { result, ran: ['bin', 'other'].filter((folder) => existsSync(join(home, folder, 'sso.ran'))) };
}

describe.concurrent("a kuberc's credentialPluginPolicy", () => {
  it.each([
    ['with no policy', HEAD, {}],
    ['that is empty', '', {}],
    ['AllowAll', `${HEAD}credentialPluginPolicy: AllowAll`, {}],
    ['by name', allow('{command: aws}, {command: sso}'), {}],
    ["by kubectl 1.35's key", allow('{name: sso}'), {}],
    ['by path, called by name', allow('{command: ~/bin/sso}'), {}],
    ['by name, called by path', allow('{command: sso}'), { command: '~/bin/sso' }],
    [
      "whatever the plugin's own PATH",
      allow('{command: sso}'),
      { execEnv: [{ name: 'PATH', value: '~/other' }] },
    ],
    ['under KUBERC=off', DENY, { env: { KUBERC: 'off' } }],
    ['under KUBECTL_KUBERC=false', DENY, { env: { KUBECTL_KUBERC: 'false' } }],
  ])('lets the plugin run: %s', async (_, kuberc, options) => {
    const { result, ran } = await scan(kuberc, options);
    expect({ code: result.code, ran }, result.stderr).toEqual({ code: 0, ran: ['bin'] });
  });

  it.each([
    ['DenyAll', DENY, {}, /kuberc does not let the credential plugin sso run\. If you trust/],
    ['in a later document', `kind: Other\n---\n${DENY}`, {}, /does not let/],
    ['another name', allow('{command: aws}'), {}, /does not let/],
    ['the same name elsewhere', allow('{command: sso}'), { command: '~/other/sso' }, /does not let/],
    ['KUBERC', undefined, { env: { KUBERC: join(folderWith({ rc: DENY }), 'rc') } }, /does not let/],
    ['a missing KUBERC', HEAD, { env: { KUBERC: '~/absent' } }, /absent cannot be read \(ENOENT\)/],
    ['a mistyped policy', `${HEAD}credentialPluginPolicy: denyall`, {}, /other than AllowAll/],
    ['an empty list', allow(''), {}, /needs a credentialPluginAllowlist/],
    ['an entry of two minds', allow('{command: sso, name: aws}'), {}, /has one command/],
    ['a list with no policy', `${HEAD}credentialPluginAllowlist: [{command: sso}]`, {}, /not the policy/],
    ['broken YAML', `${DENY}a: b: c\n`, {}, /not valid YAML \(line 4\)/],
    [
      "an auth-provider's command",
      allow('{command: sso}'),
      { user: { 'auth-provider': { name: 'gcp', config: { 'cmd-path': '~/bin/sso' } } } },
      /cmd-path/,
    ],
  ])('stops the plugin: %s', async (_, kuberc, options, message) => {
    const { result, ran } = await scan(kuberc, options);
    expectRefusal(result, message);
    expect(ran).toEqual([]);
  });

  it('has no say over a token', async () => {
    const { result } = await scan(DENY, { user: { token: server.token } });
    expect(result.json.objects).toMatchObject([{ name: 'proof' }]);
  });
});
