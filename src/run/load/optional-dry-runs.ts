import { hasCode, isRequestError, type SendDryRun } from '../../kube/index.js';
import { isOutOfDate } from '../attempts.js';
import type { Results } from '../ui.js';

const CONSEQUENCE = 'so some objects were compared locally, and a difference in those may be only a default';

/** Dry runs for a command that can do without them. One that fails counts as unsupported, and leaves a warning. */
export function optionalDryRuns(send: SendDryRun, results: Results): SendDryRun {
  /** The collections in which the user may not patch. They are not asked about again. */
  const forbidden = new Set<string>();
  return async (request) => {
    // A create is optional for every command.
    if (request.method !== 'PATCH') return send(request);
    const collection = request.path.replace(/[^/]*$/, '');
    try {
      if (!forbidden.has(collection)) return await send(request);
    } catch (error) {
      if (!isRequestError(error) || isOutOfDate(error)) throw error;
      const isForbidden = hasCode(error, 403);
      if (isForbidden && error.message.includes('cannot patch resource')) forbidden.add(collection);
      if (isForbidden) results.warn(`You may not dry-run a patch, ${CONSEQUENCE}.`);
      else results.warn(`Dry runs failed, ${CONSEQUENCE}. Is a webhook down? -v shows each request.`);
    }
    return { outcome: 'unsupported' };
  };
}
