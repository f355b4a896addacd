export {
  heldNeedsAttention,
  isUpkeep,
  judgeDifference,
  leavesCreatorsDefault,
  needsAttention,
  type JudgedDifference,
} from './attention.js';
export { isEntitled, stuckOrHeld, type StuckOrHeld } from './blockers.js';
export { withoutDefaults } from './client-side.js';
export {
  frees,
  hasDeleterEntry,
  moves,
  removes,
  valuePaths,
  type Decision,
  type Findings,
  type Plan,
  type SubjectWithPolicy,
} from './decision.js';
export { withOverrides } from './overrides.js';
export { planObject, planStatus, planWithoutFields } from './plan.js';
export {
  fixIntent,
  mayDeleteNow,
  migrateIntent,
  onlyUnblocks,
  takesOrphans,
  withIntent,
  type Intent,
  type Role,
} from './presets.js';
export { applyRelabels, goalVersion, workingVersion } from './relabels.js';
export { isStale, roleOf } from './roles.js';
export { needsConsent, whyNeedsSource, whySkipped } from './skips.js';
export { deletesNow, shouldNotWait } from './timing.js';
