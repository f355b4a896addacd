import { conflictsOnSwitch, type Skip } from '../../compare/index.js';
import { planStatus, removes, whySkipped, withIntent } from '../../decide/index.js';
import { CORRECT_THE_TYPE, type ReleaseName } from '../../deployers/index.js';
import { namePaths } from '../../forecast/index.js';
import { findType } from '../../kube/index.js';
import { groupOf, qualifiedKind, type KubeObject } from '../../model/object/object.js';
import { checkApply, isFailing, type ApplyCheck } from '../../repair/index.js';
import { ObjectGone } from '../attempts.js';
import type { Candidate, Listed } from '../load/listed.js';
import type { Job, LoadedSubject } from '../load/subject.js';
import { inspect, type Inspected } from '../pipeline.js';
import { failed, resultOf, withoutFields, withVerdict, withWarnings, type ObjectResult } from '../result.js';
import type { Session } from '../session.js';
import { refusedUnsent } from './deploy-findings.js';

/** One manifest to check. That of a release is read back from the record, with the rest of the object's facts. */
export interface Placed {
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

export type Checkable = Candidate & Placed;

/** The verdict on an object that does not exist, until its manifest has been tried. */
export const ABSENT: ApplyCheck = { verdict: 'new', inTheWay: [] };

export function candidateFor({ cluster, discovery }: Session, placed: Placed): Checkable {
  const { apiVersion, kind, metadata } = placed.manifest;
  const type = findType(discovery, groupOf(apiVersion), kind);
  const ref = {
    apiVersion,
    kind,
    namespace: type?.namespaced === false ? undefined : placed.namespace,
    name: metadata.name,
  };
  const basis = placed.release ? 'release' : 'source';
  return { ...placed, type, result: { context: cluster.context, ...ref, basis, status: 'clean' } };
}

/** Undefined for an object that `--app` leaves out. */
export async function checkManifest(
  session: Session,
  job: Job,
  { manifest, release, type, result }: Checkable,
  listed: Listed,
  input: Input,
): Promise<ObjectResult | undefined> {
  if (job.app !== undefined && !type) return undefined;
  const gap = session.discovery.gaps.find(({ resource }) => resource === result.apiVersion);
  if (gap) return failed(result, new Error(gap.message));
  if (!type || !session.versions.discovered(type).served.includes(result.apiVersion)) {
    if (!input.defines(manifest)) {
      const message = `the cluster does not serve ${result.kind} in ${result.apiVersion}`;
      return withVerdict(result, refusedUnsent(message, CORRECT_THE_TYPE));
    }
    const warning = `The cluster has no ${qualifiedKind(manifest)} at this version yet, so its CRD must come first.`;
    return { ...result, apply: { verdict: 'new', inTheWay: [] }, warnings: [warning] };
  }

  async function work(inspection: Inspected): Promise<ObjectResult | undefined> {
    if (!input.isMember(inspection.subject.live)) return undefined;
    input.onLoaded(inspection.subject);
    return checkObject(inspection, release);
  }
  return inspect(session, { type, result }, listed, { instructions: job, work }, (error) => {
    if (!(error instanceof ObjectGone)) return failed(result, error);
    return job.app === undefined ? { ...result, apply: ABSENT } : undefined;
  });
}

async function checkObject(inspection: Inspected, release: ReleaseName | undefined): Promise<ObjectResult> {
  const { subject } = inspection;
  const plan = planStatus(subject, inspection.ownership());
  const known = { ...withoutFields(resultOf(subject, plan)), warnings: undefined };
  const skip = release && whyNotOfRelease(subject, release);
  const checked = skip ? undefined : await checkApply(subject, inspection);
  if (!checked)
    return {
      ...known,
      ...(skip ?? subject.deployer.handsOff ?? whySkipped(withIntent(subject, { select: 'blockers' }))),
      status: 'skipped',
    };

  const conflicts = await conflictsOnSwitch(subject, inspection.runs);
  const apply = conflicts.length > 0 ? { ...checked, conflictsOnSwitch: conflicts } : checked;
  const onSwitch =
    conflicts.length > 0
      ? [`Helm's switch to server-side apply would conflict at ${namePaths(conflicts)}.`]
      : [];

  // A client-side deployer is no reason to skip here, so only leftovers make such an object one to review.
  const unskipped =
    plan.status !== 'skipped' ? plan.status : plan.decisions.some(removes) ? 'review' : 'clean';
  const result: ObjectResult = {
    ...known,
    status: isFailing(apply) ? 'review' : unskipped,
    reason: undefined,
    hint: apply.advice,
    apply,
    forecast: apply.cure?.checked.forecast,
  };
  return withWarnings(result, [...(apply.warnings ?? []), ...onSwitch]);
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
