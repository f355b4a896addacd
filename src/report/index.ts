export { compareObjects, hasFinding, ReportBuilder } from './builder.js';
export { reportOfNoStart, withDeployFindings } from './deploy-findings.js';
export { describeDifferences, describeMissingObject, differenceRows } from './describe-differences.js';
export { describeForecast, describePlan, objectWords, typeAndName } from './describe.js';
export type { Answer, Deletion, Explanation } from './explanation.js';
export { AUTHORS } from './formats/differences.js';
export { count, dayOf, PIPE_AGAIN } from './formats/words.js';
export {
  isFailing,
  type ApplyReport,
  type BlockerReport,
  type DifferenceReport,
  type FieldReport,
  type ObjectReport,
  type OwnershipReport,
  type RemedyReport,
  type Report,
  type RunHistory,
  type RunName,
  type RunReport,
} from './model.js';
export { findField, outlineOf, type Outline, type Party } from './outline.js';
export { driftOf, isBlocked, isKept, isPruned, isWritten, staysBlocked } from './totals.js';
