import { getField, getIn, isObject, type Json, type JsonObject } from '../model/json/value.js';
import type { KubeObject } from '../model/object/object.js';
import type { Piece } from './parse/excerpt.js';
import { DUMP_AGAIN, LIMITS, Malformed, tooManyItems } from './parse/malformed.js';
import { isName, toKubeObject } from './kube-object.js';

export interface LocatedObject {
  object: KubeObject;
  line: number;
  template?: string;
}

type Item = Pick<Piece, 'value' | 'line'>;

/** What the API can answer with in place of objects, and which hides their real kind. */
const NOT_OBJECTS = new Set([
  'v1 Status',
  ...['v1', 'v1beta1'].flatMap((version) =>
    ['Table', 'PartialObjectMetadata'].map((kind) => `meta.k8s.io/${version} ${kind}`),
  ),
]);

export interface Listeners {
  /** Called for each document that is not blank, which tells an empty List from an empty file. */
  onDocument?: () => void;
  /** Called with `Kind/prefix` for each manifest that has only a `generateName`, and is left out. */
  onGenerated?: (name: string) => void;
}

/** Puts pieces together as objects, in the order of the file. */
export async function* objectsIn(
  pieces: AsyncIterable<Piece>,
  { onDocument, onGenerated }: Listeners = {},
): AsyncGenerator<LocatedObject> {
  // An item without a kind waits for its document, whose kind may come after the items.
  let waiting: Item[] = [];
  let unnamed = 0;
  for await (const piece of pieces) {
    if (piece.role === 'document') {
      if (piece.value !== null) onDocument?.();
      const { template } = piece;
      for (const found of unpack(piece, onGenerated, waiting))
        yield template ? { ...found, template } : found;
      [waiting, unnamed] = [[], 0];
    } else if (waiting.length === 0 && hasType(piece.value) && isNamed(piece.value)) {
      yield* unpack(piece, onGenerated);
    } else {
      if (!isNamed(piece.value) && ++unnamed > LIMITS.items) throw tooManyItems(piece.line);
      waiting.push(piece);
    }
  }
}

function* unpack(
  { value, line }: Item,
  onGenerated: Listeners['onGenerated'],
  splitOff: Item[] = [],
): Generator<LocatedObject> {
  if (value === null) return;
  if (!Array.isArray(value) && !isList(value)) {
    if (isObject(value) && splitOff.length > 0) value.items = withSplitOff(value.items, splitOff);
    const object = toObject(value, line, onGenerated);
    if (object) yield { object, line };
    return;
  }
  // kubectl writes kind after items, and YAML that is cut short is often still valid.
  if (isName(getField(value, 'apiVersion')) && !hasType(value)) {
    throw new Malformed(line, 'this list has no kind, so it may have been cut short', DUMP_AGAIN);
  }
  const rest = Array.isArray(value) ? value : (getField(value, 'items') ?? []);
  if (!Array.isArray(rest)) throw new Malformed(line, 'the items of this List are not a list', DUMP_AGAIN);
  for (const item of [...splitOff, ...rest.map((value) => ({ value, line }))]) {
    yield* unpack({ value: typedBy(value, item.value), line: item.line }, onGenerated);
  }
}

/** For a custom resource that merely has a field called `items`. A lone null is the splitter's placeholder. */
function withSplitOff(rest: Json | undefined, splitOff: Item[]): Json[] {
  const later = Array.isArray(rest) && rest[0] !== null ? rest : [];
  return [...splitOff.map(({ value }) => value), ...later];
}

function toObject(value: Json, line: number, onGenerated: Listeners['onGenerated']): KubeObject | undefined {
  if (!hasType(value)) {
    const missing = ['apiVersion', 'kind'].filter((name) => !isName(getField(value, name))).join(' or ');
    if (getField(value, 'STATUS') !== undefined && getField(value, 'REVISION') !== undefined) {
      const suggestion = 'Give what `helm template` or `helm get manifest` prints.';
      throw new Malformed(line, "this is Helm's summary of a release, not a manifest", suggestion);
    }
    const suggestion = isObject(value) ? `Add it, or leave this file out. ${DUMP_AGAIN}` : DUMP_AGAIN;
    throw new Malformed(line, `not a Kubernetes object: it has no ${missing}`, suggestion);
  }
  if (NOT_OBJECTS.has(`${value.apiVersion} ${value.kind}`)) {
    throw new Malformed(line, `this is the API's ${value.kind} answer, not an object`, DUMP_AGAIN);
  }
  if (isNamed(value)) return toKubeObject(value, line);
  // Neither a manifest that leaves its name to the server nor kustomize's own file is in any cluster.
  if (value.apiVersion.startsWith('kustomize.config.k8s.io/')) return undefined;
  const prefix = getIn(value, 'metadata', 'generateName');
  if (!isName(prefix)) return toKubeObject(value, line);
  onGenerated?.(`${value.kind}/${prefix}`);
  return undefined;
}

/** A custom resource's kind may end in List too, but it has a name. */
function isList(value: Json): boolean {
  if (!isObject(value)) return false;
  const { kind } = value;
  if (kind === 'List') return true;
  return !isNamed(value) && ('items' in value || (isName(kind) && kind.endsWith('List')));
}

/** The server leaves kind and apiVersion off the items of a typed list, such as a DeploymentList. */
function typedBy(list: Json, item: Json): Json {
  if (!isObject(item) || hasType(item) || !hasType(list) || !/.List$/.test(list.kind)) return item;
  const { apiVersion, kind, ...content } = item;
  return {
    apiVersion: isName(apiVersion) ? apiVersion : list.apiVersion,
    kind: isName(kind) ? kind : list.kind.slice(0, -'List'.length),
    ...content,
  };
}

function hasType(value: Json): value is JsonObject & { apiVersion: string; kind: string } {
  return isName(getField(value, 'apiVersion')) && isName(getField(value, 'kind'));
}

function isNamed(value: Json): boolean {
  return isName(getIn(value, 'metadata', 'name'));
}
