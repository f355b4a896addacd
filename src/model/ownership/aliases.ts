import { field, isItem, type Path } from '../fieldset/path.js';
import { resolves } from '../fieldset/resolve.js';
import { isObject, type Json } from '../json/value.js';
import { isSecret, type KubeObject, type ObjectType } from '../object/object.js';
import { nodeAt, type OwnerTree } from './tree.js';

const SECRET_TWINS = twins('data', 'stringData');
const POD_TWINS = twins('serviceAccount', 'serviceAccountName');

/** The other path under which the server holds the same value, if there is one. */
export function aliasOf(type: ObjectType, path: Path): Path | undefined {
  if (isSecret(type)) {
    const twin = SECRET_TWINS.get(path[0] ?? '');
    return twin === undefined ? undefined : path.with(0, twin);
  }
  const twin = POD_TWINS.get(path[path.length - 1] ?? '');
  return twin !== undefined && path.at(-2) === field('spec') ? path.with(-1, twin) : undefined;
}

/** Who owns the value under its other path, if anyone does. */
export function aliasNodeOf<T>(type: ObjectType, tree: OwnerTree<T>, path: Path): OwnerTree<T> | undefined {
  const alias = aliasOf(type, path);
  return alias && nodeAt(tree, alias);
}

function twins(a: string, b: string): Map<string, string> {
  return new Map([
    [field(a), field(b)],
    [field(b), field(a)],
  ]);
}

/** Whether the object has a value at the path, under either of its names. */
export function resolvesEither(object: KubeObject, path: Path): boolean {
  return resolves(object, path) || resolves(object, aliasOf(object, path) ?? path);
}

/** Who keeps a path in the object, under either of its names. A list item goes with its last owner, whoever owns its parts. */
export function holdersAt<T>(object: KubeObject, tree: OwnerTree<T>, path: Path): T[] {
  const holders = (node: OwnerTree<T> | undefined): readonly T[] => {
    if (!node) return [];
    if (isItem(node.path.at(-1)) && node.owners.length > 0) return node.owners;
    return [...node.owners, ...[...(node.children?.values() ?? [])].flatMap(holders)];
  };
  return [...new Set([...holders(nodeAt(tree, path)), ...holders(aliasNodeOf(object, tree, path))])];
}

/** The manifest with a Secret's `stringData` under `data`. */
export function withStoredData(manifest: KubeObject): KubeObject {
  const { stringData, ...rest } = manifest;
  if (!isSecret(manifest) || !isObject(stringData)) return manifest;
  const encoded = Object.entries(stringData).map(([key, text]): [string, Json] => [
    key,
    Buffer.from(typeof text === 'string' ? text : '').toString('base64'),
  ]);
  return { ...rest, data: { ...(isObject(rest.data) ? rest.data : {}), ...Object.fromEntries(encoded) } };
}
