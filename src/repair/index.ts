export { checkPlan, unprotectedByForecast } from './check-plan.js';
export { diagnose, type Diagnosis } from './diagnose.js';
export { rewriteEntries } from './entries.js';
export { Forecaster } from './forecaster.js';
export type { CheckedPlan } from './guard-loop.js';
export { findRemedy, type Cure } from './remedy.js';
export { planRepair, type Repair } from './repair.js';
export { diagnoseClientSide } from './diagnose-client-side.js';
export { withoutUnknownFields } from './unknown-fields.js';
