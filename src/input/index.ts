export type { Baseline } from './baseline.js';
export { parseConfig, parseDocuments, tryParseConfig } from './config-text.js';
export { decodeText } from './parse/decode.js';
export { Malformed } from './parse/malformed.js';
export type { HomesOf } from './placement.js';
export { isInCrdsFolder, objectsInText, readObjects, type FileObject } from './read.js';
export {
  hidesValues,
  loadSource,
  oneNamespaceCheck,
  sourceOf,
  type LoadedSource,
  type Source,
  type SourceOptions,
} from './source.js';
export { yamlText } from './yaml-text.js';
