export { fileSafe, journalsOf, latestJournal } from './journal/folder.js';
export type { Header, Intent } from './journal/format.js';
export { Journal, JournalError, type Announcement } from './journal/journal.js';
export { indexJournals } from './journal/recent.js';
export { describeCluster, isSameCluster, loadForecast, storeForecast, type ClusterStamp } from './stored.js';
