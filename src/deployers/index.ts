export type { AppReport } from './app.js';
export { loadApps, type Apps } from './apps.js';
