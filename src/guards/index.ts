export { collateralGuard } from './collateral.js';
export type { Proposal, Refusal } from './guard.js';
export { guardNamed, GUARDS, pathGuards, pathTestsOn, UNPROTECTABLE_RULES, type Rule } from './list.js';
