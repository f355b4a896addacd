export { compareObjects, hasFinding, ReportBuilder } from './builder.js';
export { describeForecast, describePlan, type Surroundings } from './describe.js';
export type { Answer, Explanation } from './explanation.js';
export type { FieldReport, ObjectReport, Report } from './model.js';
export { findField, outlineOf, type Outline } from './outline.js';
