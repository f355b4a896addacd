import type { Deploy } from '../deployers/index.js';
import { objectKey, qualifiedKind, refOf } from '../model/object/object.js';
import { compareObjects, ReportBuilder } from './builder.js';
import type { ObjectReport, Report } from './model.js';

/** The command's manifests, less those that its own program has refused already. */
export function unrefused({ source, refusals }: Deploy): Deploy['source'] {
  const refused = new Set(refusals.map(objectKey));
  // A cluster-scoped object's manifest may name a namespace.
  const manifests = source.manifests.filter((manifest) =>
    [refOf(manifest), { ...refOf(manifest), namespace: undefined }].every(
      (ref) => !refused.has(objectKey(ref)),
    ),
  );
  return { ...source, manifests };
}

/** What `fix` reports in place of a run, since a repair for that deploy would delete values for nothing. */
export function reportOfNoStart(deploy: Deploy): Report {
  const builder = new ReportBuilder('migrate');
  builder.contexts.push(deploy.destination.context ?? '');
  builder.warnings.add(
    'Nothing was written, because this deploy cannot start. Put that right, and run this again.',
  );
  for (const refusal of deploy.refusals) builder.add(describeRefusal(refusal, builder.contexts[0]));
  return builder.build(true);
}

/**
 * Adds what rendering a deploy command has found. For `check`, which must have left those objects out, a refusal is a
 * verdict. Any other command cannot do its work on them, so there it is an error.
 */
export function withDeployFindings(report: Report, deploy: Deploy | undefined): Report {
  if (!deploy) return report;
  const { refusals, unchecked } = deploy;
  const {
    contexts: [context],
    verdicts,
    summary,
  } = report;
  const errors = [...report.errors];
  if (unchecked) errors.push({ context, resource: 'the deploy command', message: unchecked });
  if (!verdicts) {
    for (const refusal of refusals) {
      const resource = `${qualifiedKind(refusal)}/${refusal.name}`;
      errors.push({
        context,
        resource,
        message: `the deploy would be refused: ${refusal.message}. ${refusal.hint}`,
      });
    }
    return { ...report, errors };
  }

  const refused = refusals.map((refusal) => describeRefusal(refusal, context));
  return {
    ...report,
    errors,
    objects: [...report.objects, ...refused].sort(compareObjects),
    verdicts: { ...verdicts, refused: verdicts.refused + refused.length },
    summary: {
      ...summary,
      scanned: summary.scanned + refused.length,
      review: summary.review + refused.length,
    },
  };
}

function describeRefusal(
  { apiVersion, kind, namespace, name, message, hint }: Deploy['refusals'][number],
  context: string | undefined,
): ObjectReport {
  return {
    context,
    ...{ apiVersion, kind, namespace, name },
    basis: 'source',
    status: 'review',
    apply: { verdict: 'refused', blockers: [], message },
    hint: `The deploy would fail, since ${message}. ${hint}`,
    staleManagers: [],
    fields: [],
  };
}
