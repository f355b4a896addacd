import { fieldPath, startsWith, type Path } from '../fieldset/path.js';
import { resolve } from '../fieldset/resolve.js';
import { isObject, type Json } from '../json/value.js';
import { isSecret, LAST_APPLIED, type KubeObject, type ObjectType } from './object.js';

export const REDACTED = '(redacted)';
/** Stands for a value that may be a credential. */
export const HIDDEN = '(hidden)';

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

/** What stands for the last-applied annotation, which holds every value that was applied, passwords too. */
export const OMITTED = '(omitted)';

export function withoutLastApplied<Value extends Json>(value: Value): Value {
  if (Array.isArray(value)) return value.map(withoutLastApplied) as Value;
  if (!isObject(value)) return value;
  const parts = Object.entries(value).map(([name, part]) => [
    name,
    name === LAST_APPLIED ? OMITTED : withoutLastApplied(part),
  ]);
  return Object.fromEntries(parts) as Value;
}
