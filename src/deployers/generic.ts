import type { Deployer } from './deployer.js';

// Deployers that are known by their entries alone.

export const configSync: Deployer = {
  manager: 'configsync.gke.io',
  marks: /^((configsync|configmanagement)\.gke\.io\/|config\.k8s\.io\/|app\.kubernetes\.io\/managed-by$)/,
  atWork: (type) => /^(configsync\.gke\.io|kpt\.dev)\//.test(type) && ['configsync.gke.io'],
};

export const rancherFleet: Deployer = {
  manager: 'fleetagent',
  marks: /^(objectset\.rio\.cattle\.io\/|meta\.helm\.sh\/|app\.kubernetes\.io\/managed-by$)/,
  atWork: (type) => /^fleet\.cattle\.io\//.test(type) && ['fleetagent'],
  tracks: ({ metadata }) => metadata.labels?.['objectset.rio.cattle.io/hash'] !== undefined,
  clientSide: {
    managers: ['fleetagent'],
    cure: 'upgrade to Fleet 0.15 or later, which applies server-side, and redeploy',
  },
};
