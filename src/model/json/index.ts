export { listAt, textAt, textsAt } from './lenient.js';
export { jsonPatch, type PatchOperation } from './patch.js';
export { parseJson, stringifyJson, tryParseJson } from './text.js';
export {
  getField,
  getIn,
  isEmptyCollection,
  isObject,
  jsonEqual,
  setField,
  type Json,
  type JsonObject,
} from './value.js';
