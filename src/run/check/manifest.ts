import { conflictsOnSwitch, type Skip } from '../../compare/index.js';
import { isUpkeep, needsAttention, planStatus, removes, whySkipped, withIntent } from '../../decide/index.js';
import { CORRECT_THE_TYPE, lostApi, type Lister, type ReleaseName } from '../../deployers/index.js';
import { namePaths, restartsPods } from '../../forecast/index.js';
import { findType } from '../../kube/index.js';
import { withoutPaths } from '../../model/fieldset/edit.js';
import { setOf } from '../../model/fieldset/set.js';
import { groupOf, stubOf, type KubeObject } from '../../model/object/object.js';
import { checkApply, isFailing, type ApplyCheck } from '../../repair/index.js';
import { ObjectGone } from '../attempts.js';
import { EarlierObjects } from '../load/earlier-objects.js';
import type { Candidate, Listed } from '../load/listed.js';
import type { Instructions, LoadedSubject } from '../load/subject.js';
import { inspect, type Inspected } from '../pipeline.js';
import { failed, resultOf, withoutFields, withVerdict, withWarnings, type ObjectResult } from '../result.js';
import type { Session } from '../session.js';
import { refusedUnsent } from './deploy-findings.js';
import type { Placed } from './placed.js';

/** What is known of all the manifests together. */
export interface Input {
  /** With `--app`, tells its objects from the others, which are left out. */
  isMember?: (object: KubeObject) => boolean;
  /** The app that all of them belong to, even those that it has not deployed yet. */
  own?: Lister;
  /** Hears of each object that exists. */
  onLoaded?: (subject: LoadedSubject) => void;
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

/** Undefined where the API group does not answer. */
export function isServed({ discovery, versions }: Session, { type, result }: Candidate): boolean | undefined {
  if (discovery.gaps.some(({ resource }) => resource === result.apiVersion)) return undefined;
  return type !== undefined && versions.discovered(type).served.includes(result.apiVersion);
}

/** Undefined for an object that `--app` leaves out. */
export async function checkManifest(
  session: Session,
  instructions: Instructions,
  candidate: Checkable,
  listed: Listed,
  { isMember, own, onLoaded }: Input,
): Promise<ObjectResult | undefined> {
  const { manifest, release, type, result } = candidate;
  if (isMember && !type) return undefined;
  const gap = session.discovery.gaps.find(({ resource }) => resource === result.apiVersion);
  if (gap) return failed(result, new Error(gap.message));
  if (!type || !isServed(session, candidate)) {
    if (await EarlierObjects.of(session, instructions)?.schemasFor(manifest))
      return { ...result, apply: ABSENT };
    const unserved = {
      message: `the cluster does not serve ${result.kind} in ${result.apiVersion}`,
      hint: CORRECT_THE_TYPE,
    };
    const { message, hint } = release ? lostApi(result) : unserved;
    return withVerdict(result, refusedUnsent(message, hint));
  }
  async function work(inspection: Inspected): Promise<ObjectResult | undefined> {
    if (isMember?.(inspection.subject.live) === false) return undefined;
    onLoaded?.(inspection.subject);
    return checkObject(inspection, release);
  }
  // An object that the app is about to adopt is applied by the app's deployer, whoever deploys it today.
  const isAdopted =
    own && !own.app?.release && !own.has(stubOf(result)) && instructions.policy.to === undefined;
  const step = { instructions: isAdopted ? { ...instructions, stated: own.stated } : instructions, work };
  return inspect(session, { type, result }, listed, step, (error) => {
    if (!(error instanceof ObjectGone)) return failed(result, error);
    return isMember ? undefined : { ...result, apply: ABSENT };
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
  const lost = checked.result ? await inspection.overwrittenIn(checked.result) : [];
  const overwrites = lost.filter(
    ({ path, by, live }) =>
      by === 'kept' || (by === 'person' && isUpkeep(path)) || needsAttention(subject.live, path, by, live),
  );
  const volatile = checked.result && (await volatileIn(inspection, checked.result));
  const apply = {
    ...checked,
    overwrites,
    volatile,
    conflictsOnSwitch: conflicts.length > 0 ? conflicts : undefined,
  };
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

/** The values that every deploy changes, and whether they alone restart the pods. */
async function volatileIn(inspection: Inspected, afterwards: KubeObject): Promise<ApplyCheck['volatile']> {
  const { live } = inspection.subject;
  const paths = await inspection.volatilePaths();
  if (paths.length === 0) return undefined;
  return {
    paths,
    rollout: restartsPods(live, afterwards) && restartsPods(live, withoutPaths(live, setOf(paths))),
  };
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
