import { getIn, isObject, type Json, type JsonObject } from '../json/value.js';
import { canonicalElement, FieldSetError, isItem, type Element, type Path } from './path.js';
import { EMPTY, hasWithin, LEAF, union, type FieldSet } from './set.js';

/** In fieldsV1, `{}` is a member with no children, and this key marks a member that has some. */
const SELF = '.';

export function parseFieldsV1(fieldsV1: Json | undefined): FieldSet {
  if (fieldsV1 === undefined || fieldsV1 === null) return EMPTY;
  return { member: false, children: parseNode(fieldsV1).children };
}

export function printFieldsV1(set: FieldSet): JsonObject {
  const printed: JsonObject = set.member && set.children.size > 0 ? { [SELF]: {} } : {};
  set.children.forEach((child, element) => (printed[element] = printFieldsV1(child)));
  return printed;
}

function parseNode(node: Json | undefined): FieldSet {
  if (!isObject(node)) throw new FieldSetError('fieldsV1 holds something other than nested objects');
  let children: Map<Element, FieldSet> | undefined;
  let member = false;
  for (const key in node) {
    member ||= key === SELF;
    if (key === SELF) continue;
    const element = canonicalElement(key);
    const child = parseNode(node[key]);
    // Only a list item can be spelled in two ways.
    const twin = isItem(element) ? children?.get(element) : undefined;
    (children ??= new Map()).set(element, twin ? union(twin, child) : child);
  }
  return children ? { member, children } : LEAF;
}

/** Whether it has the path or anything beneath it. Only a list item can be spelled in two ways, and needs parsing. */
export function hasInFieldsV1(fieldsV1: Json | undefined, path: Path): boolean {
  return path.some(isItem)
    ? hasWithin(parseFieldsV1(fieldsV1), path)
    : getIn(fieldsV1, ...path) !== undefined;
}
