import { field, isItem, type Path } from '../model/fieldset/path.js';
import { difference, EMPTY, intersection, isEmpty, setOf, type FieldSet } from '../model/fieldset/set.js';
import type { ManagedFieldsEntry } from '../model/object/object.js';
import { aliasNodeOf } from '../model/ownership/aliases.js';
import { entryId, parseEntries } from '../model/ownership/entry.js';
import { buildTree } from '../model/ownership/tree.js';
import type { Comparison, Difference, OwnedNode } from './difference.js';
import { nobodyAt, ownerOf, ownersOf, type Owner } from './owners.js';
import type { Subject } from './subject.js';
import { isDeclaration, neverPruned, Wanted } from './wanted.js';

export interface Evidence {
  /** The entries to go by, if not the object's own: those that it will have once they are moved to another version. */
  entries?: ManagedFieldsEntry[];
  /** Fields that were seen in the live object, and that no entry has. */
  unowned?: FieldSet;
  /** Paths that no entry has either, and whose writer is known all the same. */
  alsoOwned?: (readonly [Owner, Path])[];
}

/**
 * The `extra` and `co-owned` differences of an object. They follow from its entries and its manifests' paths, so this
 * reads no values and needs no server.
 */
export function compareOwnership(
  subject: Subject,
  { entries, unowned, alsoOwned = [] }: Evidence = {},
): Comparison {
  const { live } = subject;
  const owners = entries?.map((entry) => ownerOf(entry, subject)) ?? ownersOf(subject);
  const parsed = parseEntries(entries ?? live.metadata.managedFields);
  const owned = owners.flatMap((owner, index) => splitClaim(subject, owner, parsed[index]?.fields ?? EMPTY));
  if (unowned) owned.push([nobodyAt(live.apiVersion), unowned]);
  for (const [writer, path] of alsoOwned)
    owned.push([owners.find((each) => entryId(each) === entryId(writer)) ?? writer, setOf([path])]);

  const [tree, wanted] = [buildTree(owned), new Wanted(subject)];
  return { differences: findDifferences(subject, tree, wanted), tree, wanted };
}

/** An entry is one claim, except that what the deployer was given to delete, and never will, is no longer its own. */
function splitClaim(subject: Subject, owner: Owner, fields: FieldSet): (readonly [Owner, FieldSet])[] {
  const lost = intersection(neverPruned(subject), fields);
  if (owner.by !== 'deployer' || isEmpty(lost)) return [[owner, fields]];
  return [
    [owner, difference(fields, lost)],
    [{ ...owner, by: 'former-deployer', evidence: 'journal' }, lost],
  ];
}

function findDifferences(subject: Subject, tree: OwnedNode, wanted: Wanted): Difference[] {
  const { deployer, last, next, pending } = subject;
  const differences: Difference[] = [];
  const mayHaveDropped = next !== last || pending !== undefined;
  const isDeployersApply = (owner: Owner) => owner.by === 'deployer' && isDeclaration(owner, deployer);

  function visit(node: OwnedNode): void {
    const { path, involved } = node;
    if (!mayHaveDropped && involved.every(isDeployersApply)) return;
    if (path[0] === field('status') && involved.every(({ by }) => by === 'controller')) return;

    if (isValue(node)) {
      const owners = node.owners.length > 0 ? node.owners : involved;
      const declaration = wanted.of(path, !node.children);
      if (declaration === 'undeclared') {
        differences.push({ path, kind: 'extra', owners });
        return;
      }
      if (declaration === 'dropped') differences.push({ path, kind: 'extra', owners, dropped: true });
      else if (mayBeBlanked(subject, tree, node))
        differences.push({ path, kind: 'extra', owners, unclear: true });
      else if (!node.owners.every(isDeployersApply)) differences.push({ path, kind: 'co-owned', owners });
    }
    node.children?.forEach(visit);
  }

  tree.children?.forEach(visit);
  return differences;
}

/** A leaf or a list item is a value. A map or a list only holds values. */
export function isValue({ path, children }: OwnedNode): boolean {
  return !children || isItem(path.at(-1));
}

/**
 * A deployer that applies `serviceAccountName: ""` owns that field, and the server fills it in again from the old
 * `serviceAccount`. In the entries this looks the same as a deployer that has changed the name: the other owner still
 * has the old field, and has lost the new one.
 */
function mayBeBlanked({ live, next }: Subject, tree: OwnedNode, node: OwnedNode): boolean {
  if (next || node.path.at(-1) !== field('serviceAccount')) return false;
  if (node.owners.some(({ by }) => by === 'deployer')) return false;
  const nameOwners = aliasNodeOf(live, tree, node.path)?.owners;
  return nameOwners !== undefined && !node.owners.some((owner) => nameOwners.includes(owner));
}
