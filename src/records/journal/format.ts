import { hash, randomBytes } from 'node:crypto';
import type { ReleaseName } from '../../deployers/index.js';
import type { Outcome } from '../../kube/index.js';
import type { Path } from '../../model/fieldset/path.js';
import type { JsonObject } from '../../model/json/value.js';
import type { ManagedFieldsEntry, ObjectRef } from '../../model/object/object.js';
import type { ClusterStamp, StoredForecast } from '../stored.js';

export const JOURNAL_FORMAT = 'fieldmend-journal';
/**
 * Version 2 adds writes that delete, and their health checks. A journal without those stays at version 1, which
 * older releases can read. They ignore keys that they do not know, so an optional key needs no new version.
 */
export const JOURNAL_VERSION = 2;

/** The first line. Older releases wrote no `id`, `user` or `scope`. */
export interface Header {
  format: typeof JOURNAL_FORMAT;
  version: 1 | typeof JOURNAL_VERSION;
  command: 'migrate' | 'undo';
  created: string;
  cluster: ClusterStamp;
  id?: string;
  user?: string;
  scope?: string;
  /** `fix` is recorded as a migration, so that older releases can undo it. */
  invokedAs?: 'fix';
}

/** Announces a write. It is stored before the write is sent. */
export interface IntentRecord extends ObjectRef {
  type: 'intent';
  id: number;
  time: string;
  uid: string;
  target?: string;
  /** The Helm release whose record the plan went by. */
  release?: ReleaseName;
  /** The id of the write that this one rolls back. */
  reverts?: number;
  /** The id of the write that this one tidies up after: it drops `fieldmend-now`, or gives back the last-applied annotation. */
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
  /** The entries that the server stored, where they differ from the intent's. */
  after?: ManagedFieldsEntry[];
}

/** The checks of the write with the same id are over. */
export interface Checked {
  type: 'checked';
  id: number;
  /** What went wrong and what was done about it. Absent if the write stands. */
  failure?: string;
}

/** Any line after the header. */
export type JournalRecord = IntentRecord | Settlement | Checked;

export const RUN_ID = /^[\da-f]{8}$/;

export const newRunId = (): string => randomBytes(4).toString('hex');

/** A journal of an older release gets an id from its header, so that every machine gives it the same one. */
export function runIdOf({ id, created, cluster }: Pick<Header, 'id' | 'created' | 'cluster'>): string {
  return id ?? hash('sha256', `${created} ${cluster.id}`).slice(0, 8);
}

/** No journal has two records with the same key. */
export const keyOfRecord = ({ type, id }: JournalRecord): string => `${type} ${id}`;

/** Nothing more may be written to the cluster. */
export class JournalError extends Error {
  override readonly name = 'JournalError';

  constructor(
    message: string,
    /** What to try next. */
    readonly advice: string,
  ) {
    super(message);
  }
}
