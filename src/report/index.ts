export { compareObjects, hasFinding, ReportBuilder } from './builder.js';
export { describeForecast, describePlan, typeAndName, objectWords } from './describe.js';
export { describeDifferences, describeMissingObject, differenceRows } from './describe-differences.js';
export type { Answer, Deletion, Explanation } from './explanation.js';
export {
  isFailing,
  WHOLE_OBJECT,
  type DifferenceReport,
  type ApplyReport,
  type BlockerReport,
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
export { driftOf, isBlocked, isKept, isPruned, staysBlocked, isWritten } from './totals.js';
export { count, dayOf, PIPE_AGAIN } from './formats/words.js';
export { reportOfNoStart, withDeployFindings } from './deploy-findings.js';
export { AUTHORS } from './formats/differences.js';
