export { withoutPaths, withValue } from './edit.js';
export { parseFieldsV1, printFieldsV1 } from './fields-v1.js';
export { memoized } from './memo.js';
export {
  canonicalElement,
  field,
  fieldName,
  fieldPath,
  FieldSetError,
  formatPath,
  isItem,
  keyedItem,
  parseElement,
  startsWith,
  valueItem,
  type Element,
  type Path,
} from './path.js';
export { matchPattern } from './pattern.js';
export { childAt, itemMatcher, itemNamer, resolve, resolves } from './resolve.js';
export {
  covers,
  difference,
  EMPTY,
  equal,
  filter,
  has,
  hasWithin,
  intersection,
  isEmpty,
  leavesOf,
  overlaps,
  pathsOf,
  setOf,
  subsetAt,
  union,
  type FieldSet,
} from './set.js';
export { sharedChild, sharedRoot, type SharedPath } from './shared-paths.js';
