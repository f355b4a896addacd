import pMap from 'p-map';
import { messageOf, UsageError } from '../errors.js';
import { listContexts } from '../kube/index.js';
import { ReportBuilder, type Report } from '../report/index.js';
import { Session, type Connection } from './session.js';

/** One cluster or many. With no contexts, the kubeconfig's current one. */
export interface Fleet extends Omit<Connection, 'context'> {
  contexts: string[] | 'all';
}

export interface Tour {
  command: Report['command'];
  preview: boolean;
  /** One cluster after another, rather than several at once. */
  inOrder?: boolean;
  /** Why the clusters after this one must be left alone, if they must. */
  stopAfter?: (report: Report) => string | undefined;
}

const PARALLEL_CLUSTERS = 4;

/** Runs `work` on each cluster, into one report. Among several, a cluster that cannot be reached is an error in it. */
export async function visitFleet(
  fleet: Fleet,
  tour: Tour,
  workOn: (session: Session) => Promise<Report>,
): Promise<Report> {
  async function work(session: Session): Promise<Report> {
    const report = await workOn(session);
    return { ...report, warnings: [...new Set([...report.warnings, ...session.warnings])] };
  }
  const contexts = await contextsOf(fleet);
  if (contexts.length <= 1) return Session.use({ ...fleet, context: contexts[0] }, work);

  const gap = (context: string, message: string): Report => {
    const builder = new ReportBuilder(tour.command);
    builder.contexts.push(context);
    builder.errors.push({ context, resource: 'cluster', message });
    return builder.build(tour.preview);
  };
  const failures: UsageError[] = [];
  let stopped: string | undefined;

  async function visit(context: string): Promise<Report> {
    if (stopped) return gap(context, `not attempted: ${stopped}`);
    const report = await Session.use({ ...fleet, context }, work).catch((error: unknown) => {
      if (error instanceof UsageError) {
        if (error.concernsEveryCluster) throw error;
        failures.push(error);
      }
      // Whatever went wrong here, the report must still tell what was written to the clusters before.
      return gap(context, messageOf(error));
    });
    stopped ??= tour.stopAfter?.(report);
    return report;
  }

  const reports = await pMap(contexts, visit, { concurrency: tour.inOrder ? 1 : PARALLEL_CLUSTERS });
  const [first] = failures;
  if (first && failures.length === contexts.length) {
    throw new UsageError(
      `None of the ${contexts.length} contexts could be used. ${first.message}`,
      first.suggestion,
    );
  }
  return reports
    .reduce((builder, report) => builder.include(report), new ReportBuilder(tour.command))
    .build(tour.preview);
}

/** A mistyped context must show before any cluster is changed. */
export async function contextsOf({ contexts, kubeconfig }: Fleet): Promise<string[]> {
  if (contexts === 'all') return listContexts(kubeconfig);
  const asked = [...new Set(contexts)];
  if (asked.length <= 1) return asked;
  const known = await listContexts(kubeconfig);
  const unknown = asked.find((context) => !known.includes(context));
  if (unknown === undefined) return asked;
  throw new UsageError(`The kubeconfig has no context "${unknown}".`, `It has: ${known.join(', ')}.`);
}
