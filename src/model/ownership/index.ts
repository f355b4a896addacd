export { aliasNodeOf, aliasOf, resolvesEither } from './aliases.js';
export {
  entriesById,
  entryId,
  identityOf,
  isApplyOf,
  isMainApply,
  KEEPER,
  normalize,
  ownedFields,
  parseEntries,
  printEntries,
  sameOwnership,
  type Entry,
  type Identity,
} from './entry.js';
export { buildTree, nodeAt, nodesOf, type OwnerTree } from './tree.js';
export { hasWrittenSince, undoEntries, type Rewrite } from './undo.js';
export { isDeclarable, isOutsideMetadata, unownedParts } from './unowned.js';
export {
  carriesOver,
  isBuiltIn,
  isOlder,
  isRemoved,
  mayBeSchemaless,
  relabel,
  type Versions,
} from './versions.js';
