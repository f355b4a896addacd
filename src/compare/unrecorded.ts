import type { DryRuns } from '../forecast/index.js';
import type { Path } from '../model/fieldset/path.js';
import { resolves } from '../model/fieldset/resolve.js';
import { filter, has, overlaps, setOf, type FieldSet } from '../model/fieldset/set.js';
import { aliasOf } from '../model/ownership/aliases.js';
import { ownedFields, parseEntries } from '../model/ownership/entry.js';
import { isDeclarable } from '../model/ownership/unowned.js';
import { entryWithOtherPaths } from '../model/ownership/versions.js';
import type { Evidence } from './ownership.js';
import type { Subject } from './subject.js';
import type { ValueDifference } from './values/values.js';
import { mergesAtomicMaps } from './values/walk.js';
import { nextHas, withDefaultKeys } from './wanted.js';

/** The differences that no entry has, and that a plan therefore cannot find by itself. */
export interface Unrecorded {
  /** The paths of the values that nobody owns, and the unowned ones that the manifest declares. */
  unowned?: FieldSet;
  /** The unowned values that a fresh install might get too, where the server could not be asked. */
  unproven?: FieldSet;
  /** Keys that were added to a declared atomic map, and that a client-side apply never deletes. */
  inAtomicMaps?: Evidence['alsoOwned'];
  /** The server copies `serviceAccountName` to `serviceAccount` and back, and an applier owns only the one that it sent. */
  secondNames?: Evidence['alsoOwned'];
  /** Why unowned values were not looked for. */
  obstacle?: string;
}

export async function findUnrecorded(
  subject: Subject,
  differences: readonly ValueDifference[],
  runs: DryRuns,
): Promise<Unrecorded> {
  const { live } = subject;
  const extras = differences.filter(({ kind }) => kind === 'extra');
  const pathsWhere = (test: (extra: ValueDifference) => boolean | undefined) =>
    setOf(extras.filter(test).flatMap(({ path }) => [path, aliasOf(live, path) ?? path]));
  const inAtomicMaps = extras
    .filter(
      ({ atomic, dropped, mayBeDefault }) => atomic && !dropped && !mayBeDefault && mergesAtomicMaps(subject),
    )
    .filter(({ path, within }) => nextHas(subject, (within?.path ?? path).slice(0, -1)))
    .flatMap(({ path, owners }) => owners.map((owner) => [owner, path] as const));

  const entries = parseEntries(live.metadata.managedFields);
  const owned = withDefaultKeys(ownedFields(entries), live.apiVersion);
  const secondNames = extras.flatMap(({ path, owners, dropped }) => {
    const alias = aliasOf(live, path);
    const name =
      alias && !dropped && resolves(live, alias) && [path, alias].find((each) => !has(owned, each));
    return name ? owners.map((owner) => [owner, name] as const) : [];
  });
  const atOtherVersion = entryWithOtherPaths(live, entries);
  const allFields = atOtherVersion ? undefined : await runs.allFields();
  if (!allFields) {
    const obstacle = atOtherVersion
      ? `an entry at ${atOtherVersion.apiVersion} may own them under other paths`
      : 'the server refused a dry-run apply of the object, which is how its fields are listed';
    return { inAtomicMaps, secondNames, obstacle };
  }

  const isOrphan = ({ owners }: ValueDifference) => owners.length === 0;
  const orphans = pathsWhere(isOrphan);
  const isUnowned = (path: Path) =>
    isDeclarable(path) &&
    !has(owned, path) &&
    !has(owned, aliasOf(live, path) ?? path) &&
    resolves(live, path);
  return {
    inAtomicMaps,
    secondNames,
    unowned: filter(
      allFields,
      (path) => isUnowned(path) && (overlaps(orphans, path) || nextHas(subject, path)),
    ),
    unproven: pathsWhere((extra) => isOrphan(extra) && extra.mayBeDefault),
  };
}
