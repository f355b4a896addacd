import { differingFields, getField, isObject, jsonEqual, type Json } from './value.js';

export type PatchOperation =
  { op: 'add' | 'replace'; path: string; value: Json } | { op: 'remove'; path: string };

/** The RFC 6902 patch from one document to another. A list that differs is replaced whole. */
export function jsonPatch(from: Json | undefined, to: Json | undefined, path = ''): PatchOperation[] {
  if (from === to) return [];
  if (to === undefined) return [{ op: 'remove', path }];
  if (isObject(from) && isObject(to)) {
    return differingFields(from, to).flatMap((name) =>
      jsonPatch(
        getField(from, name),
        getField(to, name),
        `${path}/${name.replaceAll('~', '~0').replaceAll('/', '~1')}`,
      ),
    );
  }
  return jsonEqual(from, to) ? [] : [{ op: 'add', path, value: to }];
}
