import { setTimeout as sleep } from 'node:timers/promises';
import { healthOf, observedGeneration, progressOf, type Health } from '../../forecast/index.js';
import { findType, isRequestError, listObjects, orUndefined } from '../../kube/index.js';
import { textAt } from '../../model/json/value.js';
import { nameOfObject } from '../../model/object/names.js';
import { conditionOf, qualifiedKind, type KubeObject } from '../../model/object/object.js';
import { isBuiltIn } from '../../model/ownership/versions.js';
import { shellCommand } from '../../model/text/shell.js';
import { findRecorded, promisedBy, type RecordedWrite } from '../past/recorded.js';
import type { Session } from '../session.js';
import type { Ui } from '../ui.js';

const FIRST_POLL_MS = 250;
const SLOWEST_POLL_MS = 2000;
/** A status with no `observedGeneration` may be older than the change, so it counts only once it has lasted this long. */
const SETTLE_MS = 10_000;

/** How a health check ended. */
export type Watched =
  | { result: 'healthy' | 'interrupted' }
  | { result: 'unhealthy'; reason: string; live?: KubeObject }
  /** The object is no longer as the write left it, so its health says nothing about the write. */
  | { result: 'overtaken'; reason: string };

interface Sighting {
  health: Health;
  live?: KubeObject;
}

/** Waits up to `waitMs` for an object that values were deleted from to be healthy again. Writes nothing. */
export async function watch(
  session: Session,
  ui: Ui,
  write: RecordedWrite,
  waitMs: number,
): Promise<Watched> {
  const name = nameOfObject(write);
  const started = performance.now();
  const elapsed = () => performance.now() - started;
  const seconds = () => `${Math.round(elapsed() / 1000)}s`;
  for (let pause = FIRST_POLL_MS; ; pause = Math.min(pause * 2, SLOWEST_POLL_MS)) {
    const seen = await look(session, write);
    if ('result' in seen) {
      ui.tell(`  ${name} was not checked: ${seen.reason}`);
      return seen;
    }
    const { health, live } = seen;
    const mayBeOutdated = live && !isBuiltIn(live.apiVersion) && observedGeneration(live) === undefined;
    const isHealthy = health.state === 'healthy';
    const timeLeft = (isHealthy ? Math.min(mayBeOutdated ? SETTLE_MS : 0, waitMs) : waitMs) - elapsed();

    if (isHealthy && timeLeft <= 0) {
      ui.tell(
        `  ${name} ${mayBeOutdated ? 'still reports that it is healthy' : 'is healthy'} after ${seconds()}`,
      );
      return { result: 'healthy' };
    }
    const reason = health.reason ?? 'its status does not say whether it is up to date';
    if (health.state === 'failed' || timeLeft <= 0) {
      ui.tell(`  ${name} is not healthy after ${seconds()}: ${reason}. Putting its values back.`);
      return { result: 'unhealthy', reason, live };
    }
    ui.progress(`Waiting for ${name}, ${seconds()}: ${reason}`);
    await sleep(Math.min(pause, timeLeft), undefined, { signal: ui.interrupted }).catch(() => undefined);
    if (ui.interrupted.aborted) {
      ui.tell(`  ${name}: its health is not known yet. The same command finishes the check.`);
      return { result: 'interrupted' };
    }
  }
}

async function look(
  session: Session,
  write: RecordedWrite,
): Promise<Sighting | Extract<Watched, { result: 'overtaken' }>> {
  try {
    const found = await findRecorded(session, write);
    if (found.gone) return { result: 'overtaken', reason: `it was ${found.gone} during its health check` };
    const { live } = found;
    const changes = promisedBy([write]).changes.filter(({ bookkeeping }) => !bookkeeping);
    if (changes.every((change) => progressOf(change, live) === 'pending'))
      return { result: 'overtaken', reason: 'someone else put its values back during its health check' };
    return {
      live,
      health: healthOf(live) ?? { state: 'progressing', reason: 'it no longer reports its health' },
    };
  } catch (error) {
    if (!isRequestError(error)) throw error;
    return { health: { state: 'progressing', reason: `it could not be read (${error.message})` } };
  }
}

/** A StatefulSet waits for a broken pod to become ready before it replaces it, and so waits for ever. */
export async function brokenPodsAdvice(
  { cluster, discovery }: Session,
  broken: KubeObject | undefined,
): Promise<string | undefined> {
  const [revision, type] = [textAt(broken, 'status', 'updateRevision'), findType(discovery, '', 'Pod')];
  if (!broken || qualifiedKind(broken) !== 'StatefulSet.apps' || !type) return undefined;
  const { namespace = '' } = broken.metadata;
  const pods = (await orUndefined(listObjects(cluster, type, { namespace }))) ?? [];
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
