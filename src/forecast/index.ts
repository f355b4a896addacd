export { ALLOCATED, isAllocated, maskAllocations } from './allocated.js';
export {
  changesBetween,
  changesBeyond,
  namePaths,
  realChanges,
  redactChanges,
  type Change,
  type Forecast,
} from './changes.js';
export { except, findCulprits } from './culprits.js';
export { comingBack, findDefaults, mayDependOnOthers } from './defaults.js';
export type { DryRuns, Trial } from './dry-runs.js';
export { healthBefore, healthOf, type Health } from './health.js';
export { omittedKeys, withKeys } from './list-keys.js';
export { mergeOver } from './merge.js';
export { entryWithOtherPaths, findUnowned } from './orphans.js';
export { pendingDeletions } from './pending.js';
export { absorbed, forbiddenNulls, leftEmpty, projectApply, type Projection } from './prune.js';
export { progressOf, restoreValues, type Restoration } from './restore.js';
export { restartsPods } from './rollout.js';
export { takenValues, unforecastChanges } from './taken.js';
export { judgeReconcile, type Promised, type Verdict } from './verdict.js';
