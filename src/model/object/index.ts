export { bookkeepingMarks, isBookkeeping } from './bookkeeping.js';
export { contentOf } from './content.js';
export { parseLabelSelector, type LabelTest } from './label-selector.js';
export { lastAppliedManifest } from './last-applied.js';
export {
  groupOf,
  isSecret,
  LAST_APPLIED,
  objectKey,
  qualifiedKind,
  refOf,
  type KubeObject,
  type ManagedFieldsEntry,
  type ObjectMeta,
  type ObjectRef,
  type ObjectType,
} from './object.js';
export { isSensitive, redactChanges, REDACTED } from './redact.js';
export { typeNamesOf } from './type-names.js';
