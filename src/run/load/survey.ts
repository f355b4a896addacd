import { messageOf } from '../../errors.js';
import { oneNamespaceCheck } from '../../input/index.js';
import { listScope, resolveScope, type ResourceType } from '../../kube/index.js';
import { refOf, type KubeObject } from '../../model/object/object.js';
import type { Versions } from '../../model/ownership/versions.js';
import { planObject, type Plan } from '../../plan/index.js';
import { describePlan, hasFinding, type ObjectReport, type ReportBuilder } from '../../report/index.js';
import type { Session } from '../session.js';
import type { Progress } from '../ui.js';
import { subjectOf, type Job } from './subject.js';
import { UnmatchedFlags } from './unmatched-flags.js';

/** An object as its metadata alone shows it. */
export interface Scanned {
  type: ResourceType;
  plan: Plan;
  report: ObjectReport;
}

/**
 * Plans every object in scope from its metadata and adds it to `builder`,
 * except those that `claim` takes for a closer look.
 */
export async function survey(
  session: Session,
  job: Job,
  builder: ReportBuilder,
  progress: Progress,
  claim: (scanned: Scanned) => boolean = () => false,
): Promise<void> {
  const { cluster, versions } = session;
  const { context } = cluster;
  const [scope, apps] = await Promise.all([
    resolveScope(cluster, session.discovery, job.scope),
    session.apps([...job.scope.namespaces, ...(job.app?.split('/').slice(1, 2) ?? [])]),
  ]);
  const inScope = job.app === undefined ? () => true : apps.members(job.app);
  const named = scope.reads.some((read) => read.name !== undefined);
  const unmatched = new UnmatchedFlags(job.policy);
  const checkSource = oneNamespaceCheck(job.source);
  let seen = 0;

  function visit(object: KubeObject, type: ResourceType, known: Versions): void {
    const subject = subjectOf(object, job, { whole: false, versions: known, context, apps });
    const plan = planObject(subject);
    const report = describePlan(object, plan, subject);
    unmatched.see(object, plan);
    if (claim({ type, plan, report })) return;
    builder.add(report, job.all === true || hasFinding(report) || (named && report.status === 'skipped'));
  }

  const gaps = await listScope(cluster, scope, (object, type) => {
    if (++seen % 250 === 1) progress(`Reading ${context}: ${seen} objects`);
    if (!inScope(object)) return;
    checkSource(object);
    const discovered = versions.discovered(type);
    const hasOddVersion = object.metadata.managedFields?.some(
      ({ apiVersion = '' }) => !discovered.served.includes(apiVersion),
    );
    if (!hasOddVersion && !(job.policy.relabelVersions && discovered.served.length > 1)) {
      visit(object, type, discovered);
      return;
    }
    return versions.complete(type).then(
      (complete) => visit(object, type, complete),
      (error: unknown) => {
        const reason = `its CRD could not be read: ${messageOf(error)}`;
        builder.add({ context, ...refOf(object), status: 'failed', reason, staleManagers: [], fields: [] });
      },
    );
  });

  builder.contexts.push(context);
  builder.errors.push(...gaps.map((gap) => ({ context, ...gap })));
  for (const warning of [
    ...scope.warnings,
    ...(job.source?.warnings ?? []),
    ...apps.warnings(),
    ...unmatched.warnings(),
  ])
    builder.warnings.add(warning);
}
