import type { Path } from '../fieldset/path.js';
import {
  difference,
  EMPTY,
  equal,
  filter,
  has,
  intersection,
  isEmpty,
  setOf,
  union,
} from '../fieldset/set.js';
import { LAST_APPLIED_PATH } from '../object/last-applied.js';
import {
  entriesById,
  entryId,
  HOLDER,
  KEEPER,
  normalize,
  ownedFields,
  sameOwnership,
  type Entry,
} from './entry.js';

export interface Rewrite {
  before: Entry[];
  after: Entry[];
  /** The write deleted values too. */
  deleted?: boolean;
}

/**
 * The entries that reverse a write. Where ownership is still as written they are exactly the earlier
 * ones. Otherwise earlier owners get back what still exists, and newer owners keep what they have.
 */
export function undoEntries(
  current: Entry[],
  { before, after, deleted }: Rewrite,
  exists: (path: Path, entry: Entry) => boolean,
): Entry[] {
  if (sameOwnership(current, after) && !deleted) return before;
  const [earlier, written] = [entriesById(before), entriesById(after)];
  const fieldsIn = (entries: Map<string, Entry>, entry: Entry) =>
    entries.get(entryId(entry))?.fields ?? EMPTY;

  const withoutGains = current.map((entry) => {
    if (!isKeeperEntry(entry) && hasWrittenSince(entry, written.get(entryId(entry)), current)) return entry;
    const gained = difference(fieldsIn(written, entry), fieldsIn(earlier, entry));
    const apiVersion = earlier.get(entryId(entry))?.apiVersion ?? entry.apiVersion;
    return { ...entry, apiVersion, fields: difference(entry.fields, gained) };
  });

  // Values that an earlier undo put back must stay out of reach of a controller that takes kubectl's entries.
  const keptIn = (entries: Entry[]) => ownedFields(entries.filter(isKeeperEntry));
  const restored = difference(keptIn(withoutGains), keptIn(before));
  const givenBack = before.map((entry) => {
    const lost = difference(difference(entry.fields, fieldsIn(written, entry)), restored);
    return { ...entry, fields: filter(lost, (path) => exists(path, entry)) };
  });
  return normalize([...withoutGains, ...givenBack]);
}

/** Times count only whole seconds, so a change of paths that no other owner explains counts as well. */
export function hasWrittenSince(entry: Entry, written: Entry | undefined, current: Entry[]): boolean {
  if (written === undefined || entry.time !== written.time) return true;
  if (equal(entry.fields, written.fields)) return false;
  const unexplained = union(
    difference(entry.fields, written.fields),
    difference(written.fields, ownedFields(current)),
  );
  return !isEmpty(unexplained);
}

/** The rewrite without its moves to fieldmend-kept and fieldmend-held, so that reversing it leaves those as they are. */
export function apartFromKept({ before, after, deleted }: Rewrite): Rewrite {
  const keepers = after.filter(isKeeperEntry);
  const kept = difference(ownedFields(keepers), ownedFields(before.filter(isKeeperEntry)));
  const rest = before.map((entry) =>
    isKeeperEntry(entry) ? entry : { ...entry, fields: difference(entry.fields, kept) },
  );
  return { before: normalize([...rest, ...keepers]), after, deleted };
}

const ANNOTATIONS = LAST_APPLIED_PATH.slice(0, -1);
/** The annotation, and the map that a write makes in order to hold it. */
const LAST_APPLIED_FIELDS = setOf([LAST_APPLIED_PATH, ANNOTATIONS]);

/** Each entry that has the last-applied annotation, with only that. */
export function ownersOfLastApplied(entries: Entry[]): Entry[] {
  return entries
    .filter((entry) => !isKeeperEntry(entry) && has(entry.fields, LAST_APPLIED_PATH))
    .map((entry) => ({ ...entry, fields: intersection(entry.fields, LAST_APPLIED_FIELDS) }));
}

/** The entries once fieldmend-kept has given up the last-applied annotation. They are unchanged if it lacks that. */
export function withLastAppliedGivenTo(owners: Entry[], entries: Entry[]): Entry[] {
  const keeper = entries.find((entry) => isKeeperEntry(entry) && has(entry.fields, LAST_APPLIED_PATH));
  if (!keeper) return entries;
  const rest = { ...keeper, fields: difference(keeper.fields, LAST_APPLIED_FIELDS) };
  return normalize([...entries.with(entries.indexOf(keeper), rest), ...owners]);
}

function isKeeperEntry({ manager }: Entry): boolean {
  return manager === KEEPER || manager === HOLDER;
}
