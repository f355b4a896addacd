import { getField, isEmptyCollection, isObject, type Json, type JsonObject } from '../json/value.js';
import { field, fieldName, type Path } from './path.js';
import { itemMatcher } from './resolve.js';
import { union, type FieldSet } from './set.js';

/** A copy without the given paths. As on the server, a map or list that this empties goes too. */
export function withoutPaths<Root extends JsonObject>(root: Root, paths: FieldSet): Root {
  return (without(root, paths) ?? {}) as Root;
}

function without(value: Json, paths: FieldSet): Json | undefined {
  if (paths.member) return undefined;
  if (paths.children.size === 0 || typeof value !== 'object' || value === null || isEmptyCollection(value))
    return value;
  // A child that is merely emptied becomes a null on the server, which keeps its parent alive.
  let survives = false;
  const reduce = (child: Json, subset: FieldSet | undefined): Json[] => {
    if (!subset?.member) survives = true;
    const rest = subset ? without(child, subset) : child;
    return rest === undefined ? [] : [rest];
  };
  let result: Json;
  if (Array.isArray(value)) {
    const subsets = [...paths.children].map(([element, subset]) => ({
      matches: itemMatcher(element),
      subset,
    }));
    result = value.flatMap((item, index) =>
      reduce(
        item,
        union(...subsets.filter(({ matches }) => matches(item, index)).map(({ subset }) => subset)),
      ),
    );
  } else {
    const fields = Object.entries(value).flatMap(([name, child]) =>
      reduce(child, paths.children.get(field(name))).map((rest) => [name, rest] as const),
    );
    result = Object.fromEntries(fields);
  }
  return (survives as boolean) ? result : undefined;
}

/**
 * A copy with `value` at `path`, making maps and lists on the way; a new list item goes in at `index`.
 * Undefined if the path leads through a list item that does not exist.
 */
export function withValue(
  root: Json | undefined,
  path: Path,
  value: Json,
  index = Infinity,
): Json | undefined {
  const [element, ...rest] = path;
  if (element === undefined) return value;
  const name = fieldName(element);
  if (name !== undefined) {
    const child = withValue(getField(root, name), rest, value, index);
    return child === undefined ? undefined : { ...(isObject(root) ? root : {}), [name]: child };
  }
  const list = Array.isArray(root) ? root : [];
  if (rest.length === 0) return list.toSpliced(index, 0, value);
  const position = list.findIndex(itemMatcher(element));
  const item = position < 0 ? undefined : withValue(list[position], rest, value, index);
  return item === undefined ? undefined : list.with(position, item);
}
