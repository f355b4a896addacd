import type { Path } from '../model/fieldset/path.js';
import { matchPattern } from '../model/fieldset/pattern.js';
import { resolve } from '../model/fieldset/resolve.js';
import type { JsonObject } from '../model/json/value.js';
import type { ObjectType } from '../model/object/object.js';
import { typeNamesOf } from '../model/object/type-names.js';
import type { Policy } from './policy.js';

export type Override = 'keep' | 'take';

/** What `--keep` and `--take` say of a path. The more specific one wins, and `--keep` wins a tie. */
export function overrideAt(
  policy: Policy,
  object: ObjectType & JsonObject,
  path: Path,
): Override | undefined {
  if (policy.keep.length + policy.take.length === 0) return undefined;
  const deepest = (action: Override) =>
    Math.max(0, ...policy[action].map((flag) => reach(action, flag, object, path)));
  const [keep, take] = [deepest('keep'), deepest('take')];
  if (take > keep) return 'take';
  return keep > 0 ? 'keep' : undefined;
}

/** How many of the path's elements a `[KIND:]PATH` flag names; 0 if it does not apply. */
export function reach(action: Override, flag: string, object: ObjectType & JsonObject, path: Path): number {
  const [, kind, rest = flag] = /^([a-z][a-z\d.-]*):(.+)$/is.exec(flag) ?? [];
  // A colon may as well be part of a key, as in `data.host:port`.
  const pattern = kind !== undefined && namesType(kind, object) ? rest : flag;
  // Keeping too much is safe, so with no leading dot a kept path may start anywhere, as `env[OLD]` does.
  const starts = action === 'keep' && !pattern.startsWith('.') ? [...path.keys()] : [0];
  for (const start of starts) {
    const match = matchPattern(pattern, path.slice(start));
    // A value inside an atomic map or list can only be kept by keeping all of it.
    const isInside = match && action === 'keep' && typeof resolve(object, path) === 'object';
    if (match?.rest === '' || isInside) return start + match.depth;
  }
  return 0;
}

export function namesType(word: string, object: ObjectType & JsonObject): boolean {
  const { singular, plural, shortNames, group } = typeNamesOf(object);
  const [name = '', ...qualifier] = word.toLowerCase().split('.');
  return [singular, plural, ...shortNames].includes(name) && [group, ''].includes(qualifier.join('.'));
}

/** `.` or `KIND:.` names the whole object, and none of its fields. */
export const isAboutWholeObject = (flag: string): boolean => /^([^:]+:)?\.$/.test(flag);

export function keepsWholeObject(flag: string, object: ObjectType & JsonObject): boolean {
  return isAboutWholeObject(flag) && (flag === '.' || namesType(flag.slice(0, -2), object));
}
