export { touchesIgnored, type Exemptions, type IgnoreStep, type Skip } from './exemptions.js';
export { overrideAt, reach, type Override } from './overrides.js';
export { parseUnprotected, type Policy } from './policy.js';
export { isStale, namesManager, ownerOf, type Cast, type Owner } from './roles.js';
