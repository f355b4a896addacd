// The loop that every command runs over whole objects: read each, inspect it, and hand that to the command's own step.
import { pMapIterable } from 'p-map';
import { Inspection } from '../compare/index.js';
import { UsageError } from '../errors.js';
import { failsOnAnEntry } from '../forecast/index.js';
import { ConflictError, orUndefined, type ResourceType, type SendDryRun } from '../kube/index.js';
import type { KubeObject, ObjectRef } from '../model/object/object.js';
import { parseEntries, type Entry } from '../model/ownership/entry.js';
import { isBuiltIn, type Versions } from '../model/ownership/versions.js';
import { ObjectGone, untilSettled } from './attempts.js';
import { inDeploy } from './load/in-deploy.js';
import { withContent, type Candidate, type Listed } from './load/listed.js';
import { load, readAt } from './load/load.js';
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
  const inspectionOf = (subject: Inspected['subject']) => {
    const afterDeploy = neighboursAfterDeploy(session, subject, instructions);
    const runs = session.dryRuns(type, subject.live, sendDryRun, afterDeploy);
    return new Inspection(subject, inDeploy(runs, session, subject, instructions));
  };
  const inspection = inspectionOf(await load(session, type, result, instructions, listed));
  const { subject } = inspection;
  const oldEntries = await entriesInTheWay(inspection);
  if (!subject.next || !oldEntries) return work(inspection);
  const live = await readAt(session, type, result, subject.next.apiVersion);
  if (live.metadata.resourceVersion !== subject.live.metadata.resourceVersion) throw new ConflictError();
  return work(inspectionOf({ ...subject, live, oldEntries }));
}

/** The entries at other API versions than the manifest's, if its apply fails on one of them. */
async function entriesInTheWay(inspection: Inspected): Promise<Entry[] | undefined> {
  const { live, next, deployer, versions } = inspection.subject;
  const isOld = ({ apiVersion }: { apiVersion?: string }) => apiVersion !== next?.apiVersion;
  const mayFail =
    next && !deployer.clientSide && !isBuiltIn(next.apiVersion) && versions.served.includes(next.apiVersion);
  if (!mayFail || !live.metadata.managedFields?.some(isOld)) return undefined;
  // The step meets a failed request for itself.
  const attempt = await orUndefined(inspection.apply());
  return attempt && failsOnAnEntry(attempt.answer)
    ? parseEntries(live.metadata.managedFields).filter(isOld)
    : undefined;
}
