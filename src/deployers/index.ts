export { appTitle, type AppFailure, type AppReport } from './apps/app.js';
export { loadApps, type Apps } from './apps/apps.js';
export { orUndefined } from './apps/read-apps.js';
export { deployedState, readRecords, type Deployed } from './delivery/delivery.js';
export { MovedReleases } from './helm/moved.js';
export { Releases, type ReleaseName, type ReleaseRevision } from './helm/releases.js';
export { deployerNamed, DEPLOYERS } from './list.js';
