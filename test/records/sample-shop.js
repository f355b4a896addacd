// The objects on which the runs in fixtures/ were made, so they never change.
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
