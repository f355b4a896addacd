import type { Apps } from '../../deployers/index.js';
import { messageOf } from '../../errors.js';
import { oneNamespaceCheck, type Source } from '../../input/index.js';
import { listScope, resolveScope, type ResourceType, type Scope } from '../../kube/index.js';
import { refOf, type KubeObject } from '../../model/object/index.js';
import { identityOf, type Versions } from '../../model/ownership/index.js';
import { asApplied, planObject, UnmatchedFlags, type Facts, type Plan } from '../../plan/index.js';
import { targetOf, type Policy } from '../../policy/index.js';
import {
  describePlan,
  hasFinding,
  type ObjectReport,
  type ReportBuilder,
  type Surroundings,
} from '../../report/index.js';
import type { Session } from '../session.js';
import type { Progress } from '../ui.js';

/** What to look at, and by which rules. */
export interface Job {
  scope: Scope;
  /** `KIND/NAMESPACE/NAME` of the one app whose objects are in scope. */
  app?: string;
  policy: Policy;
  source?: Source & { warnings?: string[] };
  /** List objects that have nothing to say, too. */
  all?: boolean;
}

/** An object as its metadata alone shows it. */
export interface Sighting {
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
  claim: (sighting: Sighting) => boolean = () => false,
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
    const { facts, surroundings } = circumstancesOf(object, job, apps, { versions: known });
    const plan = planObject(object, job.policy, facts);
    const report = describePlan(object, plan, {
      context,
      app: surroundings.app,
      warnings: surroundings.warnings,
    });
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

/** What the source and the controllers' own objects say of an object. */
export function circumstancesOf(
  object: KubeObject,
  { policy, source }: Pick<Job, 'policy' | 'source'>,
  apps: Apps,
  { versions, pending }: Pick<Facts, 'versions' | 'pending'>,
): { facts: Facts; surroundings: Surroundings } {
  const target = targetOf((object.metadata.managedFields ?? []).map(identityOf), policy);
  const { app, exemptions, warnings } = apps.about(object, target);
  const rendered = source?.find(refOf(object));
  const manifest =
    rendered && target !== undefined ? asApplied(rendered, object, target, policy, pending) : undefined;
  return { facts: { versions, pending, exemptions, manifest }, surroundings: { app, warnings } };
}
