export { ALLOCATED, allocationsIn, isAllocated, maskAllocations } from './allocated.js';
export {
  changesBetween,
  changesBeyond,
  mapChanges,
  namePaths,
  realChanges,
  redactChanges,
  type Change,
  type Forecast,
} from './changes.js';
export { clientSidePatch, type MergePatch } from './client-side-patch.js';
export { except, findCulprits, split } from './culprits.js';
export {
  failsOnAnEntry,
  UNMERGEABLE,
  type DryRunResult,
  type DryRuns,
  type Refused,
  type Sending,
} from './dry-runs.js';
export { mapsAppliedEmpty } from './empty-maps.js';
export { healthBefore, healthOf, isUnwatchable, observedGeneration, type Health } from './health.js';
export { omittedKeys, withKeys } from './list-keys.js';
export { mergeOver } from './merge.js';
export { claimsTaken, pendingDeletions } from './pending.js';
export {
  absorbed,
  forbiddenNulls,
  leftEmpty,
  projectApply,
  withoutRemoved,
  type Projection,
} from './prune.js';
export { readersOfChangedData } from './readers.js';
export { withoutComingValues } from './recorded.js';
export { progressOf, restoreValues, valuesAt, type Loss, type Restoration } from './restore.js';
export { restartsPods } from './rollout.js';
export {
  defines,
  fieldsLost,
  isAboutChangedRules,
  schemaChangeFor,
  schemaIn,
  type SchemaChange,
} from './schema-change.js';
export { movedBy, takenValues, unforecastChanges } from './taken.js';
export {
  describeUnknownFields,
  findUnknownFields,
  unknownFieldsIn,
  withoutUnknownFields,
} from './unknown-fields.js';
export { judgeReconcile, type Promised } from './verdict.js';
export { configReadBy, isCustomWorkload, referencesOf, type Reference } from './workload.js';
