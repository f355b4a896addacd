export { fileSafe, journalsOf, latestJournal } from './journal/folder.js';
export { JOURNAL_FORMAT, JOURNAL_VERSION, type Header, type Intent } from './journal/format.js';
export { Journal, JournalError, UNWRITABLE } from './journal/journal.js';
export { indexJournals } from './journal/recent.js';
export {
  clusterSchema,
  entriesSchema,
  forecastSchema,
  objectShape,
  pathSchema,
  RecordFile,
} from './schemas.js';
export {
  describeCluster,
  isSameCluster,
  loadForecast,
  storeForecast,
  type ClusterStamp,
  type StoredForecast,
} from './stored.js';
