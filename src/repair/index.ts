export { checkPlan, unprotectedByForecast } from './check-plan.js';
export { rewriteEntries } from './entries.js';
export { Forecaster } from './forecaster.js';
export type { CheckedPlan } from './guard-loop.js';
export type { Cure } from './remedy.js';
export { planRepair, type Repair } from './repair.js';
export { checkApply, isFailing, refusal, type ApplyCheck } from './verdict.js';
