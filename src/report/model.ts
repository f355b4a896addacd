import type { ApplyVerdict, Basis, By, NextApply } from '../compare/index.js';
import type { AppFailure, Standing } from '../deployers/index.js';
import type { Change, Forecast } from '../forecast/index.js';
import type { Risk, Rule } from '../guards/index.js';
import type { Path } from '../model/fieldset/path.js';
import type { Json } from '../model/json/value.js';
import type { ExpiredRule } from '../policy/index.js';
import type { ApplyCheck } from '../repair/index.js';
import type { Explained } from '../run/explain/explanation.js';
import type { RunName } from '../run/past/run-name.js';
import type { DeployerLine, ObjectOutcome, Status } from '../run/result.js';

export interface FieldReport {
  path: string;
  /** Absent for an orphan. For `blocked`, the co-owner that is in the way. */
  manager?: string;
  operation?: string;
  /** `foreign`: the deployer does not declare it, and only a manager that `migrate` does not take from owns it. */
  class: 'shared' | 'leftover' | 'edit' | 'orphan' | 'blocked' | 'foreign';
  /** For a field that the deployer does not declare: who wrote it. */
  by?: By;
  action: 'take' | 'keep' | 'leave';
  /** Absent on a field kept by `--keep`, or by an earlier run for a reason that no longer shows. */
  rule?: Rule;
  bookkeeping?: true;
  /** Taking only drops the stale claim: this other owner stays, and so does the value. */
  heldBy?: string;
  /** An orphan known only from the last-applied annotation; it may be gone already. */
  suspected?: true;
  /** The flag that would take it, such as `--from ci-pipeline`. */
  takeWith?: string;
  /** For `foreign`, with `by: unknown`: the deployer has replaced that manager. */
  displaced?: true;
  /** With `keep`: it is under fieldmend-held, and every forecast judges it afresh. */
  held?: true;
  /** For `fix`: a guard holds it, and `diff` goes on reporting it until it is removed or accepted. */
  attention?: true;
  /** For a field that the deployer does not declare. */
  risk?: Risk;
  /** In a scan: the server defaults this path, so the value may well come back as it is. */
  default?: true;
  /** For a hand edit, when its manager last changed the object. */
  since?: string;
  /** For a hand edit, where content was read. A Secret's is redacted. */
  value?: Json;
  /** In a scan: the map that goes whole, with this field in it. */
  within?: string;
  /** With `keep`, where the config file says so: its reason, which may be empty. */
  reason?: string;
}

/** Without `to` a deletion, without `from` an addition. A Secret's values are already redacted. */
export interface ChangeReport extends Omit<Change, 'path' | 'index'> {
  path: string;
  /** `path`, unambiguously. Not part of the JSON output. */
  elements: Path;
  risk: Risk;
  /** In `byController`, the flag that would save the value. */
  keepWith?: string;
}

export interface ForecastReport extends Forecast<ChangeReport> {
  /** The deployer's next apply, in its own words: "your next `helm upgrade`". */
  nextDeploy?: string;
  /** That apply comes only when someone deploys. */
  awaitsDeploy?: true;
}

/** The path of a difference that is about the whole object: it is missing, left behind or contested. */
export const WHOLE_OBJECT = '.';

/** One way in which an object is not as its deployer would install it. A Secret's values are already redacted. */
export interface DifferenceReport {
  path: string;
  /** `path`, unambiguously. Not part of the JSON output. */
  elements: Path;
  kind: 'extra' | 'changed' | 'missing' | 'contested';
  live?: Json;
  wanted?: Json;
  by: By;
  manager?: string;
  subresource?: string;
  /** When that manager last changed the object. */
  since?: string;
  risk: Risk;
  /** It is a key of a map that the server treats as one value, so `manager` is that map's last writer. */
  atomic?: true;
  /** Absent where there is no manifest to tell, or no dry run of its apply. */
  nextApply?: NextApply;
  /** Whether it makes the object `different`. */
  attention: boolean;
  /** Each render draws the value anew. */
  volatile?: true;
  /** With `by: unknown`: the manager is in the way of the next apply, or the deployer has replaced it. */
  displaced?: true;
  /** It would need attention, but `--baseline` has it too. */
  known?: true;
  /** With `by: kept`: the guard that holds the value, where the user has not accepted it. */
  rule?: Rule;
  /** Instead of `rule`: it is under fieldmend-held, and only a forecast tells for which guard. */
  held?: true;
  /** A fresh install might get this value too, and the server could not be asked. */
  mayBeDefault?: true;
}

/** A field that is in the way of an apply. A Secret's values are already redacted. */
export interface BlockerReport {
  path: string;
  /** With the path `.metadata.managedFields`: the old API version of this manager's entry, which is itself in the way. */
  apiVersion?: string;
  /** Absent where nobody owns it. */
  manager?: string;
  subresource?: string;
  since?: string;
  live?: Json;
  /** Absent where the manifest lacks the field. */
  wanted?: Json;
}

/** What the deploy would do with an object, before any migration. */
export interface ApplyReport extends Pick<
  ApplyCheck,
  'verdict' | 'scalesDown' | 'recreates' | 'because' | 'hazard' | 'allowed'
> {
  /** The paths of the hand edits that the apply resets or deletes. */
  overwrites?: string[];
  /** The same edits, with their values and authors. */
  overwritten?: Omit<DifferenceReport, 'elements'>[];
  /** The values that are drawn anew for each deploy, and whether that restarts the pods. */
  volatile?: { paths: string[]; rollout: boolean };
  blockers: BlockerReport[];
  /** Fields that the manifest drops, and that a live manager or the `replicas` guard holds. */
  held?: (BlockerReport & { rule?: Rule })[];
  /** For `refused`, the server's words. */
  message?: string;
  /** For a release that Helm upgrades client-side: the fields at which a switch to server-side would conflict. */
  conflictsOnSwitch?: string[];
}

/** A whole command that dry runs have shown to clear the blockers. */
export interface RemedyReport {
  args: string[];
  command: string;
  /** Those of the `args` that this run's flags lacked. */
  flags?: string[];
  /** What each added flag overrides, and whether undo could restore the value. */
  notes?: string[];
}

/** The paths that one manager gains and loses. */
export interface OwnershipReport {
  manager: string;
  gains: string[];
  loses: string[];
}

/** An app whose last apply failed. */
export interface FailureReport extends AppFailure {
  context?: string;
}

export interface DeployerReport extends DeployerLine {
  context?: string;
}

export interface ObjectReport extends ObjectOutcome {
  /** `kubectl scale` set the replicas, and the deployer has not set them since. */
  scaledByHand?: { since?: string; replicas?: Json };
  /** For `diff`. */
  differences?: DifferenceReport[];
  /** For `fix`: the changed and missing values, which only the deployer's next apply puts right. */
  leftToDeploy?: DifferenceReport[];
  /** For `undo`: each manager whose fields change. */
  ownership?: OwnershipReport[];
  /** For `undo --restore-values`: the values that it cannot put back. */
  notRestored?: { path: string; why: string }[];
  apply?: ApplyReport;
  remedy?: RemedyReport;
  /** Its manifest names no namespace, so a patch for that must not. Not part of the JSON output. */
  lacksNamespace?: true;
  staleManagers: string[];
  fields: readonly FieldReport[];
  /** Entries moved to another API version. `removed`: the CRD no longer has the old one. */
  relabels?: { manager: string; from: string; to: string; removed: boolean }[];
  /** For `undo --restore-values`, the values that are put back. */
  forecast?: ForecastReport;
}

/** Something that could not be found or read, which makes a report partial. */
export interface ErrorReport {
  context?: string;
  resource: string;
  message: string;
}

/** Counts every object read, listed or not. The statuses of `undo`, `verify` and `diff` appear only in theirs. */
export type Summary = Record<
  'scanned' | 'clean' | 'fixable' | 'review' | 'migrated' | 'skipped' | 'failed',
  number
> &
  Partial<Record<Status, number>>;

/** The one model behind every output format. */
export interface Report {
  command: 'scan' | 'migrate' | 'undo' | 'verify' | 'check' | 'diff' | 'inventory';
  /** `fix` reports as a migration. Not part of the JSON output. */
  invokedAs?: 'fix';
  /** True where nothing was written: a scan, a dry run, or the plan shown before the question. */
  preview: boolean;
  /** Empty for files. */
  contexts: string[];
  /** Sorted by context, namespace, kind and name. `inventory` puts the gravest risk first. */
  objects: ObjectReport[];
  errors: ErrorReport[];
  failing: FailureReport[];
  /** The config file's rules that are past their date. */
  expired: ExpiredRule[];
  /** For `check`, how many objects got each verdict, listed or not. */
  verdicts?: Partial<Record<ApplyVerdict, number>>;
  /** For `diff`, how many objects were compared on each basis, listed or not. */
  bases?: Partial<Record<Basis, number>>;
  /** For `inventory`: a line for each release, app and other deployer, and how many objects have each standing. */
  deployers?: DeployerReport[];
  standings?: Record<Standing, number>;
  /** About the run as a whole, such as opt-outs that could not be checked. */
  warnings: string[];
  summary: Summary;
  /** How many objects were skipped for each reason, listed or not. */
  skipped: Record<string, number>;
  /** The part of `skipped` that is `generated`. */
  generated?: Record<string, number>;
  /** The journals that were written, or for `undo` and `verify` read. */
  journals: string[];
  /** The runs that those journals record, and any that only the cluster has a journal of. */
  runs?: RunName[];
  /** A format for people has hidden values unasked, and says so. Not part of the JSON output. */
  hidesValues?: boolean;
  /** What to run next, with this run's scope and policy flags filled in. A deploy command is never repeated, so a step that needs it is only a sentence. */
  next: { purpose: string; command?: string }[];
}

export type Explanation = Omit<Explained, 'result'> & { report: ObjectReport };
