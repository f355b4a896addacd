export {
  ASK_FOR_THE_RIGHT,
  forbidden,
  isFailing,
  refusal,
  type ApplyCheck,
  type Hazard,
} from './apply-check.js';
export { checkPlan, unprotectedByForecast } from './check-plan.js';
export { rewriteEntries } from './entries.js';
export { Forecaster } from './forecaster.js';
export type { CheckedPlan } from './guard-loop.js';
export type { Cure } from './remedy.js';
export { planRepair, type Repair } from './repair.js';
export { checkApply } from './verdict.js';
