import { field, fieldPath, isItem, type Path } from '../model/fieldset/path.js';
import { resolve, resolves } from '../model/fieldset/resolve.js';
import { isEmptyCollection, isObject, type Json } from '../model/json/value.js';
import { lastAppliedManifest } from '../model/object/last-applied.js';
import { isSecret, LAST_APPLIED, type KubeObject } from '../model/object/object.js';
import { aliasNodeOf } from '../model/ownership/aliases.js';
import { nodeAt } from '../model/ownership/tree.js';
import { isDeclarable, unownedParts } from '../model/ownership/unowned.js';
import { isGenerated } from './defaults.js';
import type { OwnedNode } from './difference.js';

const ANNOTATIONS = fieldPath('metadata', 'annotations');

/** What the last client-side apply declared and nobody owns now: all that metadata can tell of orphans. */
export function suspectedOrphans(object: KubeObject, tree: OwnedNode, whole: boolean): Path[] {
  const manifest = !whole && isFirstApplyIntact(tree) ? undefined : lastAppliedManifest(object);
  if (!manifest) return [];
  const mayExist = (path: Path) => (whole || path[0] === field('metadata') ? resolves(object, path) : true);
  const asStored = (path: Path) =>
    isSecret(object) && path[0] === field('stringData') ? path.with(0, field('data')) : path;
  return unownedParts(manifest, tree)
    .flatMap((path) => valuesAt(resolve(manifest, path), path))
    .filter((path) => !aliasNodeOf(object, tree, path))
    .filter((path) => !isGenerated(object, path))
    .map(asStored)
    .filter(mayExist);
}

/** An entry that made the annotations map and wrote the annotation was never deleted, which spares a scan the search. */
function isFirstApplyIntact(tree: OwnedNode): boolean {
  const map = nodeAt(tree, ANNOTATIONS);
  const writers = map?.children?.get(field(LAST_APPLIED))?.owners ?? [];
  return writers.some(
    (owner) => owner.manager === 'kubectl-client-side-apply' && map?.owners.includes(owner),
  );
}

function valuesAt(value: Json | undefined, path: Path): Path[] {
  if (value === undefined || value === null || isEmptyCollection(value) || !isDeclarable(path)) return [];
  if (!isObject(value) || isItem(path.at(-1))) return [path];
  return Object.entries(value).flatMap(([name, part]) => valuesAt(part, [...path, field(name)]));
}
