import pMap from 'p-map';
import { messageOf, UsageError } from '../errors.js';
import { listContexts } from '../kube/index.js';
import { Session, type Connection } from './session.js';
import type { Output, Results } from './ui.js';

/** One cluster or many. With no contexts, the kubeconfig's current one. */
export interface Fleet extends Omit<Connection, 'context'> {
  contexts: string[] | 'all';
}

export interface Tour {
  /** One cluster after another, rather than several at once. */
  inOrder?: boolean;
  /** Why the clusters after this one must be left alone, if they must. */
  stopAfter?: (context: string, results: Results) => string | undefined;
}

type Work = (session: Session, results: Results) => Promise<void>;

const PARALLEL_CLUSTERS = 4;

export function visitCluster(connection: Connection, output: Output, work: Work): Promise<void> {
  return Session.use(connection, async (session) => {
    const results = output.resultsFor(session.cluster.context);
    await work(session, results);
    results.warn(...session.warnings);
  });
}

/** Runs `work` on each cluster. Among several, one that cannot be reached is a gap in the results. */
export async function visitFleet(fleet: Fleet, output: Output, work: Work, tour: Tour = {}): Promise<void> {
  const contexts = await contextsOf(fleet);
  if (contexts.length <= 1) return visitCluster({ ...fleet, context: contexts[0] }, output, work);

  const failures: UsageError[] = [];
  let stopped: string | undefined;
  async function visit(context: string): Promise<void> {
    const results = output.resultsFor(context);
    if (stopped) {
      results.addGap('cluster', `not attempted: ${stopped}`);
      return;
    }
    await visitCluster({ ...fleet, context }, output, work).catch((error: unknown) => {
      if (error instanceof UsageError) {
        if (error.concernsEveryCluster) throw error;
        failures.push(error);
      }
      // Whatever went wrong here, the results must still tell what was written to the clusters before.
      results.addGap('cluster', messageOf(error));
    });
    stopped ??= tour.stopAfter?.(context, results);
  }
  await pMap(contexts, visit, { concurrency: tour.inOrder ? 1 : PARALLEL_CLUSTERS });

  const [first] = failures;
  if (first && failures.length === contexts.length) {
    throw new UsageError(
      `None of the ${contexts.length} contexts could be used. ${first.message}`,
      first.suggestion,
    );
  }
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
