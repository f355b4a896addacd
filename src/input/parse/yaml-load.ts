import { loadAll, YAMLException, type LoadOptions, type State } from 'js-yaml';
import { isObject, setField, type Json, type JsonObject } from '../../model/json/value.js';
import { LIMITS } from './malformed.js';
import { FLOAT_TAG, floatAsKey, KUBERNETES_SCHEMA, MERGE_TAG } from './yaml-schema.js';

export interface LoadedYaml {
  documents: Json[];
  hasAnchors: boolean;
}

/** The published types lag behind the library. */
type Parser = State & { depth: number; tag: string | null; anchor: string | null };
type Options = LoadOptions & { maxDepth: number; maxTotalMergeKeys: number };

interface Pair {
  key: string;
  isMerge: boolean;
  value?: Json;
}

/** A list or map that the parser is in the middle of. */
interface Collection {
  size: number;
  pairs: Pair[];
}

export const TOO_MANY_ITEMS = 'too many items';
const COLON_FOLLOWS = /[ \t]*:/y;

/**
 * Reads YAML as Helm and kubectl do when they turn it into JSON. Besides their scalars (yaml-schema.ts), they
 * differ from the standard in two ways: a float that is a key loses precision, and `<<` overrides earlier keys.
 * Throws the library's YAMLException.
 */
export function loadYaml(text: string, maxMergedKeys: number = LIMITS.aliasAllowance): LoadedYaml {
  const open: Collection[] = [];
  let hasAnchors = false;

  function endNode(parser: Parser): void {
    const [parent, own] = [open[parser.depth - 1], open[parser.depth]];
    open.length = Math.min(open.length, parser.depth);
    hasAnchors ||= parser.anchor !== null;
    if (parser.kind === 'mapping' && own?.pairs.some(({ isMerge }) => isMerge))
      assignInOrder(parser.result as JsonObject, own.pairs);

    const collection = parent ?? (open[parser.depth - 1] = { size: 0, pairs: [] });
    const lastPair = collection.pairs.at(-1);
    if (lastPair && lastPair.value === undefined) {
      lastPair.value = parser.result as Json;
      return;
    }
    if (++collection.size > LIMITS.items) throw faultAt(parser, TOO_MANY_ITEMS);
    COLON_FOLLOWS.lastIndex = parser.position;
    if (!COLON_FOLLOWS.test(parser.input)) return;
    if (parser.tag === FLOAT_TAG) parser.result = floatAsKey(Number(parser.result));
    const key = typeof parser.result === 'object' ? 'null' : String(parser.result);
    collection.pairs.push({ key, isMerge: parser.tag === MERGE_TAG });
  }

  const options: Options = {
    schema: KUBERNETES_SCHEMA,
    json: true, // Of duplicate keys the last wins, as in kubectl.
    maxDepth: LIMITS.depth,
    maxTotalMergeKeys: maxMergedKeys,
    listener(event, state) {
      if (event === 'close') endNode(state as Parser);
    },
  };
  return { documents: loadAll(text, null, options) as Json[], hasAnchors };
}

/** Whatever comes later in the map wins, merged or not. In a list of merged maps, the first wins. */
function assignInOrder(map: JsonObject, pairs: Pair[]): void {
  for (const { key, isMerge, value = null } of pairs) {
    const sources = isMerge ? [value].flat().reverse() : [{ [key]: value }];
    for (const source of sources.filter(isObject)) {
      for (const [name, item] of Object.entries(source)) setField(map, name, item);
    }
  }
}

function faultAt({ line }: Parser, reason: string): YAMLException {
  return Object.assign(new YAMLException(reason), { mark: { line } });
}
