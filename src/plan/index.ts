export { asApplied } from './manifest.js';
export { moves, prunes, valuePaths, type Decision, type Facts, type Owner, type Plan } from './plan.js';
export { planObject } from './planner.js';
export { goalVersion, workingVersion } from './relabels.js';
export { removals } from './removals.js';
export { rewriteEntries } from './rewrite.js';
export { UnmatchedFlags } from './unmatched-flags.js';
