// The objects on which the runs in fixtures/ were made, so they never change.
import { createHash } from 'node:crypto';
import { adopted, configMap, deployment } from '../support/objects.js';

export const SAMPLE_NAMESPACE = 'sample-shop';

/** Deploys each with kubectl and then with Flux. Resolves to `{ git, reconcile }` by name. */
export async function deploySampleShop(api, namespace) {
  const secret = (data) => ({ ...configMap(namespace, 'login', data), kind: 'Secret' });
  const histories = {
    flags: [
      configMap(namespace, 'flags', { mode: 'a', old: 'b' }),
      configMap(namespace, 'flags', { mode: 'a' }),
    ],
    patched: [
      configMap(namespace, 'patched', { mode: 'a', x: '1', y: '1', z: '1' }),
      configMap(namespace, 'patched', { mode: 'a' }),
    ],
    login: [secret({ user: 'YQ==', old: 'Yg==' }), secret({ user: 'YQ==' })],
    web: [
      deployment(namespace, 'web', { env: ['MODE', 'OLD'], replicas: 3 }),
      deployment(namespace, 'web', { env: ['MODE'] }),
    ],
  };
  const shop = {};
  for (const [name, [old, git]] of Object.entries(histories))
    shop[name] = { git, reconcile: await adopted(api, old, git) };
  return shop;
}

export const LARGE_NAMESPACE = 'sample-large';

/** Text that does not compress, and is the same every time. */
const noise = (seed) => createHash('shake256', { outputLength: 25_000 }).update(seed).digest('base64');

/**
 * Objects whose leftovers are too large for the head of a cluster's journal. They differ in risk, so each goes in a
 * wave of its own. Resolves to them as they are before the run.
 */
export async function deployLargeLeftovers(api, namespace) {
  const plain = (name) => configMap(namespace, name, { mode: 'a' });
  const olds = [
    configMap(namespace, 'noted', { mode: 'a' }, { annotations: { note: noise('note') } }),
    configMap(namespace, 'bulky', { mode: 'a', old: noise('old') }),
  ];
  for (const old of olds) await adopted(api, old, plain(old.metadata.name));
  return Promise.all(olds.map((old) => api.get(old)));
}
