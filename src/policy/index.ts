export { expiredRules, keepRulesFor, policyFor, whyIgnored } from './config-rules.js';
export type { Config, ExpiredRule, KeepRule } from './config.js';
export { touchesIgnored, type Exemptions, type IgnoreStep, type Skip } from './exemptions.js';
export { DELIBERATE_EDITOR, SCALER } from './managers.js';
export { correctedFlag, overrideAt, reach, type Override } from './overrides.js';
export { isUnprotected, parseUnprotected, UNPROTECTABLE, type Policy } from './policy.js';
export { isStale, namesManager, ownerOf, type Cast, type Owner } from './roles.js';
