export { expiredRules, isAbout, keepRulesFor, managersFor, policyFor, whyIgnored } from './config-rules.js';
export type { Config, ExpiredRule, KeepRule } from './config.js';
export { isAboutWholeObject, keepsWholeObject, overrideAt, reach, type Override } from './overrides.js';
export { parseUnprotected, UNPROTECTABLE, type Policy } from './policy.js';
