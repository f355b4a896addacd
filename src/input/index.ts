export { parseConfig } from './config-text.js';
export { Malformed } from './parse/malformed.js';
export { readObjects, type FileObject } from './read.js';
export { oneNamespaceCheck, type Source } from './source.js';
