import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { expect, it } from 'vitest';
import { listContexts } from '../../src/kube/connect.js';
import { tempDir } from '../support/processes.js';
import { failureOf, open } from './fixtures.js';

const TOKEN = 'do-not-print';

function file(text) {
  const path = join(tempDir('kubeconfig'), 'config');
  writeFileSync(path, text);
  return path;
}

const config = ({
  cluster = 'server: "https://127.0.0.1:1"',
  user = `token: ${TOKEN}`,
  current = 'prod',
}) => `
current-context: ${current}
contexts: [{name: prod, context: {cluster: c, user: u}}, {name: lost, context: {cluster: gone}}]
clusters: [{name: c, cluster: {${cluster}}}]
users: [{name: u, user: {${user}}}]
`;

it.each([
  ['', /No kubeconfig with a context/],
  ['just text', /is not a kubeconfig/],
  ['kind: Deployment', /is not a kubeconfig/],
  [`users:\n- user: {token: "${TOKEN}\n`, /not valid YAML \(line \d\)/],
  ['contexts: 3', /"contexts" that is not a list/],
  ['users: [{name: a}, {name: a}]', /defines the user "a" twice/],
  [config({ current: '""' }), /no current context/],
  [config({ current: 'prd' }), /no context "prd".*Did you mean "prod"/],
  [config({ current: 'lost' }), /cluster "gone" is not defined/],
  [config({ cluster: '' }), /has no server/],
  [config({ cluster: 'server: "ftp://a"' }), /not an http or https URL/],
  [config({ cluster: `server: "https://a", proxy-url: "ftp://me:${TOKEN}@b"` }), /its proxy is not/],
  [config({ cluster: 'server: "https://a", insecure-skip-tls-verify: "false"' }), /wrong type/],
  [
    config({ cluster: 'server: "https://a", insecure-skip-tls-verify: true, certificate-authority: a' }),
    /both/,
  ],
  [config({ user: `token: [${TOKEN}]` }), /wrong type for "token" in the user "u"/],
  [config({ user: 'exec: {args: a}' }), /wrong type for "exec"/],
  [config({ user: 'as-groups: [a]' }), /needs a user too/],
])('says what is wrong with kubeconfig %#', async (text, expected) => {
  const error = await failureOf(open(file(text)));
  expect(error.name).toBe('UsageError');
  expect(`${error.message} ${error.suggestion}`).toMatch(expected);
  expect(inspect(error)).not.toContain(TOKEN);
});

it('names the server without its password or a trailing slash', async () => {
  const cluster = await open(file(config({ cluster: `server: "https://me:${TOKEN}@127.0.0.1:1/k8s/"` })));
  expect(cluster).toMatchObject({ context: 'prod', server: 'https://127.0.0.1:1/k8s', namespace: 'default' });
});

it('lists the contexts in order', async () => {
  expect(await listContexts(file(config({})))).toEqual(['lost', 'prod']);
});
