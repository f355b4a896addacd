export type { Exemptions, IgnoreStep } from './exemptions.js';
export { belongsToCluster, guardsOf, type Guards } from './guards.js';
export { CONTROLLERS, takesByItself } from './managers.js';
export { handsOff, sparedManagers, touchesIgnored } from './opt-outs.js';
export { overrideAt, reach, type Override } from './overrides.js';
export { parseUnprotected, type Policy } from './policy.js';
export { isStale, maySuggestTaking, namesManager, roleOf, type Role } from './roles.js';
export { RULES, UNPROTECTABLE_RULES, type Rule } from './rules.js';
export { syncOptions, targetOf, targetProblem, type Skip } from './target.js';
