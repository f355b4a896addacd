import type { Path } from '../model/fieldset/path.js';
import { EMPTY, hasWithin } from '../model/fieldset/set.js';
import type { JsonObject } from '../model/json/value.js';
import type { KubeObject } from '../model/object/object.js';
import { isApplyOf, parseEntries, type Entry } from '../model/ownership/entry.js';
import { hasWrittenSince, type Rewrite } from '../model/ownership/undo.js';
import { namePaths, type Change } from './changes.js';
import { progressOf } from './restore.js';
import { unforecastChanges } from './taken.js';

/** What a migration did to an object, and what it said would follow. */
export interface Promised extends Rewrite {
  target: string | undefined;
  changes: Change[];
  /** Owned paths that had no value even then. */
  valueless: Path[];
  /** What else was said to be coming, and may or may not have come. */
  besides: Change[];
  /** The part of `besides` that the run itself left to the next apply. */
  leftToApply: Change[];
  /** The part of the object that was taken, where the journal has it. */
  values?: JsonObject;
}

export interface Verdict {
  status: 'verified' | 'pending' | 'different';
  reason?: string;
}

/** Whether the deployer has pruned as forecast, has not applied yet, or did something else. Bookkeeping aside. */
export function judgeReconcile(live: KubeObject, promised: Promised): Verdict {
  const different = (reason: string): Verdict => ({ status: 'different', reason });
  const changes = promised.changes.filter((change) => !change.bookkeeping);
  const pathsThatAre = (progress: string) =>
    changes.filter((change) => progressOf(change, live) === progress).map(({ path }) => path);

  const surprises = unforecastChanges(live, promised).map(({ path }) => path);
  if (surprises.length > 0)
    return different(`${namePaths(surprises)} went too, or fell back to a default, which was not forecast`);
  const [other, pending] = [pathsThatAre('other'), pathsThatAre('pending')];
  if (other.length > 0)
    return different(`${namePaths(other)} has neither its old value nor the forecast one`);
  if (pending.length === 0) return { status: 'verified' };

  const current = parseEntries(live.metadata.managedFields);
  const isTarget = (entry: Entry) => isApplyOf(entry, promised.target);
  const [now, then] = [current.find(isTarget), promised.after.find(isTarget)];
  if (now && hasWrittenSince(now, then, current)) {
    return different(
      `${promised.target ?? 'the deployer'} has applied since, and ${namePaths(pending)} stayed`,
    );
  }
  const holds = (entry: Entry | undefined, path: Path) => hasWithin(entry?.fields ?? EMPTY, path);
  const retaken = pending.filter((path) => holds(then, path) && !holds(now, path));
  return retaken.length > 0
    ? different(`${namePaths(retaken)} has another owner again, as after an undo, and will not be pruned`)
    : { status: 'pending' };
}
