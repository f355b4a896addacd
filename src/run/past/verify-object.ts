import { nextApplyBy } from '../../deployers/index.js';
import { healthOf, judgeReconcile, namePaths, type Promised } from '../../forecast/index.js';
import { traceIn } from '../../kube/index.js';
import type { KubeObject } from '../../model/object/object.js';
import { parseEntries } from '../../model/ownership/entry.js';
import { loadForecast, type PastWrite } from '../../records/index.js';
import { failed, type ObjectResult } from '../result.js';
import type { Session } from '../session.js';
import { findRecorded, promisedBy } from './recorded.js';
import { clientSideManifest, declaredButDeleted, manifestInRelease } from './redeclared.js';
import type { WrittenObject } from './runs.js';

type Finding = Pick<ObjectResult, 'status' | 'reason' | 'hint'>;

const COMPARE = 'Compare it with your manifests. `fieldmend undo --restore-values` puts back what has gone.';

const different = (reason: string, hint = COMPARE): Finding => ({
  status: 'different',
  reason,
  hint,
});

/** Compares one object with what a run did to it and forecast for it. */
export async function verifyObject(session: Session, object: WrittenObject): Promise<ObjectResult> {
  const { history, result, undone, wasPutBack } = object;
  const last = history.at(-1) ?? history[0];
  if (wasPutBack) {
    const reason = last.failure ?? 'its write failed, and was taken back';
    return {
      ...result,
      ...different(reason, 'Put the cause right, and run the same command again.'),
      putBack: true,
    };
  }
  if (undone) {
    const hint = 'The run was undone, so there is no forecast left to check.';
    return { ...result, status: 'skipped', reason: 'undone', hint };
  }
  if (last.failure !== undefined) return { ...result, ...different(last.failure, 'The run halted there.') };
  try {
    const found = await findRecorded(session, history[0]);
    if (found.gone) return { ...result, ...(await judgeAbsence(session, last, found.gone)) };
    const { live } = found;
    const promised = promisedBy(history);
    const trace = traceIn(parseEntries(live.metadata.managedFields), promised.before, promised.after);
    if (last.outcome === 'unknown' && trace === 'absent') {
      const hint = 'The run has not written this object. If it has ended, run the same command again.';
      return { ...result, status: 'pending', hint };
    }
    const finding = await judge(session, object, promised, live);
    const app = (await session.apps()).about(live, last.target).app?.report(live);
    const forecast = last.forecast && { ...loadForecast(last.forecast), changes: promised.changes };
    return { ...result, ...finding, app, forecast };
  } catch (error) {
    return failed(result, error);
  }
}

/** No migration deletes an object, so one that is gone was deleted by a deploy or by hand. */
async function judgeAbsence(
  session: Session,
  write: PastWrite,
  gone: 'deleted' | 'recreated',
): Promise<Finding> {
  if (gone === 'deleted' && (await manifestInRelease(session, write)))
    return different(
      'it has been deleted, although its Helm release still lists it',
      'Upgrade the release to make it again.',
    );
  const what = gone === 'deleted' ? 'It no longer exists' : 'Another object has its name now';
  return { status: 'skipped', reason: gone, hint: `${what}, so there is no forecast left to check.` };
}

async function judge(
  session: Session,
  { history }: WrittenObject,
  promised: Promised,
  live: KubeObject,
): Promise<Finding> {
  const last = history.at(-1) ?? history[0];
  const verdict = judgeReconcile(live, promised);
  const deletions = history.filter(({ forecast }) => forecast?.now);
  // Nobody is going to finish a deletion that fieldmend made itself.
  if (verdict.status === 'pending' && deletions.length === history.length)
    return different('what was deleted is there again');
  if (verdict.status === 'pending')
    return {
      ...verdict,
      hint: `It changes at ${nextApplyBy(last.target)}, which has not come yet.`,
    };
  if (verdict.status === 'different') return { ...verdict, hint: COMPARE };

  const health = healthOf(live);
  if (history.some(({ watched }) => watched)) {
    const state =
      health?.state === 'healthy' ? 'it looks healthy now' : (health?.reason ?? 'it reports no health');
    const hint = `Its health check is still open, and ${state}. If the run has ended, the same command finishes the check.`;
    return { status: 'pending', hint };
  }
  if (deletions.length > 0) {
    const missing = declaredButDeleted(await clientSideManifest(session, last, live), live, promised);
    if (missing.length > 0)
      return different(`its deployer declares ${namePaths(missing)} again, and has not written it`);
  }
  // Nobody watched the rollout that a handover led to.
  const rolledUnwatched = history.some(({ forecast }) => forecast?.rollout && !forecast.now);
  if (rolledUnwatched && health?.state === 'failed')
    return different(`it was pruned as forecast, but ${health.reason ?? ''}`);
  return { status: 'verified' };
}
