import { planObject, planWithoutFields } from '../../decide/index.js';
import { objectKey } from '../../model/object/object.js';
import { visitFleet, type Fleet } from '../fleet.js';
import { compareChartCrds } from '../load/chart-crds.js';
import { declaredBy } from '../load/declared-objects.js';
import { typeAndLabelTest } from '../load/job-scope.js';
import type { Listed } from '../load/listed.js';
import { withPlacedSource } from '../load/placed-source.js';
import type { Job } from '../load/subject.js';
import { survey } from '../load/survey.js';
import { eachCandidate } from '../pipeline.js';
import type { ObjectResult } from '../result.js';
import type { Session } from '../session.js';
import type { Output, Progress, Results } from '../ui.js';
import { diffObject, unseenCandidate, whyNotCompared, type Comparable } from './diff-object.js';
import { optionalDryRuns } from '../load/optional-dry-runs.js';

/** Compares each object in scope with what its deployer wants. It writes nothing. */
export function diff(fleet: Fleet, job: Job, output: Output): Promise<void> {
  return visitFleet(fleet, output, async (session, results) => {
    const placed = await withPlacedSource(session, { ...job, namesAuthors: true });
    return diffCluster(session, placed, results, output.progress);
  });
}

async function diffCluster(session: Session, job: Job, results: Results, progress: Progress): Promise<void> {
  const namesObjects = job.scope.args.some((arg) => arg.includes('/'));

  // Metadata tells which objects have a deployer, so the content of Pods and the like is never read.
  const candidates: Comparable[] = [];
  const onUnseen: Job['onUnseen'] = (declared) => candidates.push(unseenCandidate(session, declared));
  const { unmatched, leftBehind } = await survey(
    session,
    { ...job, onUnseen },
    results,
    progress,
    ({ type, subject, result: { plan, subject: loaded, ...result } }) => {
      const skip = whyNotCompared(subject);
      const isAskedFor =
        skip && (namesObjects || skip.leftBehind || job.source?.find(subject.live) !== undefined);
      if (skip) results.add({ ...result, ...skip, status: 'skipped' }, isAskedFor);
      else candidates.push({ type, result });
      return true;
    },
    // Fields are decided on only to warn of a rule that matches none.
    job.policy.keep.length > 0 || job.policy.config ? planObject : planWithoutFields,
  );

  const step = { instructions: job, sendDryRun: optionalDryRuns(session.sendDryRun, results) };
  async function visit(candidate: Comparable, listed: Listed): Promise<ObjectResult | undefined> {
    const { result } = candidate;
    const left = leftBehind.get(objectKey(result)) ?? (result.leftBehind && {});
    if (left) return { ...result, ...left, status: 'skipped', reason: 'unmanaged' };
    return diffObject(session, step, candidate, listed);
  }
  const lists = job.scope.allNamespaces ? 'across-namespaces' : 'by-namespace';
  const options = { progress, verb: 'Comparing', lists } as const;
  for await (const result of eachCandidate(session, candidates, visit, options))
    if (result) results.add(result, result.leftBehind ?? (namesObjects && result.status === 'skipped'));
  const isAskedFor = typeAndLabelTest(session, job);
  for (const { manifest, result } of job.crds ? await compareChartCrds(session, job, job.crds, results) : [])
    if (isAskedFor(declaredBy(manifest, session.discovery))) results.add(result);
  results.warn(...unmatched.warnings());
}
