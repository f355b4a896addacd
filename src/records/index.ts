export { fileSafe, journalsOf, latestJournal } from './journal/folder.js';
export type { Intent } from './journal/format.js';
export { Journal, JournalError, UNWRITABLE } from './journal/journal.js';
export { indexJournals } from './journal/recent.js';
export { describeCluster, isSameCluster, loadForecast, storeForecast, type ClusterStamp } from './stored.js';
