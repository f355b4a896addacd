import type { Change } from '../../forecast/index.js';
import { fieldPath, startsWith, type Path } from '../fieldset/index.js';
import { isSecret, type ObjectType } from './object.js';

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

export function redactChanges(type: ObjectType, changes: Change[]): Change[] {
  return changes.map((change) =>
    isSensitive(type, change.path)
      ? { ...change, ...('from' in change && { from: REDACTED }), ...('to' in change && { to: REDACTED }) }
      : change,
  );
}
