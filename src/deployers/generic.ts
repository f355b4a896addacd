import { RECONCILES, type Deployer } from './deployer.js';
import { recordedInRelease, releaseNamedBy } from './helm/recorded.js';

// Controllers whose apps fieldmend does not read.

export const configSync: Deployer = {
  ...RECONCILES,
  manager: 'configsync.gke.io',
  sharesObjects: true,
  marks: /^((configsync|configmanagement)\.gke\.io\/|config\.k8s\.io\/|app\.kubernetes\.io\/managed-by$)/,
  atWork: (type) => /^(configsync\.gke\.io|kpt\.dev)\//.test(type) && ['configsync.gke.io'],
};

export const rancherFleet: Deployer = {
  manager: 'fleetagent',
  isController: true,
  prunes: 'at-next-deploy',
  nextApply: "Fleet's next deploy of the bundle",
  usesRelease: true,
  recorded: recordedInRelease,
  overwrites: (_manifest, live, { forcedByFleet }) => ({
    replaces: forcedByFleet?.has(releaseNamedBy(live)?.name ?? ''),
  }),
  marks: /^(objectset\.rio\.cattle\.io\/|meta\.helm\.sh\/|app\.kubernetes\.io\/managed-by$)/,
  atWork: (type) => /^fleet\.cattle\.io\//.test(type) && ['fleetagent'],
  tracks: ({ metadata }) => metadata.labels?.['objectset.rio.cattle.io/hash'] !== undefined,
  clientSide: {
    managers: ['fleetagent'],
    cure: 'install the bundle afresh under Fleet 0.15 or later (an older release stays client-side when Fleet is upgraded)',
  },
};
