import type { AppReport } from '../deployers/index.js';
import type { Rule } from '../guards/index.js';
import type { Path } from '../model/fieldset/path.js';
import type { Json } from '../model/json/value.js';
import type { ObjectRef } from '../model/object/object.js';

export interface FieldReport {
  path: string;
  /** Absent for an orphan. For `blocked`, the co-owner that is in the way. */
  manager?: string;
  operation?: string;
  class: 'shared' | 'leftover' | 'edit' | 'orphan' | 'blocked';
  action: 'take' | 'keep' | 'leave';
  /** Absent on a field kept by `--keep`, or by an earlier run for a reason that no longer shows. */
  rule?: Rule;
  bookkeeping?: true;
  /** Taking only drops the stale claim: this other owner stays, and so does the value. */
  heldBy?: string;
  /** An orphan known only from the last-applied annotation; it may be gone already. */
  suspected?: true;
  /** For `blocked`, the flag that would take it, such as `--from ci-pipeline`. */
  takeWith?: string;
}

/** Without `to` a deletion, without `from` an addition. A Secret's values are already redacted. */
export interface ChangeReport {
  path: string;
  /** `path`, unambiguously. Not part of the JSON output. */
  elements: Path;
  from?: Json;
  to?: Json;
  bookkeeping?: true;
}

export interface ForecastReport {
  checked: 'server' | 'local';
  rollout: boolean;
  changes: ChangeReport[];
}

export type Status =
  | 'clean'
  | 'fixable'
  | 'review'
  | 'migrated'
  | 'skipped'
  | 'failed'
  // undo; `restorable` in its preview
  | 'restorable'
  | 'restored'
  // verify
  | 'verified'
  | 'pending'
  | 'different';

export interface ObjectReport extends ObjectRef {
  /** Absent for an object read from a file. */
  context?: string;
  target?: string;
  app?: AppReport;
  status: Status;
  /** For `skipped` a code, such as `unmanaged`; for `failed` and `different` a sentence. */
  reason?: string;
  /** The next step, as a sentence. */
  hint?: string;
  /** Why this run leaves a `fixable` object for a later one. */
  deferred?: 'limit' | 'safe-only' | 'max-rollouts' | 'interrupted' | 'declined';
  staleManagers: string[];
  fields: readonly FieldReport[];
  /** Entries moved to another API version. `removed`: the CRD no longer has the old one. */
  relabels?: { manager: string; from: string; to: string; removed: boolean }[];
  /** For `undo --restore-values`, the values that are put back. */
  forecast?: ForecastReport;
  warnings?: string[];
}

/** Something that could not be found or read, which makes a report partial. */
export interface ErrorReport {
  context?: string;
  resource: string;
  message: string;
}

/** Counts every object read, listed or not. The statuses of `undo` and `verify` appear only in theirs. */
export type Summary = Record<
  'scanned' | 'clean' | 'fixable' | 'review' | 'migrated' | 'skipped' | 'failed',
  number
> &
  Partial<Record<Status, number>>;

/** The one model behind every output format. */
export interface Report {
  command: 'scan' | 'migrate' | 'undo' | 'verify';
  /** True where nothing was written: a scan, a dry run, or the plan shown before the question. */
  preview: boolean;
  /** Empty for files. */
  contexts: string[];
  /** Sorted by context, namespace, kind and name. */
  objects: ObjectReport[];
  errors: ErrorReport[];
  /** About the run as a whole, such as opt-outs that could not be checked. */
  warnings: string[];
  summary: Summary;
  /** The journals that were written, or for `undo` and `verify` read. */
  journals: string[];
  /** What to run next, with this run's scope and policy flags filled in. */
  next: { purpose: string; command: string }[];
}
