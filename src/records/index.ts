export { DEFAULT_NAMESPACE, shortUid, type JournalStore } from './journal/cluster/layout.js';
export { lastPulseOf } from './journal/file.js';
export { fileSafe, journalFolder, localRuns, type LocalRun } from './journal/folder.js';
export { JournalError, RUN_ID, runIdOf, type Header, type IntentRecord } from './journal/format.js';
export { PULSE_MS, type Announcement, type Journal } from './journal/journal.js';
export { indexJournal } from './journal/lookup.js';
export { openJournal, reopenJournal } from './journal/open.js';
export { mergeRecords, wasNeverSent, writesIn, type PastWrite, type Writes } from './journal/writes.js';
export { describeCluster, isSameCluster, loadForecast, storeForecast, type ClusterStamp } from './stored.js';
