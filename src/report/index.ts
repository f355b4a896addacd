export { compareObjects, hasFinding, ReportBuilder } from './builder.js';
export { describeForecast, describePlan } from './describe.js';
export type { Answer, Deletion, Explanation } from './explanation.js';
export {
  isFailing,
  type ApplyReport,
  type BlockerReport,
  type FieldReport,
  type ObjectReport,
  type RemedyReport,
  type Report,
  type RunHistory,
  type RunReport,
} from './model.js';
export { findField, outlineOf, type Outline } from './outline.js';
export { isBlocked, isKept, isPruned } from './totals.js';
