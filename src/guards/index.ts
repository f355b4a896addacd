export type { GuardInput, Refusal } from './guard.js';
export { guardNamed, GUARDS, pathGuards, pathTestsOn, UNPROTECTABLE_RULES, type Rule } from './list.js';
export { gravest, riskOf, RISKS, type Risk } from './risk.js';
export { isRestartStamp } from './workloads.js';
