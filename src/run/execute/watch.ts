import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../errors.js';
import { healthOf, namePaths, type Health } from '../../forecast/index.js';
import { findType, isRequestError, listObjects, orUndefined } from '../../kube/index.js';
import { textAt } from '../../model/json/lenient.js';
import { conditionOf, qualifiedKind, type KubeObject, type ObjectRef } from '../../model/object/object.js';
import { KEEPER } from '../../model/ownership/entry.js';
import { shellCommand } from '../../model/text/shell.js';
import type { ObjectReport } from '../../report/index.js';
import { failed, Obstacle } from '../attempts.js';
import type { Session } from '../session.js';
import type { Writing } from './batch.js';
import { findRecorded, rollBack, type RecordedWrite } from './reversal.js';

const FIRST_POLL_MS = 250;
const SLOWEST_POLL_MS = 2000;

/**
 * Waits for an object whose leftovers were deleted to be healthy again, and if it is not, puts them back.
 * Resolves to its report as failed, or to nothing. An interrupt leaves the check open in the journal.
 */
export async function watch(
  { session, journal, ui }: Writing,
  write: RecordedWrite,
  report: ObjectReport,
  waitMs: number,
): Promise<ObjectReport | undefined> {
  const name = nameOfObject(write);
  const started = performance.now();
  const seconds = () => `${Math.round((performance.now() - started) / 1000)}s`;
  let seen: Awaited<ReturnType<typeof look>>;
  for (let pause = FIRST_POLL_MS; ; pause = Math.min(pause * 2, SLOWEST_POLL_MS)) {
    seen = await look(session, write);
    const timeLeft = started + waitMs - performance.now();
    if (seen.health.state !== 'progressing' || timeLeft <= 0) break;
    ui.progress(`Waiting for ${name}, ${seconds()}: ${seen.health.reason ?? ''}`);
    await sleep(Math.min(pause, timeLeft), undefined, { signal: ui.interrupted }).catch(() => undefined);
    if (ui.interrupted.aborted) {
      ui.tell(`  ${name}: its health is not known yet. The same command finishes the check.`);
      return undefined;
    }
  }
  if (seen.health.state === 'healthy') {
    ui.tell(`  ${name} is healthy after ${seconds()}`);
    await journal.checked(write.id).catch(() => undefined);
    return undefined;
  }

  const problem = `it was not healthy after the deletion: ${seen.health.reason ?? ''}`;
  ui.tell(
    `  ${name} is not healthy after ${seconds()}: ${seen.health.reason ?? ''}. Putting its values back.`,
  );
  try {
    const lost = await rollBack(session, journal, write);
    // With nothing to put back there is no rollback to close the check.
    await journal.checked(write.id);
    const outcome =
      lost.length > 0
        ? `${namePaths(lost.map(({ path }) => path))} could not be put back`
        : `its values were put back, under ${KEEPER}`;
    const hint = [
      'Add what it needs to Git, and run the command again for the rest.',
      await brokenPodsAdvice(session, seen.live),
    ]
      .filter(Boolean)
      .join(' ');
    return failed(report, new Obstacle(seen.isGone ? problem : `${problem}; ${outcome}`, hint));
  } catch (error) {
    const hint = `Run: ${shellCommand(['fieldmend', 'undo', journal.path, '--restore-values', '--only', `${qualifiedKind(write).toLowerCase()}/${write.name}`, ...(write.namespace ? ['-n', write.namespace] : []), '--context', session.cluster.context])}`;
    return failed(
      report,
      new Obstacle(`${problem}; putting its values back failed too: ${messageOf(error)}`, hint),
    );
  }
}

export function nameOfObject({ kind, namespace, name }: ObjectRef): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

async function look(
  session: Session,
  write: RecordedWrite,
): Promise<{ health: Health; live?: KubeObject; isGone?: true }> {
  try {
    const found = await findRecorded(session, write);
    if (found.gone) return { health: { state: 'failed', reason: `it has been ${found.gone}` }, isGone: true };
    return { health: healthOf(found.live) ?? { state: 'healthy' }, live: found.live };
  } catch (error) {
    if (!isRequestError(error)) throw error;
    return { health: { state: 'progressing', reason: `it could not be read (${error.message})` } };
  }
}

/** A StatefulSet waits for a broken pod to become ready before it replaces it, and so waits for ever. */
async function brokenPodsAdvice(
  { cluster, discovery }: Session,
  broken: KubeObject | undefined,
): Promise<string | undefined> {
  const [revision, type] = [textAt(broken, 'status', 'updateRevision'), findType(discovery, '', 'Pod')];
  if (!broken || qualifiedKind(broken) !== 'StatefulSet.apps' || !type) return undefined;
  const { namespace = '' } = broken.metadata;
  const pods = (await orUndefined(listObjects(cluster, type, namespace))) ?? [];
  const names = pods
    .filter(
      ({ metadata }) => revision !== undefined && metadata.labels?.['controller-revision-hash'] === revision,
    )
    .filter((pod) => textAt(conditionOf(pod, 'Ready'), 'status') !== 'True')
    .map(({ metadata }) => metadata.name);
  const advice = 'A StatefulSet does not replace a broken pod by itself.';
  if (names.length === 0) return `${advice} Delete any of its pods that stays unready.`;
  return `${advice} This does: ${shellCommand(['kubectl', 'delete', 'pod', ...names, '-n', namespace, '--context', cluster.context])}`;
}
