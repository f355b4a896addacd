import { fieldName, parseElement, type Path } from '../model/fieldset/path.js';
import { itemMatcher, resolve } from '../model/fieldset/resolve.js';
import { getField, jsonEqual, type Json, type JsonObject } from '../model/json/value.js';

/** One step of a path that a controller's settings name, as a JSON pointer or a jq expression. */
export type IgnoreStep =
  /** A map's field. On a list, a whole number is a position. */
  | { name: string }
  /** Every list item or map value that has these fields; every one, if there are none. */
  | { where: JsonObject };

export interface Skip {
  reason:
    | 'unmanaged'
    | 'untracked'
    | 'client-side'
    | 'ambiguous'
    | 'opted-out'
    | 'ignored'
    | 'terminating'
    | 'locked'
    | 'needs-source'
    | 'controlled'
    | 'unchecked';
  /** The next step. */
  hint: string;
  /** No deployer declares the object any more. */
  leftBehind?: true;
}

export const UNTRACKED: Skip = {
  reason: 'untracked',
  hint: 'It has no managedFields. To adopt it, run migrate with --to, --source and --orphans.',
};

/** What the deployer's own settings say about an object. */
export interface Exemptions {
  /** Leave the whole object alone. */
  skip?: Skip;
  /** Managers whose entries are wanted. */
  managers: string[];
  /** Paths to leave, with all that is under them. */
  paths: IgnoreStep[][];
}

/**
 * Whether the ignored path lies at, above or beneath `path`.
 * Without the object's `content`, a step that depends on values is taken to match.
 */
export function touchesIgnored(
  ignored: readonly IgnoreStep[],
  path: Path,
  content: Json | undefined,
): boolean {
  return path.slice(0, ignored.length).every((element, depth) => {
    const step = ignored[depth] ?? { where: {} };
    if ('where' in step) {
      const parsed = parseElement(element);
      const value = resolve(content, path.slice(0, depth + 1));
      const known = value ?? (parsed.type === 'keys' ? parsed.keys : undefined);
      return Object.entries(step.where).every(([name, wanted]) => {
        const actual = getField(known, name);
        return actual === undefined ? value === undefined : jsonEqual(actual, wanted);
      });
    }
    const name = fieldName(element);
    if (name !== undefined) return name === step.name;
    const list = resolve(content, path.slice(0, depth));
    return (
      /^\d+$/.test(step.name) && (!Array.isArray(list) || list.findIndex(itemMatcher(element)) === +step.name)
    );
  });
}
