import pMap from 'p-map';
import { planObject, planWithoutFields } from '../../decide/index.js';
import { hasFinding, ReportBuilder, type ObjectReport, type Report } from '../../report/index.js';
import { visitFleet, type Fleet } from '../fleet.js';
import { withPlacedSource } from '../load/placed-source.js';
import type { Job } from '../load/subject.js';
import { survey } from '../load/survey.js';
import type { Session } from '../session.js';
import { progressBar, type Progress } from '../ui.js';
import { withContent } from './contents.js';
import { diffObject, skipped, unseenCandidate, whyNotCompared, type Candidate } from './diff-object.js';
import { OptionalDryRuns } from './optional-dry-runs.js';

/** Compares each object in scope with what its deployer wants. It writes nothing. */
export function diff(fleet: Fleet, job: Job, progress: Progress): Promise<Report> {
  return visitFleet(fleet, { command: 'diff', preview: true }, async (session) =>
    diffCluster(session, await withPlacedSource(session, { ...job, namesAuthors: true }), progress),
  );
}

async function diffCluster(session: Session, job: Job, progress: Progress): Promise<Report> {
  const { cluster, connection } = session;
  const builder = new ReportBuilder('diff');
  const namesObjects = job.scope.args.some((arg) => arg.includes('/'));
  const add = (report: ObjectReport, wasAskedFor = namesObjects && report.status === 'skipped') =>
    builder.add(report, job.all === true || wasAskedFor || hasFinding(report) || report.leftBehind === true);

  // Metadata tells which objects have a deployer, so the content of Pods and the like is never read.
  const candidates: Candidate[] = [];
  const onUnseen: Job['onUnseen'] = (declared) => candidates.push(unseenCandidate(session, declared));
  const unmatched = await survey(
    session,
    { ...job, onUnseen },
    builder,
    progress,
    ({ type, subject, report }) => {
      const skip = whyNotCompared(subject);
      if (skip) add(skipped(report, skip), namesObjects || job.source?.find(subject.live) !== undefined);
      else candidates.push({ type, report });
      return true;
    },
    // Fields are decided on only to warn of a rule that matches none.
    job.policy.keep.length > 0 || job.policy.config ? planObject : planWithoutFields,
  );

  const dryRuns = new OptionalDryRuns(session);
  let compared = 0;
  await pMap(
    withContent(cluster, candidates, job.scope.allNamespaces),
    async ({ candidate, listed }) => {
      const report = await diffObject(session, job, dryRuns, candidate, listed);
      if (report) add(report);
      progress(`Comparing ${cluster.context} ${progressBar(++compared, candidates.length)}`);
    },
    { concurrency: connection.concurrency },
  );

  for (const warning of [...dryRuns.warnings, ...unmatched.warnings()]) builder.warnings.add(warning);
  return builder.build(true);
}
