import { withValue } from '../model/fieldset/edit.js';
import { field, parseElement, type Path } from '../model/fieldset/path.js';
import { resolve } from '../model/fieldset/resolve.js';
import { subsetAt, union, type FieldSet } from '../model/fieldset/set.js';
import { getField, isObject, type Json } from '../model/json/value.js';
import type { KubeObject } from '../model/object/object.js';

/** The list keys that a manifest leaves to their defaults, with items named by position. */
export function omittedKeys(value: Json, known: FieldSet, path: Path = []): Path[] {
  if (known.children.size === 0) return [];
  if (isObject(value)) {
    return Object.entries(value).flatMap(([name, part]) =>
      omittedKeys(part, subsetAt(known, [field(name)]), [...path, field(name)]),
    );
  }
  if (!Array.isArray(value)) return [];
  const steps = [...known.children.keys()].map(parseElement);
  const keys = [...new Set(steps.flatMap((step) => (step.type === 'keys' ? Object.keys(step.keys) : [])))];
  const anyItem = union(...known.children.values());
  return value.flatMap((item, index) => {
    const itemPath = [...path, `i:${index}`];
    const omitted = keys.filter((key) => getField(item, key) === undefined);
    return [...omitted.map((key) => [...itemPath, field(key)]), ...omittedKeys(item, anyItem, itemPath)];
  });
}

/** The manifest with those keys filled in from a copy of it that the server has defaulted. */
export function withKeys(manifest: KubeObject, omitted: readonly Path[], defaulted: KubeObject): KubeObject {
  return omitted.reduce((filled, path) => {
    const value = resolve(defaulted, path);
    return value === undefined ? filled : (withValue(filled, path, value) as KubeObject);
  }, manifest);
}
