export { changedDefaultGuard } from './changed-default.js';
export { collateralGuard } from './collateral.js';
export type { Guard, Proposal, Refusal } from './guard.js';
export { guardNamed, GUARDS, pathGuards, pathTestsOn, UNPROTECTABLE_RULES, type Rule } from './list.js';
export { gravest, riskOf, RISKS, type Risk } from './risk.js';
export { replicasGuard } from './workloads.js';
