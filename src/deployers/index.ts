export type { AppReport } from './app.js';
export { loadApps, type Apps } from './apps.js';
export { castOf, targetProblem } from './detect.js';
export { whyHandsOff } from './hands-off.js';
export { NO_EXEMPTIONS } from './ignore-rules.js';
export { deployerNamed, DEPLOYERS, takenOverBy } from './list.js';
export { asApplied } from './manifest.js';
