import { fieldPath, startsWith, type Path } from '../fieldset/path.js';
import { resolve } from '../fieldset/resolve.js';
import type { Json } from '../json/value.js';
import { isSecret, type KubeObject, type ObjectType } from './object.js';

export const REDACTED = '(redacted)';

const OPEN_IN_A_SECRET = [
  fieldPath('metadata', 'labels'),
  fieldPath('metadata', 'finalizers'),
  fieldPath('metadata', 'ownerReferences'),
  fieldPath('type'),
  fieldPath('immutable'),
];

/** A Secret's annotations count as its values: many tools copy the whole manifest into one. */
export function isSensitive(type: ObjectType, path: Path): boolean {
  return isSecret(type) && !OPEN_IN_A_SECRET.some((open) => startsWith(path, open));
}

/** The value at the path, as a report may have it. */
export function shownValue(object: KubeObject, path: Path): Json | undefined {
  const value = resolve(object, path);
  return value !== undefined && isSensitive(object, path) ? REDACTED : value;
}
