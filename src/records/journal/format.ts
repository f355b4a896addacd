import type { Outcome } from '../../kube/index.js';
import type { Path } from '../../model/fieldset/path.js';
import type { ManagedFieldsEntry, ObjectRef } from '../../model/object/object.js';
import type { ClusterStamp, StoredForecast } from '../stored.js';

export const JOURNAL_FORMAT = 'fieldmend-journal';
export const JOURNAL_VERSION = 1;

/** The first line. */
export interface Header {
  format: typeof JOURNAL_FORMAT;
  version: typeof JOURNAL_VERSION;
  command: 'migrate' | 'undo';
  created: string;
  cluster: ClusterStamp;
}

/** On disk before the write that it announces is sent. */
export interface Intent extends ObjectRef {
  type: 'intent';
  id: number;
  time: string;
  uid: string;
  target?: string;
  /** The id of the write that this one rolls back. */
  reverts?: number;
  before: ManagedFieldsEntry[];
  after: ManagedFieldsEntry[];
  forecast?: StoredForecast;
  /** Paths that were owned and had no value, so that their absence later means nothing. */
  valueless: Path[];
}

/** How the write with the same id went. Missing if the process died first. */
export interface Settlement {
  type: 'outcome';
  id: number;
  outcome: Outcome;
  /** For `diverged`, the entries that the server stored. */
  after?: ManagedFieldsEntry[];
}
