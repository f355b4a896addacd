import { compareValues, type Skip, type Subject } from '../../compare/index.js';
import { UsageError } from '../../errors.js';
import type { ResourceType } from '../../kube/index.js';
import type { KubeObject } from '../../model/object/object.js';
import { describeDifferences, describeMissingObject, type ObjectReport } from '../../report/index.js';
import { failed, ObjectGone, untilSettled } from '../attempts.js';
import type { DeclaredObject } from '../load/declared-objects.js';
import { load } from '../load/load.js';
import type { Job, LoadedSubject } from '../load/subject.js';
import type { Session } from '../session.js';
import type { OptionalDryRuns } from './optional-dry-runs.js';

/** An object to compare. */
export interface Candidate {
  /** Absent where the cluster lacks the type. */
  type?: ResourceType;
  /** What is known of it so far. */
  report: ObjectReport;
  /** Set where it was not listed, and is known only from what declares it. */
  declared?: DeclaredObject;
}

const REFUSED =
  'The server refuses its manifest, so it was compared locally. `fieldmend check` says what is in the way.';

export function unseenCandidate({ cluster }: Session, declared: DeclaredObject): Candidate {
  const { type, ref, release } = declared;
  const basis = release ? 'release' : 'source';
  return {
    type,
    declared,
    report: {
      context: cluster.context,
      ...ref,
      basis,
      release,
      status: 'clean',
      staleManagers: [],
      fields: [],
    },
  };
}

/** Why nothing tells what is wanted of the object, or the user wants it left alone. */
export function whyNotCompared({
  deployer: { handsOff, skip, clientSide },
  next,
}: Subject): Skip | undefined {
  // A client-side deployer that keeps no record is no obstacle once its manifest is given.
  return handsOff ?? (next && skip === clientSide ? undefined : skip);
}

/** Turns what a scan says of an object into what `diff` says of one that it does not compare. */
export function skipped(report: ObjectReport, skip: Skip): ObjectReport {
  const ownership = { staleManagers: [], fields: [], relabels: undefined, scaledByHand: undefined };
  return Object.assign(report, ownership, { status: 'skipped' }, skip);
}

/** Undefined for an object that has been deleted since it was listed. */
export async function diffObject(
  session: Session,
  job: Job,
  dryRuns: OptionalDryRuns,
  candidate: Candidate,
  listed: KubeObject | undefined,
): Promise<ObjectReport | undefined> {
  const { type, report } = candidate;
  if (report.leftBehind) return skipped(report, { reason: 'unmanaged', hint: report.hint ?? '' });
  if (!type) return absent(session, candidate);
  try {
    return await untilSettled(async (isRetry) => {
      const subject = await load(session, type, report, job, isRetry ? undefined : listed);
      const skip = whyNotCompared(subject);
      return skip ? skipped(report, skip) : compare(subject, type, dryRuns);
    });
  } catch (error) {
    if (error instanceof UsageError) throw error;
    if (error instanceof ObjectGone) return absent(session, candidate);
    return failed({ ...report, staleManagers: [], fields: [] }, error);
  }
}

async function compare(
  subject: LoadedSubject,
  type: ResourceType,
  dryRuns: OptionalDryRuns,
): Promise<ObjectReport> {
  const { live, next } = subject;
  const comparison = await compareValues(subject, dryRuns.of(type, live));
  const warnings = [...subject.warnings];
  if (next && comparison.isRefused) warnings.push(REFUSED);
  if (next && next.apiVersion !== live.apiVersion && comparison.differences.length > 0)
    warnings.push(
      `Its manifest is at ${next.apiVersion} and was read as ${live.apiVersion}, so too much may be shown.`,
    );
  return describeDifferences({ ...subject, warnings }, comparison);
}

async function absent(
  session: Session,
  { type, report, declared }: Candidate,
): Promise<ObjectReport | undefined> {
  if (!declared) return undefined;
  const gap = type
    ? undefined
    : session.discovery.gaps.find(({ resource }) => resource === report.apiVersion);
  if (gap) return failed(report, new Error(gap.message));

  // An object that a release or an app lists was there once. Any other has yet to be created.
  const apps = await session.apps();
  const { apiVersion, kind, namespace, name } = report;
  const wasDeployed =
    apps.releases.listing(report).some(({ status }) => status === 'deployed') ||
    apps.appsListing({ apiVersion, kind, metadata: { name, ...(namespace && { namespace }) } }).length > 0;
  return describeMissingObject(
    report,
    !wasDeployed ? 'deployer' : declared.expires ? 'controller' : 'nobody',
  );
}
