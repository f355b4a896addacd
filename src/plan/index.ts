export type { OwnedNode } from './classifier.js';
export { withoutDefaults } from './client-side.js';
export { hasDeleterEntry, moves, prunes, valuePaths, type Decision, type Plan } from './plan.js';
export { planObject } from './planner.js';
export { goalVersion, workingVersion } from './relabels.js';
export { removals } from './removals.js';
export { rewriteEntries } from './rewrite.js';
export type { ApplyVerdict, Basis, Blockers, Delivery, Findings, Subject } from './subject.js';
export { blockerFields, isApplier, yieldsBlockers } from './unblock.js';
