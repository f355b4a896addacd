import { planObject, planWithoutFields } from '../../decide/index.js';
import { stubOf } from '../../model/object/object.js';
import { visitFleet, type Fleet } from '../fleet.js';
import { compareChartCrds } from '../load/chart-crds.js';
import { declaredBy } from '../load/declared-objects.js';
import { typeAndLabelTest } from '../load/job-scope.js';
import type { Listed } from '../load/listed.js';
import { optionalDryRuns } from '../load/optional-dry-runs.js';
import { withPlacedSource } from '../load/placed-source.js';
import type { Job } from '../load/subject.js';
import { survey } from '../load/survey.js';
import { eachCandidate } from '../pipeline.js';
import { withRenderedApps } from '../render/render-apps.js';
import type { ObjectResult } from '../result.js';
import type { Session } from '../session.js';
import type { Output, Progress, Results } from '../ui.js';
import { Ledger } from '../whole/ledger.js';
import { visitBesideCommand } from './beside-command.js';
import { diffObject, unseenCandidate, whyNotCompared, type Comparable } from './diff-object.js';
import { withSyncStatus } from './sync-status.js';
import { WholeObjects } from './whole-objects.js';

/** Compares each object in scope with what its deployer wants. It writes nothing. */
export function diff(fleet: Fleet, job: Job, output: Output): Promise<void> {
  return visitFleet(fleet, output, async (session, results) => {
    const rendered = await withRenderedApps(session, job, output);
    const placed = await withPlacedSource(session, { ...rendered, namesAuthors: true, onlyReads: true });
    return diffCluster(session, placed, results, output.progress);
  });
}

async function diffCluster(session: Session, job: Job, results: Results, progress: Progress): Promise<void> {
  const namesObjects = job.scope.args.some((arg) => arg.includes('/'));

  const ledger = await Ledger.open(session, job);
  const wholeObjects = new WholeObjects(session, job, ledger);

  // Metadata tells which objects have a deployer, so the content of Pods and the like is never read.
  const candidates: Comparable[] = [];
  const skipped: [ObjectResult, isAskedFor: boolean][] = [];
  const onUnseen: Job['onUnseen'] = (declared) => {
    if (!ledger.isLeftOut(stubOf(declared.ref))) candidates.push(unseenCandidate(session, declared));
  };
  const { unmatched } = await survey(
    session,
    { ...job, onUnseen, leftBy: ledger.leftBy },
    results,
    progress,
    ({ type, subject, result: { plan, subject: loaded, leftBehind, ...known } }) => {
      const result = { ...known, listedBy: wholeObjects.see(subject.live) };
      const skip = whyNotCompared(subject);
      if (!skip) candidates.push({ type, result });
      else {
        const isAskedFor = namesObjects || job.source?.find(subject.live) !== undefined;
        skipped.push([{ ...result, reason: skip.reason, hint: skip.hint, status: 'skipped' }, isAskedFor]);
      }
      return true;
    },
    // Fields are decided on only to warn of a rule that matches none.
    job.policy.keep.length > 0 || job.policy.config ? planObject : planWithoutFields,
  );
  await visitBesideCommand(session, job, { ledger, results }, (live) => wholeObjects.see(live));
  wholeObjects.findUnmentioned(results);

  function add(result: ObjectResult, isAskedFor: boolean): void {
    if (!wholeObjects.holds(result))
      results.add(withSyncStatus(result, ledger.listings.apps, job), isAskedFor);
  }
  for (const [result, isAskedFor] of skipped.splice(0)) add(result, isAskedFor);

  const step = { instructions: job, sendDryRun: optionalDryRuns(session.sendDryRun, results) };
  async function visit(candidate: Comparable, listed: Listed): Promise<ObjectResult | undefined> {
    if (wholeObjects.isDead(candidate.result)) return undefined;
    const result = await diffObject(session, step, candidate, listed, ledger);
    return result && { listedBy: candidate.result.listedBy, ...result };
  }

  const lists = job.scope.allNamespaces ? 'across-namespaces' : 'by-namespace';
  const options = { progress, verb: 'Comparing', lists } as const;
  for await (const result of eachCandidate(session, candidates, visit, options))
    if (result) add(result, namesObjects && result.status === 'skipped');
  await wholeObjects.report(results);
  const isAskedFor = typeAndLabelTest(session, job);
  for (const { manifest, result } of job.crds ? await compareChartCrds(session, job, job.crds, results) : [])
    if (isAskedFor(declaredBy(manifest, session.discovery))) results.add(result);
  results.warn(...unmatched.warnings());
}
