import { conflictsIn, type Skip } from '../../compare/index.js';
import { planObject, removes, whySkipped } from '../../decide/index.js';
import { CORRECT_THE_TYPE, type ReleaseName } from '../../deployers/index.js';
import { UsageError } from '../../errors.js';
import { namePaths, type DryRuns } from '../../forecast/index.js';
import { findType } from '../../kube/index.js';
import { formatPath, type Path } from '../../model/fieldset/path.js';
import { groupOf, qualifiedKind, type KubeObject } from '../../model/object/object.js';
import { describeForecast, describePlan, isFailing, type ObjectReport } from '../../report/index.js';
import { failed, ObjectGone, untilSettled } from '../attempts.js';
import { load } from '../load/load.js';
import type { Job, LoadedSubject } from '../load/subject.js';
import type { Session } from '../session.js';
import { checkNewObject } from './new-object.js';
import { checkApply } from './verdict.js';

/** One manifest to check. That of a release is read back from the record, with the rest of the object's facts. */
export interface Checkable {
  manifest: KubeObject;
  namespace: string;
  release?: ReleaseName;
}

/** What is known of all the manifests together. */
export interface Input {
  isMember: (object: KubeObject) => boolean;
  /** Whether one of them is a CRD for this manifest's type and version. */
  defines: (manifest: KubeObject) => boolean;
  /** Hears of each object that exists. */
  onLoaded: (subject: LoadedSubject) => void;
}

/** `absent` for an object that does not exist. Undefined for one that `--app` leaves out. */
export async function checkManifest(
  session: Session,
  job: Job,
  wanted: Checkable,
  listed: Map<string, KubeObject> | undefined,
  input: Input,
): Promise<ObjectReport | 'absent' | undefined> {
  const { manifest, release } = wanted;
  const { type, ref, blank } = locate(session, wanted);
  if (job.app !== undefined && (!type || listed?.has(ref.name) === false)) return undefined;

  const gap = session.discovery.gaps.find(({ resource }) => resource === ref.apiVersion);
  if (gap) return failed(blank, new Error(gap.message));
  if (!type || !session.versions.discovered(type).served.includes(ref.apiVersion)) {
    if (!input.defines(manifest)) {
      const message = `the cluster does not serve ${ref.kind} in ${ref.apiVersion}`;
      return refused(blank, message, `The deploy would fail, since ${message}. ${CORRECT_THE_TYPE}`);
    }
    const warning = `The cluster has no ${qualifiedKind(manifest)} at this version yet, so its CRD must come first.`;
    return { ...blank, apply: { verdict: 'new', blockers: [] }, warnings: [warning] };
  }
  if (listed?.has(ref.name) === false) return 'absent';

  try {
    return await untilSettled(async (isRetry) => {
      const subject = await load(session, type, ref, job, isRetry ? undefined : listed?.get(ref.name));
      if (!input.isMember(subject.live)) return undefined;
      input.onLoaded(subject);
      return checkObject(subject, session.dryRuns(type, subject.live), job, release);
    });
  } catch (error) {
    if (error instanceof UsageError) throw error;
    if (!(error instanceof ObjectGone)) return failed(blank, error);
    return job.app === undefined ? 'absent' : undefined;
  }
}

export async function checkAbsent(session: Session, job: Job, wanted: Checkable): Promise<ObjectReport> {
  const { ref, blank } = locate(session, wanted);
  const { refusal, warnings } = await checkNewObject(session, session.typeOf(ref), ref, job);
  if (refusal !== undefined) return refused(blank, refusal, `Correct the manifest: ${refusal}`);
  return { ...blank, apply: { verdict: 'new', blockers: [] }, ...(warnings.length > 0 && { warnings }) };
}

function locate({ cluster, discovery }: Session, { manifest, namespace, release }: Checkable) {
  const { apiVersion, kind, metadata } = manifest;
  const type = findType(discovery, groupOf(apiVersion), kind);
  const ref = {
    apiVersion,
    kind,
    namespace: type?.namespaced === false ? undefined : namespace,
    name: metadata.name,
  };
  const blank: ObjectReport = {
    context: cluster.context,
    ...ref,
    basis: release ? 'release' : 'source',
    status: 'clean',
    staleManagers: [],
    fields: [],
  };
  return { type, ref, blank };
}

function refused(report: ObjectReport, message: string, hint: string): ObjectReport {
  return { ...report, status: 'review', apply: { verdict: 'refused', blockers: [], message }, hint };
}

async function checkObject(
  subject: LoadedSubject,
  runs: DryRuns,
  job: Job,
  release: ReleaseName | undefined,
): Promise<ObjectReport> {
  const plan = planObject({ ...subject, policy: { ...subject.policy, unblock: false } });
  const report = { ...describePlan(subject, plan), fields: [], warnings: undefined };
  const skip = release && whyNotOfRelease(subject, release);
  const checked = skip ? undefined : await checkApply(subject, runs, job.invocation);
  if (!checked)
    return { ...report, ...(skip ?? subject.deployer.handsOff ?? whySkipped(subject)), status: 'skipped' };

  const warnings = checked.warnings ?? [];
  const apply = { ...checked.report.apply };
  const conflicts = await conflictsOnSwitch(subject, runs);
  if (conflicts.length > 0) {
    apply.conflictsOnSwitch = conflicts.map(formatPath);
    warnings.push(`Helm's switch to server-side apply would conflict at ${namePaths(conflicts)}.`);
  }
  // A client-side deployer is no reason to skip here, so only leftovers make such an object one to review.
  const unskipped =
    report.status !== 'skipped' ? report.status : plan.decisions.some(removes) ? 'review' : 'clean';
  return {
    ...report,
    reason: undefined,
    hint: undefined,
    ...checked.report,
    apply,
    status: isFailing(apply) ? 'review' : unskipped,
    forecast: checked.cure && describeForecast(subject.live, checked.cure.checked.forecast, subject.deployer),
    warnings: warnings.length > 0 ? warnings : undefined,
  };
}

/** Helm 4 does not force, so a hand edit that Helm 3 overwrites silently will stop it. */
async function conflictsOnSwitch(subject: LoadedSubject, runs: DryRuns): Promise<Path[]> {
  const { live, next, deployer } = subject;
  const hasOtherWriters = live.metadata.managedFields?.some(
    ({ manager, subresource }) => manager !== 'helm' && subresource !== 'status',
  );
  if (deployer.manager !== 'helm' || !deployer.clientSide || !next || !hasOtherWriters) return [];
  const switched = { ...subject, deployer: { ...deployer, absorbs: true } };
  return conflictsIn(await runs.apply(next, 'helm', false), switched).conflicts;
}

function whyNotOfRelease(
  { release, current, deployer }: LoadedSubject,
  { namespace, name }: ReleaseName,
): Skip | undefined {
  if (deployer.handsOff || deployer.skip?.reason === 'untracked' || current === undefined) return undefined;
  const hint = `The Helm release ${namespace}/${name} lists it, but ${current} deploys it${current === deployer.manager ? ' from elsewhere' : ''}.`;
  return current === deployer.manager && release?.name === name && release.namespace === namespace
    ? undefined
    : { reason: 'unmanaged', hint };
}
