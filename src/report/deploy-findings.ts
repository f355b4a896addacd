import type { Deploy } from '../deployers/index.js';
import { objectKey, qualifiedKind, refOf } from '../model/object/object.js';
import { compareObjects } from './builder.js';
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

  const refused = refusals.map(({ apiVersion, kind, namespace, name, message, hint }): ObjectReport => ({
    context,
    ...{ apiVersion, kind, namespace, name },
    basis: 'source',
    status: 'review',
    apply: { verdict: 'refused', blockers: [], message },
    hint: `The deploy would fail, since ${message}. ${hint}`,
    staleManagers: [],
    fields: [],
  }));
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
