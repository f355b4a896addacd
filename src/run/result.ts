import { isHelmRecord, isMadeByCluster, type Basis } from '../compare/index.js';
import type { JudgedDifference, Plan } from '../decide/index.js';
import type { AppReport, Claimant, ReleaseRevision, Standing } from '../deployers/index.js';
import { messageOf } from '../errors.js';
import type { Forecast, Restoration } from '../forecast/index.js';
import type { Risk } from '../guards/index.js';
import { ApiError, type Write } from '../kube/index.js';
import type { Json } from '../model/json/value.js';
import type { ObjectRef } from '../model/object/object.js';
import type { Entry } from '../model/ownership/entry.js';
import { isFailing, type ApplyCheck } from '../repair/index.js';
import { Obstacle } from './attempts.js';
import type { LoadedSubject } from './load/subject.js';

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
  // verify and diff
  | 'different'
  // inventory, which compares nothing
  | 'listed';

/** Which object a result is about, and what came of it. Reports print this as it is. */
export interface ObjectOutcome extends ObjectRef {
  /** Absent for an object read from a file. */
  context?: string;
  /** Its deployer's manager name. */
  target?: string;
  /** Only the evidence on the object says that `target` is its deployer. */
  inferred?: true;
  /** Where the desired state came from. */
  basis?: Basis;
  app?: AppReport;
  /** The Helm release whose record was used. */
  release?: ReleaseRevision;
  status: Status;
  /** For `skipped` a code, such as `unmanaged`; for `failed`, and in `verify` for `different`, a sentence. */
  reason?: string;
  /** The next step, as a sentence. */
  hint?: string;
  /** A line for a shell that takes that step. */
  command?: string;
  warnings?: string[];
  /** For `diff`, `inventory` and what a deploy deletes or drops: the releases and apps that list it, as `--app` takes them. */
  listedBy?: string[];
  /** For an object that is to be deleted, left behind or unmanaged: the workloads that still need it, each as `Kind/name`. */
  usedBy?: string[];
  /** For `diff`: the controllers that deployed it before it moved, and that still own fields of it. */
  movedFrom?: string[];
  /** For `diff`: Argo CD says that it differs from Git, and no difference was found. `since` is its last change. */
  outOfSync?: { since?: string };
  /** It would need attention, but `--baseline` has all its findings. */
  known?: true;
  /** For `inventory`. */
  standing?: Standing;
  /** For `inventory`: who deploys it or has left it behind, as in the report's `deployers`. */
  deployedBy?: string[];
  /** For `inventory`: what is at stake in an object of its type, the manager that created it, and when. */
  risk?: Risk;
  creator?: string;
  created?: string;
  /** It is in a chart's `crds/`, which no upgrade applies, and is missing or differs from that. */
  staleCrd?: true;
  /** Why this run leaves a `fixable` object for a later one. */
  deferred?:
    | 'limit'
    | 'safe-only'
    | 'max-rollouts'
    | 'interrupted'
    | 'declined'
    | 'needs-source'
    | 'needs-deploy'
    | 'unhealthy'
    | 'halted'
    | 'other-run';
  /** No deployer declares the object any more. The hint says what to do. */
  leftBehind?: true;
  /** With `leftBehind`: its release or app is not in the cluster, and may be in another. */
  probably?: true;
  /** It was skipped because a controller made it, or it came with the cluster. Nobody deploys such an object. */
  generated?: true;
  /** For `diff`: the server could not be asked what the manifest would be stored as. */
  comparedLocally?: true;
  /** `fix` repairs other things, and the apply still does not pass. */
  stillBlocked?: true;
  /** For a ConfigMap whose data changes, the workloads that read it, each as `Kind/name`. */
  readBy?: string[];
  /** Values are deleted from a custom resource that reports no health, so no health check follows. */
  notWatched?: true;
  /** In a preview: an interrupted run left this object's health check open, and this run will finish it. */
  openCheck?: { run: string; user?: string; restores: { path: string; to?: Json }[] };
  /** For `verify`: the run took its write back. */
  putBack?: true;
}

/** What each stage has found of one object. A command fills in the stages that it runs. */
export interface ObjectResult extends ObjectOutcome {
  subject?: LoadedSubject;
  differences?: JudgedDifference[];
  apply?: ApplyCheck;
  plan?: Plan;
  forecast?: Forecast;
  /** The changed and missing values, which only the deployer's next apply puts right. */
  leftToDeploy?: JudgedDifference[];
  reversal?: Reversal & { restoresValues: boolean };
}

/** What undoing an object's writes takes. */
export interface Reversal {
  gone?: 'deleted' | 'recreated';
  /** Absent if there is nothing to reverse. */
  write?: Write;
  /** Who is to own the last-applied annotation, where the write brings that back. */
  lastAppliedOwners?: Entry[];
  /** With restored values, what they change. */
  forecast?: Forecast;
  /** The values that have gone, and that could or could not be put back. */
  pruned?: Pick<Restoration, 'restored' | 'lost'>;
}

export type Deferral = Pick<ObjectOutcome, 'deferred' | 'hint'>;

/** The result for an object that has been loaded, and perhaps planned. */
export function resultOf(
  subject: LoadedSubject,
  plan?: Plan,
  moreWarnings: readonly string[] = [],
): ObjectResult {
  const { live, context, deployer, basis, app, release } = subject;
  const { status = 'clean', skip, needsConsent, apiVersion = live.apiVersion } = plan ?? {};
  const target = deployer.manager;
  const result: ObjectResult = {
    context,
    apiVersion,
    kind: live.kind,
    namespace: live.metadata.namespace || undefined,
    name: live.metadata.name,
    target,
    basis: target === undefined ? undefined : basis,
    status,
    subject,
    plan,
  };
  if (needsConsent || (deployer.inferred && !(plan && deployer.listed))) result.inferred = true;
  if (status === 'skipped' && (target === undefined ? isMadeByCluster(live) : isHelmRecord(live)))
    result.generated = true;
  if (app) result.app = app;
  if (release) result.release = release;
  if (skip) Object.assign(result, status === 'skipped' ? skip : { hint: skip.hint });
  if (moreWarnings.length + subject.warnings.length > 0)
    result.warnings = [...moreWarnings, ...subject.warnings];
  return result;
}

/** The result without any field's fate, for where no repair is offered. */
export function withoutFields({ plan, ...result }: ObjectResult): ObjectResult {
  return { ...result, plan: plan && { ...plan, decisions: [], suspects: [] } };
}

/** An object whose manifest does not pass is never clean. */
export function withVerdict(result: ObjectResult, apply: ApplyCheck | undefined): ObjectResult {
  if (!isFailing(apply)) return { ...result, apply };
  return {
    ...result,
    apply,
    hint: apply?.advice,
    status: result.status === 'clean' ? 'review' : result.status,
  };
}

export function withDifferences(result: ObjectResult, differences: JudgedDifference[]): ObjectResult {
  return {
    ...result,
    differences,
    status: differences.some(({ attention }) => attention) ? 'different' : 'clean',
  };
}

export function withWarnings(result: ObjectResult, more: readonly string[]): ObjectResult {
  return more.length > 0 ? { ...result, warnings: [...(result.warnings ?? []), ...more] } : result;
}

export function failed(result: ObjectResult, error: unknown): ObjectResult {
  return { ...result, status: 'failed', reason: messageOf(error), hint: hintFor(error) };
}

function hintFor(error: unknown): string {
  if (error instanceof Obstacle) return error.hint;
  if (error instanceof ApiError && error.admission === 'unreachable')
    return 'Run the command again when the webhook is back.';
  return 'Run the command again once that is put right.';
}

/** For `inventory`: a release, an app or another deployer, and how many live objects in scope are its. */
export interface DeployerLine extends Claimant {
  objects: number;
  /** The part of `objects` that another lists too. */
  contested: number;
  /** Not a part of `objects`. */
  leftBehind: number;
  /** The part of `objects` that has its marks, and whose place on its list could not be checked. */
  unknown: number;
}
