export { ALLOCATED, isAllocated, maskAllocations } from './allocated.js';
export {
  changesBetween,
  changesBeyond,
  namePaths,
  realChanges,
  redactChanges,
  restartsPods,
  type Change,
  type Forecast,
} from './changes.js';
export { except, findCulprits } from './culprits.js';
export { comingBack, findDefaults, mayDependOnOthers } from './defaults.js';
export type { DryRuns, Trial } from './dry-runs.js';
export { omittedKeys, withKeys } from './list-keys.js';
export { entryWithOtherPaths, findUnowned } from './orphans.js';
export { pendingDeletions } from './pending.js';
export { forbiddenNulls, projectApply, type Projection } from './prune.js';
export { restoreValues, type Restoration } from './restore.js';
export { judgeReconcile } from './verdict.js';
