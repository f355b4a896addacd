// Whom a live value is put down to. Owning a value does not show that the deployer wrote it: `fix` gives the deployer a
// changed value, so that its next apply can reset that.
import { isItem, type Path } from '../../model/fieldset/path.js';
import { hasWithin, subsetAt, type FieldSet } from '../../model/fieldset/set.js';
import type { KubeObject } from '../../model/object/object.js';
import { holdersAt } from '../../model/ownership/aliases.js';
import { entryOf, printEntries } from '../../model/ownership/entry.js';
import { nodeAt } from '../../model/ownership/tree.js';
import { isOutsideMetadata } from '../../model/ownership/unowned.js';
import { authorOf, type Comparison, type OwnedNode } from '../difference.js';
import type { By } from '../managers.js';
import { ownerOf, unrecordedEditor, type Owner } from '../owners.js';
import type { Subject } from '../subject.js';

export interface Authorship {
  by: By;
  owner?: Owner;
  /** When that manager last wrote, where its entry is no longer on the object. */
  since?: string;
}

export interface Writers {
  owners: readonly Owner[];
  /** The value is a part of a map that the server treats as one value, so these are that map's last writers. */
  atomic?: true;
}

/**
 * Who owns the value. The owner of an atomic value owns all of it.
 *
 * An entry also has a map as a leaf if it was sent empty. Only `allFields`, from the server, can show that.
 */
export function writersAt(
  live: KubeObject,
  { tree, wanted }: Comparison,
  path: Path,
  allFields: FieldSet,
): Writers {
  const holders = holdersAt(live, tree, path);
  const around = holders.length > 0 ? undefined : leafAround(tree, path);
  if (!around || subsetAt(allFields, around.path).children.size > 0) return { owners: holders };
  // You add a key to a declared `nodeSelector` by hand. A client-side deployer that then changes another key becomes the
  // owner of the map, and nothing is left to tell who added yours.
  const isUndeclared = wanted.of(path) === 'undeclared' && wanted.of(around.path) === 'declared';
  const others = around.owners.filter(({ by }) => !isUndeclared || by !== 'deployer');
  return { owners: others.length > 0 ? others : [unrecordedEditor(live.apiVersion)], atomic: true };
}

function leafAround(tree: OwnedNode, path: Path): OwnedNode | undefined {
  const node = path.map((_, depth) => nodeAt(tree, path.slice(0, depth))).findLast(Boolean);
  const isLooseMap = node && node.path.length <= 2 && !isOutsideMetadata(node.path);
  return !node || node.children || node.owners.length === 0 || isItem(node.path.at(-1)) || isLooseMap
    ? undefined
    : node;
}

/** When the author last changed the object. */
export function timeOf(
  live: KubeObject,
  { owner, since }: Pick<Authorship, 'owner' | 'since'>,
): string | undefined {
  return since ?? (owner && entryOf(live, owner)?.time);
}

/** The manager that an earlier run took the value from, if the deployer has not written since. */
export function earlierAuthor(path: Path, subject: Subject): Authorship | undefined {
  const claims = (subject.earlierClaims ?? []).filter(({ fields }) => hasWithin(fields, path));
  const authors = printEntries(claims).map((entry) => ({
    owner: ownerOf(entry, subject),
    since: entry.time,
  }));
  const author = authors.find(({ owner }) => !['deployer', 'controller'].includes(owner.by));
  return author && { ...author, by: author.owner.by };
}

/** Who wrote a value that is not what the deployer sent. Where only the deployer owns it, no record may be left. */
export function otherAuthor(path: Path, owners: readonly Owner[], subject: Subject): Authorship {
  const others = owners.filter(({ by }) => by !== 'deployer');
  if (others.length > 0) return authorOf({ path, kind: 'changed', owners: others });
  return earlierAuthor(path, subject) ?? { by: 'nobody' };
}
