import { planObject, type Plan, type SubjectWithPolicy } from '../../decide/index.js';
import { appTitle, MovedReleases, readRecords } from '../../deployers/index.js';
import { messageOf } from '../../errors.js';
import { oneNamespaceCheck } from '../../input/index.js';
import { listScope, type ResourceType } from '../../kube/index.js';
import { refOf, type KubeObject } from '../../model/object/object.js';
import type { Versions } from '../../model/ownership/versions.js';
import { expiredRules } from '../../policy/index.js';
import { describePlan, hasFinding, type ObjectReport, type ReportBuilder } from '../../report/index.js';
import type { Session } from '../session.js';
import type { Progress } from '../ui.js';
import { resolveJobScope } from './job-scope.js';
import { mayDeleteNow, statedBy, subjectOf, type Job } from './subject.js';
import { UnmatchedFlags } from './unmatched-flags.js';

const MOST_WAITING = 300;

/** An object as its metadata alone shows it. */
export interface Scanned {
  type: ResourceType;
  subject: SubjectWithPolicy;
  plan: Plan;
  report: ObjectReport;
}

/**
 * Plans every object in scope from its metadata and adds it to `builder`,
 * except those that `claim` takes for a closer look. Resolves to the flags that have matched nothing so far.
 */
export async function survey(
  session: Session,
  job: Job,
  builder: ReportBuilder,
  progress: Progress,
  claim: (scanned: Scanned) => boolean = () => false,
  planOf: (subject: SubjectWithPolicy) => Plan = planObject,
): Promise<UnmatchedFlags> {
  const { cluster, versions } = session;
  const { context } = cluster;
  const scope = await resolveJobScope(session, job);
  const apps = await session.apps();
  const named = scope.resolved.reads.some((read) => read.name !== undefined && !read.mayBeAbsent);
  const unmatched = new UnmatchedFlags(job.policy, session.discovery.types);
  const checkSource = oneNamespaceCheck(job.source);
  const failing = new Set<string>();
  const movedReleases = new MovedReleases(apps.releases);
  let seen = 0;

  function visit(object: KubeObject, type: ResourceType, known: Versions): void {
    const subject = subjectOf(object, job, { whole: false, versions: known, context, apps });
    const plan = planOf(subject);
    const report = describePlan(subject, plan);
    const { failure } = subject;
    if (failure && !failing.has(appTitle(failure))) {
      failing.add(appTitle(failure));
      builder.failing.push({ context, ...failure });
    }
    if (subject.unchecked && plan.status === 'fixable') builder.warnings.add(subject.unchecked);
    movedReleases.see(report, object);
    unmatched.see(subject, plan);
    if (claim({ type, subject, plan, report })) return;
    builder.add(report, job.all === true || hasFinding(report) || (named && report.status === 'skipped'));
  }

  async function visitLater(
    object: KubeObject,
    type: ResourceType,
    needsCrd: boolean,
    records?: Promise<unknown>,
  ): Promise<void> {
    await records;
    const known = needsCrd ? await versions.complete(type).catch(messageOf) : versions.discovered(type);
    if (typeof known !== 'string') {
      visit(object, type, known);
      return;
    }
    const reason = `its CRD could not be read: ${known}`;
    builder.add({ context, ...refOf(object), status: 'failed', reason, staleManagers: [], fields: [] });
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
    const records = readRecords(object, statedBy(job), apps, mayDeleteNow(job.policy));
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
  movedReleases.markLeftBehind();
  if (job.onUnseen) scope.unseen().forEach(job.onUnseen);

  builder.contexts.push(context);
  builder.expired = expiredRules(job.policy.config);
  builder.errors.push(...gaps.map((gap) => ({ context, ...gap })));
  for (const warning of [...scope.warnings(), ...(job.source?.warnings ?? []), ...apps.releases.warnings])
    builder.warnings.add(warning);
  return unmatched;
}
