import { covers, difference, filter, setOf, union, type FieldSet } from '../model/fieldset/set.js';
import { isApplyOf, isLater, lastWrite, ownedFields, type Entry } from '../model/ownership/entry.js';
import { hasWrittenSince } from '../model/ownership/undo.js';
import type { Change } from './changes.js';

export interface EarlierMigration {
  target: string | undefined;
  before: Entry[];
  after: Entry[];
  changes: Change[];
}

/**
 * What earlier migrations have handed to the target, and its next apply is still to delete.
 * In the target's entry these look declared, but they go in the same apply as whatever is taken now.
 */
export function pendingDeletions(current: Entry[], migrations: readonly EarlierMigration[]): FieldSet {
  const applyOf = (entries: Entry[], target: string | undefined) =>
    entries.find((entry) => isApplyOf(entry, target));
  // A later migration adds to the entry as an apply would, but its own forecast repeats what was pending then.
  return union(
    ...migrations.flatMap(({ target, after, changes }) => {
      const entry = applyOf(current, target);
      if (!entry || hasWrittenSince(entry, applyOf(after, target), current)) return [];
      const deleted = setOf(changes.filter((change) => !('to' in change)).map(({ path }) => path));
      return [filter(entry.fields, (path) => covers(deleted, path))];
    }),
  );
}

/**
 * What other managers owned alone until an earlier migration, where the deployer has not written since.
 * A value among these that differs from the manifest is still that manager's change.
 */
export function claimsTaken(current: Entry[], migrations: readonly EarlierMigration[]): Entry[] {
  return migrations.flatMap(({ target, before, after }) => {
    const ownOf = (entries: Entry[]) => entries.filter(({ manager }) => manager === target);
    if (isLater(lastWrite(ownOf(current)), lastWrite(ownOf(after)))) return [];
    const shared = ownedFields(ownOf(before));
    return before.map((entry) => ({ ...entry, fields: difference(entry.fields, shared) }));
  });
}
