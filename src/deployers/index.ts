export { accountFor, type Account, type Standing } from './accounts/account.js';
export type { Claimant } from './accounts/claims.js';
export { byLastWrite, spentMarksOn, wayOutOfContest, wordsToMark, type Contest } from './accounts/contest.js';
export { idOfApp, Listings, NOT_ALL_RELEASES, releaseInAppFlag, type Lister } from './accounts/listings.js';
export {
  appName,
  appTitle,
  type App,
  type AppFailure,
  type AppReport,
  type ReleaseName,
} from './apps/app.js';
export { isMarkOf, loadApps, STILL_LISTS, type Apps } from './apps/apps.js';
export type { Occasion } from './apps/deletion.js';
export { hasHookMark } from './argocd/sync.js';
export type { Deploy } from './command/deploy-command.js';
export { CORRECT_THE_TYPE } from './command/rendering.js';
export { concealer, withoutAnyPart, type TypedValue } from './command/typed-values.js';
export { deployedState, type Deployed } from './delivery/delivery.js';
export { asApplied } from './delivery/manifest.js';
export { readRecords } from './delivery/read-records.js';
export { IGNORE_MARK } from './delivery/skips.js';
export { isKeptByUpgrade } from './helm/deletion.js';
export { copiesIn, manifestsIn } from './helm/record.js';
export { lostApi, releaseNamedBy } from './helm/recorded.js';
export { revisionsOf, upgradedFrom, type ReleaseRevision } from './helm/releases.js';
export { deployerNamed, DEPLOYERS, isAppType, nextApplyBy } from './list.js';
export type { Checkout } from './render/checkout.js';
export { NotRendered, type AppManifests, type AppRenderer, type Origin } from './render/renderer.js';
export { secondRender } from './render/second-render.js';
export type { Stated } from './stated.js';
