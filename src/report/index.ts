export { knownFrom } from './baseline.js';
export { ReportBuilder } from './builder.js';
export type { Invocation } from './describe-apply.js';
export { describeExplanation, describeResult } from './describe.js';
export { AUTHORS } from './formats/differences.js';
export { dayOf } from './formats/words.js';
export type { DifferenceReport, FieldReport, ObjectReport, Report } from './model.js';
export {
  driftOf,
  fieldDriftOf,
  isBlocked,
  isKept,
  isPruned,
  isWritten,
  needsAllowing,
  staysBlocked,
} from './totals.js';
