import { planObject, type Plan, type SubjectWithPolicy } from '../../decide/index.js';
import { appTitle } from '../../deployers/index.js';
import { messageOf } from '../../errors.js';
import { oneNamespaceCheck } from '../../input/index.js';
import { listScope, type ResourceType } from '../../kube/index.js';
import { refOf, type KubeObject } from '../../model/object/object.js';
import type { Versions } from '../../model/ownership/versions.js';
import { expiredRules } from '../../policy/index.js';
import { resultOf, type ObjectResult } from '../result.js';
import type { Session } from '../session.js';
import type { Progress, Results } from '../ui.js';
import { resolveJobScope } from './job-scope.js';
import { recordsFor, subjectOf, type Job, type LoadedSubject } from './subject.js';
import { UnmatchedFlags } from './unmatched-flags.js';

const MOST_WAITING = 300;

/** An object as its metadata alone shows it. */
export interface Scanned {
  type: ResourceType;
  subject: LoadedSubject;
  plan: Plan;
  result: ObjectResult;
}

export interface Surveyed {
  /** The flags that have matched nothing so far. */
  unmatched: UnmatchedFlags;
}

/**
 * Plans every object in scope from its metadata and adds it to `results`,
 * except those that `claim` takes for a closer look.
 */
export async function survey(
  session: Session,
  job: Job,
  results: Results,
  progress: Progress,
  claim: (scanned: Scanned) => boolean,
  planOf: (subject: SubjectWithPolicy) => Plan = planObject,
): Promise<Surveyed> {
  const { cluster, versions } = session;
  const { context } = cluster;
  const scope = await resolveJobScope(session, job);
  const apps = await session.apps();
  const named = scope.resolved.reads.some((read) => read.name !== undefined && !read.mayBeAbsent);
  const unmatched = new UnmatchedFlags(job.policy, session.discovery.types);
  const checkSource = oneNamespaceCheck(job.source);
  const failing = new Set<string>();
  let seen = 0;

  function visit(object: KubeObject, type: ResourceType, known: Versions): void {
    const subject = subjectOf(object, job, { whole: false, versions: known, context, apps });
    const plan = planOf(subject);
    const result = resultOf(subject, plan);
    const { failure } = subject;
    if (failure && !failing.has(appTitle(failure))) {
      failing.add(appTitle(failure));
      results.addFailingApp(failure);
    }
    if (subject.unchecked && plan.status === 'fixable') results.warn(subject.unchecked);
    unmatched.see(subject, plan);
    if (claim({ type, subject, plan, result })) return;
    results.add(result, named && result.status === 'skipped');
  }

  async function visitLater(
    object: KubeObject,
    type: ResourceType,
    needsCrd: boolean,
    records?: Promise<unknown>,
  ): Promise<void> {
    await records;
    const known = needsCrd ? await versions.complete(type).catch(messageOf) : versions.discovered(type);
    if (typeof known !== 'string') visit(object, type, known);
    else
      results.add({
        context,
        ...refOf(object),
        status: 'failed',
        reason: `its CRD could not be read: ${known}`,
      });
  }

  // A list goes on while a few hundred of its objects wait for their releases to be read.
  const waiting: Promise<void>[] = [];
  const gaps = await listScope(cluster, scope.resolved, (object, type) => {
    if (++seen % 250 === 1) progress(`Reading ${context}: ${seen} objects`);
    if (!scope.includes(object)) return;
    checkSource(object);
    const discovered = versions.discovered(type);
    const hasOddVersion = object.metadata.managedFields?.some(
      ({ apiVersion = '' }) => !discovered.served.includes(apiVersion),
    );
    const needsCrd = hasOddVersion === true || (job.policy.relabelVersions && discovered.served.length > 1);
    const records = recordsFor(object, job, apps);
    if (!needsCrd && !records) {
      visit(object, type, discovered);
      return;
    }
    const visiting = visitLater(object, type, needsCrd, records);
    // Its failure is met below.
    visiting.catch(() => undefined);
    return waiting.push(visiting) > MOST_WAITING ? waiting.shift() : undefined;
  });
  await Promise.all(waiting);
  if (job.onUnseen) scope.unseen().forEach(job.onUnseen);

  results.expired = expiredRules(job.policy.config);
  for (const { resource, message } of gaps) results.addGap(resource, message);
  results.warn(...scope.warnings(), ...(job.source?.warnings ?? []), ...apps.releases.warnings);
  return { unmatched };
}
