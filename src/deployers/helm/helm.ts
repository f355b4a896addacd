import type { Deployer } from '../deployer.js';
import { helmsKeepMarkOn } from './deletion.js';
import { recordedInRelease, releaseNamedBy } from './recorded.js';

export const helm: Deployer = {
  manager: 'helm',
  marks: /^(meta\.helm\.sh\/|app\.kubernetes\.io\/managed-by$)/,
  lastResort: true,
  prunes: 'at-next-deploy',
  nextApply: 'your next `helm upgrade`',
  usesRelease: true,
  tracks: (object) => releaseNamedBy(object) !== undefined,
  recorded: recordedInRelease,
  keepMarkOn: helmsKeepMarkOn,
  clientSide: {
    managers: ['helm'],
    cure: 'upgrade the release with Helm 4 and --server-side=true (by default a Helm 3 release stays client-side)',
  },
  whenLeft:
    'Do not run `helm uninstall` on the old release, if it still exists: it would delete the objects that Helm no longer deploys.',
};
