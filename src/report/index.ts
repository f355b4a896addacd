export { compareObjects, hasFinding, ReportBuilder } from './builder.js';
export { describeForecast, describePlan, type Surroundings } from './describe.js';
export type { Answer, Explanation, Fix } from './explanation.js';
export type { ChangeReport, ErrorReport, FieldReport, ObjectReport, Report, Status } from './model.js';
export { findField, nodesIn, outlineOf, type Outline } from './outline.js';
export {
  changesOf,
  collect,
  countFields,
  forecastTotals,
  groupBy,
  groupChanges,
  groupFields,
  groupKept,
  groupPruned,
  isPruned,
  isWritten,
  occurrences,
  subtotals,
  type FieldCounts,
  type ForecastTotals,
  type Shared,
  type Subtotal,
} from './totals.js';
