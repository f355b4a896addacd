import type { Deployer } from './deployer.js';

// Deployers that are known by their entries alone.

export const configSync: Deployer = {
  manager: 'configsync.gke.io',
  marks: /^((configsync|configmanagement)\.gke\.io\/|config\.k8s\.io\/|app\.kubernetes\.io\/managed-by$)/,
  worksOn: { managers: ['configsync.gke.io'], kinds: /^(configsync\.gke\.io|kpt\.dev)\// },
};

export const rancherFleet: Deployer = {
  manager: 'fleetagent',
  marks: /^(objectset\.rio\.cattle\.io\/|meta\.helm\.sh\/|app\.kubernetes\.io\/managed-by$)/,
  worksOn: { managers: ['fleetagent'], kinds: /^fleet\.cattle\.io\// },
  clientSide: {
    managers: ['fleetagent'],
    cure: 'upgrade to Fleet 0.15 or later, which applies server-side, and redeploy',
  },
};
