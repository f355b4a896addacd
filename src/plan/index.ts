export { moves, prunes, valuePaths, type Decision, type Plan } from './plan.js';
export { planObject } from './planner.js';
export { goalVersion, workingVersion } from './relabels.js';
export { removals } from './removals.js';
export { rewriteEntries } from './rewrite.js';
export type { Delivery, Findings, Subject } from './subject.js';
