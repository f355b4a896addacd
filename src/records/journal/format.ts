import type { Outcome } from '../../kube/index.js';
import type { Path } from '../../model/fieldset/path.js';
import type { JsonObject } from '../../model/json/value.js';
import type { ManagedFieldsEntry, ObjectRef } from '../../model/object/object.js';
import type { ClusterStamp, StoredForecast } from '../stored.js';

export const JOURNAL_FORMAT = 'fieldmend-journal';
/** Version 2 adds writes that delete, and their health checks. A journal without those stays at 1, which older releases read. */
export const JOURNAL_VERSION = 2;

/** The first line. */
export interface Header {
  format: typeof JOURNAL_FORMAT;
  version: 1 | typeof JOURNAL_VERSION;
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
  /** The id of the deleting write whose own entry this one drops. */
  sweeps?: number;
  /** In an undo, the time of the latest write that it reverses. */
  undoes?: string;
  /** A health check is to follow. */
  watched?: true;
  /** The part of the object that is taken. Never a Secret's. */
  values?: JsonObject;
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

/** The health check of the write with the same id is over, and the write stands. */
export interface HealthChecked {
  type: 'checked';
  id: number;
}
