import type { DryRunResult, DryRuns } from '../../forecast/index.js';
import { hasCode, isRequestError } from '../../kube/index.js';
import { qualifiedKind } from '../../model/object/object.js';
import { isOutOfDate } from '../attempts.js';

const UNSUPPORTED: DryRunResult = { outcome: 'unsupported' };
const CONSEQUENCE = 'so some objects were compared locally, and a difference in those may be only a default';

/** Dry runs for a command that can do without them. One that fails counts as unsupported, and leaves a warning. */
export class OptionalDryRuns {
  readonly warnings = new Set<string>();
  /** The types and namespaces in which the user may not patch. They are not asked about again. */
  private readonly forbidden = new Set<string>();

  readonly of = (runs: DryRuns): DryRuns => {
    const { live } = runs;
    const place = `${qualifiedKind(live)} ${live.metadata.namespace ?? ''}`;
    const ask = async <Answer>(question: () => Promise<Answer>, otherwise: Answer): Promise<Answer> => {
      if (this.forbidden.has(place)) return otherwise;
      try {
        return await question();
      } catch (error) {
        if (!isRequestError(error) || isOutOfDate(error)) throw error;
        const isForbidden = hasCode(error, 403);
        if (isForbidden && error.message.includes('cannot patch resource')) this.forbidden.add(place);
        this.warnings.add(
          isForbidden
            ? `You may not dry-run a patch, ${CONSEQUENCE}.`
            : `Dry runs failed, ${CONSEQUENCE}. Is a webhook down? -v shows each request.`,
        );
        return otherwise;
      }
    };
    return {
      live,
      content: (desired) => ask(() => runs.content(desired), UNSUPPORTED),
      apply: (...request) => ask(() => runs.apply(...request), UNSUPPORTED),
      merge: (patch) => ask(() => runs.merge(patch), UNSUPPORTED),
      create: (object) => ask(() => runs.create(object), UNSUPPORTED),
      allFields: () => ask(() => runs.allFields(), undefined),
      neighbours: (name) => runs.neighbours(name),
    };
  };
}
