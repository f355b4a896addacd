import type { ReleaseName } from '../../deployers/index.js';
import { UsageError } from '../../errors.js';
import { dryRunApply, findType, orUndefined, UNMERGEABLE } from '../../kube/index.js';
import { groupOf, qualifiedKind, type KubeObject } from '../../model/object/object.js';
import { planObject } from '../../plan/index.js';
import type { Skip } from '../../policy/index.js';
import { describeForecast, describePlan, isFailing, type ObjectReport } from '../../report/index.js';
import { failed, ObjectGone, untilSettled } from '../attempts.js';
import { load } from '../load/load.js';
import type { Job, LoadedSubject } from '../load/subject.js';
import type { Session } from '../session.js';
import { checkApply } from './verdict.js';

/** One manifest to check. That of a release is read back from the record, with the rest of the object's facts. */
export interface Wanted {
  manifest: KubeObject;
  namespace: string;
  release?: ReleaseName;
}

/** Undefined for an object that `--app` leaves out. */
export async function checkManifest(
  session: Session,
  job: Job,
  { manifest, namespace, release }: Wanted,
  listed: Map<string, KubeObject> | undefined,
  isMember: (object: KubeObject) => boolean,
): Promise<ObjectReport | undefined> {
  const {
    apiVersion,
    kind,
    metadata: { name },
  } = manifest;
  const { cluster, discovery } = session;
  const type = findType(discovery, groupOf(apiVersion), kind);
  const ref = { apiVersion, kind, namespace: type?.namespaced === false ? undefined : namespace, name };
  const blank: ObjectReport = {
    context: cluster.context,
    ...ref,
    basis: release ? 'release' : 'source',
    status: 'clean',
    staleManagers: [],
    fields: [],
  };
  const refused = (message: string): ObjectReport => ({
    ...blank,
    status: 'review',
    apply: { verdict: 'refused', blockers: [], message },
    hint: `Correct the manifest: ${message}`,
  });
  const asNew: ObjectReport = { ...blank, apply: { verdict: 'new', blockers: [] } };
  if (job.app !== undefined && (!type || listed?.has(name) === false)) return undefined;
  if (!type) {
    const gap = discovery.gaps.find(({ resource }) => resource === apiVersion);
    return gap
      ? failed(blank, new Error(gap.message))
      : {
          ...asNew,
          warnings: [`The cluster has no ${qualifiedKind(manifest)} yet, so its CRD must come first.`],
        };
  }
  if (!session.versions.discovered(type).served.includes(apiVersion))
    return refused(`the cluster does not serve ${kind} in ${apiVersion}`);

  try {
    return await untilSettled(async (isRetry) => {
      const subject = await load(session, type, ref, job, isRetry ? undefined : listed?.get(name));
      if (!isMember(subject.live)) return undefined;
      const report = describePlan(
        subject,
        planObject({ ...subject, policy: { ...subject.policy, unblock: false } }),
      );
      const skip = release && whyNotOfRelease(subject, release);
      const checked = skip
        ? undefined
        : await checkApply(subject, session.dryRuns(type, subject.live), job.invocation);
      if (!checked) return { ...report, ...skip, status: 'skipped', fields: [], warnings: undefined };
      const forecast = checked.cure && describeForecast(ref, checked.cure.assessment.forecast);
      const status =
        isFailing(checked.report.apply) || report.status === 'skipped' ? 'review' : report.status;
      return {
        ...report,
        reason: undefined,
        hint: undefined,
        warnings: undefined,
        ...checked.report,
        status,
        fields: [],
        forecast,
      };
    });
  } catch (error) {
    if (error instanceof UsageError) throw error;
    if (!(error instanceof ObjectGone)) return failed(blank, error);
    if (job.app !== undefined) return undefined;
    // Its namespace, or whatever a webhook wants, may come with the same apply, so only its own validity counts.
    const placed = { ...manifest, metadata: { ...manifest.metadata, namespace: ref.namespace ?? '' } };
    const trial = release ? undefined : await orUndefined(dryRunApply(cluster, type, placed, job.policy.to));
    const isInvalid =
      trial?.outcome === 'refused' && ((trial.causes ?? []).length > 0 || UNMERGEABLE.test(trial.message));
    return isInvalid ? refused(trial.message) : asNew;
  }
}

function whyNotOfRelease(
  { release, current, delivery }: LoadedSubject,
  { namespace, name }: ReleaseName,
): Skip | undefined {
  if (delivery.handsOff || delivery.skip?.reason === 'untracked' || current === undefined) return undefined;
  const hint = `The Helm release ${namespace}/${name} lists it, but ${current} deploys it${current === delivery.target ? ' from elsewhere' : ''}.`;
  return current === delivery.target && release?.name === name && release.namespace === namespace
    ? undefined
    : { reason: 'unmanaged', hint };
}
