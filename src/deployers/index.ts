export { appTitle, type AppFailure, type AppReport, type ReleaseName } from './apps/app.js';
export { loadApps, type Apps } from './apps/apps.js';
export { deployedState, readRecords, type Deployed } from './delivery/delivery.js';
export { MovedReleases } from './helm/moved.js';
export { Releases, type ReleaseRevision } from './helm/releases.js';
export { deployerNamed, DEPLOYERS } from './list.js';
