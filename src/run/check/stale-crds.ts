import pMap from 'p-map';
import { APPLY_CRDS_FIRST } from '../../deployers/command/rendering.js';
import { defines, schemaChangeFor, schemaIn } from '../../forecast/index.js';
import type { Placement } from '../../model/fieldset/edit.js';
import { formatPath } from '../../model/fieldset/path.js';
import { once } from '../../model/memo.js';
import type { KubeObject } from '../../model/object/object.js';
import { isFailing } from '../../repair/index.js';
import { appliesCrd, forCrds, type ComparedCrd } from '../load/chart-crds.js';
import type { Job } from '../load/subject.js';
import { withVerdict, type ObjectResult } from '../result.js';
import type { Session } from '../session.js';
import { candidateFor, checkManifest } from './manifest.js';
import { checkNewObject } from './new-object.js';

/** The stale ones of a chart's `crds/`, and those that an install would fail on. */
export function crdVerdicts(session: Session, job: Job, compared: ComparedCrd[]): Promise<ObjectResult[]> {
  const instructions = once(() => forCrds(job, job.crds ?? { manifests: [], sources: [] }));
  async function verdictOn({ manifest, live, result }: ComparedCrd): Promise<ObjectResult[]> {
    const { differences, ...outcome } = result;
    if (outcome.status === 'failed') return [outcome];
    if (!appliesCrd(job, live)) return outcome.staleCrd ? [{ ...outcome, status: 'review' }] : [];
    const candidate = candidateFor(session, { manifest, namespace: '' });
    const tried = live
      ? await checkManifest(session, await instructions(), candidate, live, {})
      : await checkNewObject(session, candidate.result, manifest, await instructions());
    return tried && (tried.status === 'failed' || isFailing(tried.apply)) ? [tried] : [];
  }
  return pMap(compared, verdictOn, { concurrency: session.connection.concurrency }).then((all) => all.flat());
}

/** Where the live CRD refuses or drops what the chart's own would store, that is the cause to name. */
export function blamingStaleCrd(
  result: ObjectResult,
  manifest: KubeObject | undefined,
  compared: ComparedCrd[],
): ObjectResult {
  const { apply } = result;
  const crd = manifest && compared.find((each) => each.result.staleCrd && defines(each.manifest, manifest));
  const coming = schemaIn(crd?.manifest, result.apiVersion);
  if (!apply || !crd || coming === undefined) return result;
  const { gained, changed } = schemaChangeFor(manifest, schemaIn(crd.live, result.apiVersion), coming);
  const advice = `The live CRD ${crd.result.name} is not the one in the chart's crds/. ${APPLY_CRDS_FIRST}`;
  const isNamed = ({ path }: Placement) =>
    path.length > 0 && apply.message?.includes(formatPath(path).slice(1));
  if (apply.verdict === 'refused' && [...gained, ...changed].some(isNamed))
    return withVerdict(result, { ...apply, advice });
  if (isFailing(apply) || gained.length === 0) return result;
  const inTheWay = gained.map(({ path }) => ({ path, holders: [] }));
  return withVerdict({ ...result, warnings: undefined }, { verdict: 'stuck', inTheWay, advice });
}
