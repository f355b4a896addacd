import type { DryRunResult } from '../forecast/index.js';
import { formatPath, type Path } from '../model/fieldset/path.js';
import { resolves } from '../model/fieldset/resolve.js';
import { covers, filter, has, pathsOf, setOf, union, type FieldSet } from '../model/fieldset/set.js';
import type { KubeObject } from '../model/object/object.js';
import { aliasOf } from '../model/ownership/aliases.js';
import { isMainApply, ownedFields, parseEntries, type Entry } from '../model/ownership/entry.js';
import type { Blockers } from './difference.js';
import { isApplier } from './owners.js';
import type { Subject } from './subject.js';

/** What managers other than the deployer own. */
export function ownedByOthers({ live, deployer }: Pick<Subject, 'live' | 'deployer'>): FieldSet {
  return ownedFields(
    parseEntries(live.metadata.managedFields).filter((entry) => !isApplier(entry, deployer)),
  );
}

/** A real apply first absorbs the deployer's own Update entry, which no dry run of the apply can do. */
export function hasEntryToAbsorb({ live, deployer }: Pick<Subject, 'live' | 'deployer'>): boolean {
  return parseEntries(live.metadata.managedFields).some(
    (entry) => isApplier(entry, deployer) && !isMainApply(entry),
  );
}

export interface Conflicts {
  conflicts: Path[];
  /** Fields that the server names, and that no entry has under that name. */
  unmatched: string[];
}

/** The fields at which a dry run of the deployer's apply has met another manager. */
export function conflictsIn(result: DryRunResult, subject: Pick<Subject, 'live' | 'deployer'>): Conflicts {
  if (result.outcome !== 'refused' || !result.isConflict) return { conflicts: [], unmatched: [] };
  const entries = parseEntries(subject.live.metadata.managedFields);
  const owned = pathsOf(ownedFields(entries));
  const byText = new Map(owned.map((path) => [formatPath(path), path]));
  const causes = [...new Set(result.causes)];
  const { deployer } = subject;
  const isTakenFirst = (entry: Entry) => deployer.takesOverFirst && deployer.takesOver?.(entry);
  const others = ownedFields(entries.filter((entry) => !isApplier(entry, deployer) && !isTakenFirst(entry)));
  return {
    // A dry run also meets the deployer's own Update entry, which a real apply would absorb first.
    conflicts: causes
      .map((cause) => byText.get(cause))
      .filter((path): path is Path => !!path && has(others, path)),
    unmatched: causes.filter((cause) => !byText.has(cause)),
  };
}

/** The paths that must change hands to clear the blockers, a value's other name included. */
export function blockerFields(live: KubeObject, { conflicts, removals, allFields }: Blockers): FieldSet {
  const going = setOf(removals.flatMap((path) => [path, aliasOf(live, path) ?? path]));
  const stored = removals.filter((path) => resolves(live, path));
  return union(
    setOf([...conflicts, ...stored]),
    filter(allFields, (path) => covers(going, path)),
  );
}
