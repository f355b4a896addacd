const KUBECTL = 'kubectl-client-side-apply';
const FLUX = 'kustomize-controller';

const manifest = (apiVersion, kind, namespace, name, content) => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
  ...content,
});

export const configMap = (namespace, name, data) => manifest('v1', 'ConfigMap', namespace, name, { data });

function deployment(namespace, name, env, spec) {
  const labels = { app: name };
  const container = {
    name,
    image: `${name}:1.4`,
    env: Object.entries(env).map(([name, value]) => ({ name, value })),
  };
  const template = { metadata: { labels }, spec: { containers: [container] } };
  return manifest('apps/v1', 'Deployment', namespace, name, {
    spec: { ...spec, selector: { matchLabels: labels }, template },
  });
}

/** Objects that were deployed one way and are now Flux's. Returns what Git holds for `web`. */
export async function createShop(api, shop, billing = shop) {
  const adopt = async (deployer, before, git = before) => {
    await (deployer === KUBECTL ? api.clientSideApply(deployer, before) : api.create(deployer, before));
    await api.apply(FLUX, git);
    return git;
  };
  const service = (namespace, name) =>
    manifest('v1', 'Service', namespace, name, { spec: { selector: { app: name }, ports: [{ port: 80 }] } });
  const secret = (data) => manifest('v1', 'Secret', billing, 'gateway', { data });
  const env = { LOG_LEVEL: 'info' };

  const web = await adopt(
    KUBECTL,
    deployment(shop, 'web', { ...env, LEGACY_CART: 'on' }, { replicas: 5 }),
    deployment(shop, 'web', env),
  );
  await adopt(KUBECTL, service(shop, 'web'));
  for (const namespace of new Set([shop, billing])) {
    await adopt(
      KUBECTL,
      configMap(namespace, 'flags', { search: 'v2', beta: 'true' }),
      configMap(namespace, 'flags', { search: 'v2' }),
    );
  }
  await adopt('argocd-application-controller', deployment(billing, 'invoices', env));
  await adopt(KUBECTL, secret({ current: 'YQ==', previous: 'Yg==' }), secret({ current: 'YQ==' }));
  await api.patch('kubectl-edit', await api.apply(FLUX, configMap(shop, 'limits', { rate: '10' })), {
    data: { burst: '50' },
  });
  await api.clientSideApply(KUBECTL, configMap(shop, 'scratch', { note: 'not in Git' }));
  await api.apply(FLUX, service(billing, 'invoices'));
  return web;
}
