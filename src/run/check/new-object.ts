import { randomUUID } from 'node:crypto';
import { attemptApply, type AttemptedApply, type DeployerFacts } from '../../compare/index.js';
import { asApplied } from '../../deployers/index.js';
import {
  describeUnknownFields,
  schemaChangeFor,
  type DryRunResult,
  type Refused,
} from '../../forecast/index.js';
import { findType, isRequestError, readObject } from '../../kube/index.js';
import {
  groupOf,
  qualifiedKind,
  stubOf,
  type KubeObject,
  type ObjectRef,
} from '../../model/object/object.js';
import { forbidden, refusal } from '../../repair/index.js';
import { Obstacle } from '../attempts.js';
import { faultUnderComingRules } from '../load/coming-rules.js';
import { EarlierObjects } from '../load/earlier-objects.js';
import { inDeploy } from '../load/in-deploy.js';
import { subjectOf, type Instructions } from '../load/subject.js';
import { failed, withVerdict, withWarnings, type ObjectResult } from '../result.js';
import type { Session } from '../session.js';
import { isServed } from './manifest.js';

/** Every cluster has it. */
const STAND_IN = 'default';

/**
 * The verdict on a manifest whose object does not exist, by a dry run of its deployer's own create. With `mayExist`, the
 * deployer deletes any object of that name first.
 */
export async function checkNewObject(
  session: Session,
  absent: ObjectResult,
  manifest: KubeObject,
  instructions: Instructions,
  { mayExist = false } = {},
): Promise<ObjectResult> {
  const result: ObjectResult = { ...absent, apply: { verdict: 'new', inTheWay: [] } };
  const subjectAt = (ref: ObjectRef) => {
    const live = stubOf(ref);
    const subject = subjectOf(live, { ...instructions, source: { find: () => manifest } }, { whole: true });
    const { next = asApplied(manifest, live, {}, () => false) } = subject;
    // With no manifests given, nothing says that the user is the one who deploys.
    const hasUsersRights = subject.deployer.hasUsersRights && instructions.source !== undefined;
    return {
      live,
      next,
      written: subject.written ?? { next: manifest },
      deployer: { ...subject.deployer, hasUsersRights },
    };
  };
  function create(ref: ObjectRef): Promise<AttemptedApply> {
    const subject = subjectAt(ref);
    const runs = session.dryRuns(session.typeOf(ref), subject.live);
    return attemptApply(subject, subject.next, inDeploy(runs, session, subject, instructions, manifest));
  }

  const { deployer } = subjectAt(result);
  if (deployer.handsOff?.reason === 'ignored')
    return { ...absent, apply: undefined, ...deployer.handsOff, status: 'skipped' };
  const type = findType(session.discovery, groupOf(result.apiVersion), result.kind);
  if (!isServed(session, { type, result }))
    return underComingCrd(session, result, manifest, instructions, deployer);
  try {
    const ref = mayExist ? await underFreeName(session, result) : result;
    if (!ref) return result;
    const attempt = await create(ref);
    if (!lacksNamespace(attempt.answer)) return verdictOn(result, attempt);
    const standIn = await underFreeName(session, { ...result, namespace: STAND_IN });
    return standIn ? verdictInStandIn(result, await create(standIn)) : result;
  } catch (error) {
    if (!isRequestError(error)) throw error;
    return failed(
      { ...result, apply: undefined },
      new Error(`its creation could not be tried: ${error.message}`),
    );
  }
}

function verdictOn(result: ObjectResult, { answer, unknown }: AttemptedApply): ObjectResult {
  if (answer.outcome === 'unsupported')
    return failed({ ...result, apply: undefined }, new Error('the server cannot dry-run its creation'));
  if (answer.outcome === 'accepted') return withWarnings(result, describeUnknownFields(unknown));
  const { message, isForbidden } = answer;
  if (isForbidden) return withVerdict(result, forbidden(message));
  return withVerdict(
    result,
    refusal(
      message,
      isAboutItsPlace(answer) ? `It may not be created: ${message}` : `Correct the manifest: ${message}`,
    ),
  );
}

/** The namespace may come with the deploy. Until then the manifest is tried in another, whose quota and policies are no guide. */
function verdictInStandIn(result: ObjectResult, attempt: AttemptedApply): ObjectResult {
  const { answer } = attempt;
  if (answer.outcome !== 'refused' || !isAboutItsPlace(answer)) return verdictOn(result, attempt);
  // The quota has the last word, so all else has passed.
  if (answer.message.includes('quota')) return result;
  const reason = `its namespace does not exist yet, and in the namespace ${STAND_IN} it is refused: ${answer.message}`;
  return failed(
    { ...result, apply: undefined },
    new Obstacle(reason, 'Create its namespace, and run this again.'),
  );
}

const lacksNamespace = (answer: DryRunResult) =>
  answer.outcome === 'refused' && answer.code === 404 && /^namespaces "/.test(answer.message);

const isAboutItsPlace = ({ code, message }: Refused) =>
  code === 403 || code === 404 || /denied (the )?request/.test(message);

/** Undefined for a cluster-scoped object that exists, since its name may have to be just that. */
async function underFreeName(session: Session, ref: ObjectRef): Promise<ObjectRef | undefined> {
  if (!(await readObject(session.cluster, session.typeOf(ref), ref))) return ref;
  return ref.namespace ? { ...ref, name: `fieldmend-${randomUUID().slice(0, 8)}` } : undefined;
}

/** The server does not know the type yet, so only the schema of the deploy's own CRD can judge the manifest. */
async function underComingCrd(
  session: Session,
  result: ObjectResult,
  manifest: KubeObject,
  instructions: Instructions,
  { clientSide, isStrict }: DeployerFacts,
): Promise<ObjectResult> {
  const schemas = await EarlierObjects.of(session, instructions)?.schemasFor(manifest);
  const change = schemas && schemaChangeFor(manifest, undefined, schemas.coming);
  const fault =
    change && (await faultUnderComingRules(change, stubOf(result), isStrict === true || !clientSide));
  if (fault) return withVerdict(result, refusal(fault, `Correct the manifest: ${fault}`));
  return withWarnings(result, [
    `The cluster has no ${qualifiedKind(manifest)} at this version yet, so its CRD must come first.`,
  ]);
}
