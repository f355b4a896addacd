import { field, type Path } from '../model/fieldset/path.js';
import { resolves } from '../model/fieldset/resolve.js';
import {
  covers,
  difference,
  EMPTY,
  has,
  hasWithin,
  leavesOf,
  overlaps,
  setOf,
} from '../model/fieldset/set.js';
import { isBookkeeping } from '../model/object/bookkeeping.js';
import type { KubeObject } from '../model/object/object.js';
import {
  entriesById,
  entryId,
  isApplyOf,
  ownedFields,
  parseEntries,
  type Entry,
} from '../model/ownership/entry.js';
import { hasWrittenSince, type Rewrite } from '../model/ownership/undo.js';
import { namePaths, type Change } from './changes.js';
import { progressOf } from './restore.js';

/** What a migration did to an object, and what it said would follow. */
export interface Promised extends Rewrite {
  target: string | undefined;
  changes: Change[];
  /** Owned paths that had no value even then. */
  valueless: Path[];
}

export interface Verdict {
  status: 'verified' | 'pending' | 'different';
  reason?: string;
}

/** Whether the controller has pruned as forecast, has not applied yet, or did something else. Bookkeeping aside. */
export function judgeReconcile(live: KubeObject, promised: Promised): Verdict {
  const different = (reason: string): Verdict => ({ status: 'different', reason });
  const changes = promised.changes.filter((change) => !change.bookkeeping);
  const pathsThatAre = (progress: string) =>
    changes.filter((change) => progressOf(change, live) === progress).map(({ path }) => path);

  const surprises = unforeseenDeletions(live, promised);
  if (surprises.length > 0) return different(`${namePaths(surprises)} went too, which was not forecast`);
  const [other, pending] = [pathsThatAre('other'), pathsThatAre('pending')];
  if (other.length > 0)
    return different(`${namePaths(other)} has neither its old value nor the forecast one`);
  if (pending.length === 0) return { status: 'verified' };

  const current = parseEntries(live.metadata.managedFields);
  const isTarget = (entry: Entry) => isApplyOf(entry, promised.target);
  const [now, then] = [current.find(isTarget), promised.after.find(isTarget)];
  if (now && hasWrittenSince(now, then, current)) {
    return different(
      `${promised.target ?? 'the controller'} has applied since, and ${namePaths(pending)} stayed`,
    );
  }
  const holds = (entry: Entry | undefined, path: Path) => hasWithin(entry?.fields ?? EMPTY, path);
  const retaken = pending.filter((path) => holds(then, path) && !holds(now, path));
  return retaken.length > 0
    ? different(`${namePaths(retaken)} has another owner again, as after an undo, and will not be pruned`)
    : { status: 'pending' };
}

/** Values that the migration moved to another owner, and that have gone although the forecast left them. */
function unforeseenDeletions(live: KubeObject, { before, after, changes, valueless }: Promised): Path[] {
  const earlier = entriesById(before);
  const gained = after.map((entry) => ({
    ...entry,
    fields: difference(entry.fields, earlier.get(entryId(entry))?.fields ?? EMPTY),
  }));
  const written = entriesById(after);
  const lost = before.map((entry) => ({
    ...entry,
    fields: difference(entry.fields, written.get(entryId(entry))?.fields ?? EMPTY),
  }));
  const [foreseen, absent] = [setOf(changes.map(({ path }) => path)), setOf(valueless)];
  const missing = leavesOf(ownedFields([...gained, ...lost])).filter(
    (path) =>
      path[0] !== field('status') &&
      !overlaps(foreseen, path) &&
      !has(absent, path) &&
      !isBookkeeping(path, live.metadata) &&
      !resolves(live, path),
  );
  const topOf = (path: Path) =>
    path.slice(0, path.findIndex((_, index) => !resolves(live, path.slice(0, index + 1))) + 1);
  const tops = setOf(missing.map(topOf));
  return leavesOf(tops).filter((path) => !covers(foreseen, path));
}
