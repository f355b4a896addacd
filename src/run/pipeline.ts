// The loop that every command runs over whole objects: read each, inspect it, and hand that to the command's own step.
import { pMapIterable } from 'p-map';
import { Inspection } from '../compare/index.js';
import { UsageError } from '../errors.js';
import type { ResourceType, SendDryRun } from '../kube/index.js';
import type { KubeObject, ObjectRef } from '../model/object/object.js';
import type { Versions } from '../model/ownership/versions.js';
import { ObjectGone, untilSettled } from './attempts.js';
import { withContent, type Candidate, type Listed } from './load/listed.js';
import { load } from './load/load.js';
import { neighboursAfterDeploy } from './load/neighbours-after-deploy.js';
import type { Instructions, LoadedSubject } from './load/subject.js';
import type { Session } from './session.js';
import { progressBar, type Progress } from './ui.js';

export type Inspected = Inspection<LoadedSubject & { versions: Versions }>;

/** What a command does with one object. */
export interface Step<Result> {
  instructions: Instructions;
  /** For a command that can do without dry runs. */
  sendDryRun?: SendDryRun;
  work: (inspection: Inspected) => Promise<Result>;
}

interface Visiting {
  progress: Progress;
  verb: string;
  lists: 'by-namespace' | 'across-namespaces' | 'none';
}

/** So many answers may wait for an earlier one, which keeps them in order. */
const MOST_WAITING = 256;

/** Visits the candidates several at a time, and yields the answers in the order in which they were read. */
export async function* eachCandidate<Each extends Candidate, Answer>(
  { cluster, connection }: Session,
  candidates: Each[],
  visit: (candidate: Each, listed: Listed) => Promise<Answer>,
  { progress, verb, lists }: Visiting,
): AsyncGenerator<Answer> {
  const total = candidates.length;
  const read =
    lists === 'none'
      ? candidates.map((each): [Each, Listed] => [each, undefined])
      : withContent(cluster, candidates, lists === 'across-namespaces');
  const options = {
    concurrency: connection.concurrency,
    backpressure: Math.max(connection.concurrency, MOST_WAITING),
  };
  let done = 0;
  const answers = pMapIterable(read, ([candidate, listed]) => visit(candidate, listed), options);
  for await (const answer of answers as AsyncIterable<Answer>) {
    progress(`${verb} ${cluster.context} ${progressBar(++done, total)}`);
    yield answer;
  }
}

/** Runs the step, and reads the object afresh while it changes under that. Bad input ends the run; `onError` gets the rest. */
export async function inspect<Result>(
  session: Session,
  candidate: Required<Candidate>,
  listed: Listed,
  step: Step<Result>,
  onError: (error: unknown) => Result | Promise<Result>,
): Promise<Result> {
  try {
    if (listed === null) throw new ObjectGone();
    return await untilSettled((isRetry) =>
      inspectOnce(session, candidate, step, isRetry ? undefined : listed),
    );
  } catch (error) {
    if (error instanceof UsageError) throw error;
    return onError(error);
  }
}

/** As `inspect`, but throws, also on a conflict. */
export async function inspectOnce<Result>(
  session: Session,
  { type, result }: { type: ResourceType; result: ObjectRef },
  { instructions, sendDryRun, work }: Step<Result>,
  listed?: KubeObject,
): Promise<Result> {
  const subject = await load(session, type, result, instructions, listed);
  const runs = session.dryRuns(
    type,
    subject.live,
    sendDryRun,
    neighboursAfterDeploy(session, subject, instructions),
  );
  return work(new Inspection(subject, runs));
}
