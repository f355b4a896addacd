import type { Apps } from '../../deployers/index.js';
import { stubOf } from '../../model/object/object.js';
import type { Job } from '../load/subject.js';
import type { ObjectResult } from '../result.js';

/** An object is never clean while its controller says that it differs from Git, unless the app's own manifest was compared. */
export function withSyncStatus(result: ObjectResult, apps: Apps, { rendered }: Job): ObjectResult {
  const { status, reason, basis, subject } = result;
  if (status !== 'clean' && reason !== 'client-side') return result;
  const object = stubOf(result);
  if (!apps.appsListing(object).some((app) => app.isOutOfSync?.(object)) || (rendered && basis === 'source'))
    return result;

  const isMasked = Boolean(rendered?.declaring(result).length);
  const hint = `Argo CD says that it is OutOfSync. ${isMasked ? 'Its values are masked, so they were not compared.' : "--argocd compares it with Argo CD's manifest."}`;
  const writes = (subject?.live.metadata.managedFields ?? []).flatMap(
    ({ subresource, time }) => (subresource !== 'status' && time) || [],
  );
  return { ...result, status: 'review', reason: undefined, hint, outOfSync: { since: writes.sort().at(-1) } };
}
