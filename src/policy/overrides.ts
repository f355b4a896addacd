import { fieldName, formatElement, type Path } from '../model/fieldset/path.js';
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

const WORD = /[^.[\]"',=:*]+/g;
const SHORTEST_MISSPELT_NAME = 6;

/** The `--keep` flag respelled so that it names the path, if that takes only letter case, and one character of a long name. */
export function correctedFlag(flag: string, object: ObjectType & JsonObject, path: Path): string | undefined {
  const names = [object.kind, ...path.map((element) => fieldName(element) ?? formatElement(element))];
  const words = names.flatMap((name) =>
    (name.match(WORD) ?? []).map((word) => ({
      word,
      length: name.startsWith('[') ? word.length : name.length,
    })),
  );
  const recased = flag.replace(WORD, (typed) =>
    words.some(({ word }) => word === typed)
      ? typed
      : (words.find(({ word }) => word.toLowerCase() === typed.toLowerCase())?.word ?? typed),
  );
  const respelled = [...recased.matchAll(WORD)].flatMap(({ 0: typed, index }) =>
    words
      .filter(
        ({ word, length }) =>
          length >= SHORTEST_MISSPELT_NAME && isOneKeystrokeFrom(typed.toLowerCase(), word.toLowerCase()),
      )
      .map(({ word }) => recased.slice(0, index) + word + recased.slice(index + typed.length)),
  );
  // A dot in a key, mistyped or left out, leaves no word to correct.
  const last = fieldName(path.at(-1)) ?? '';
  const tails = [-1, 0, 1]
    .map((more) => recased.length - last.length - more)
    .filter(
      (start) =>
        start >= 0 && last.length >= SHORTEST_MISSPELT_NAME && isOneKeystrokeFrom(recased.slice(start), last),
    );
  return [recased, ...respelled, ...tails.map((start) => recased.slice(0, start) + last)].find(
    (candidate) => reach('keep', candidate, object, path) > 0,
  );
}

/** One character added, dropped or changed, or two neighbours swapped. */
function isOneKeystrokeFrom(a: string, b: string): boolean {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const restsMatch = (inA: number, inB: number) => a.slice(at + inA) === b.slice(at + inB);
  return (
    a !== b &&
    (restsMatch(1, 1) ||
      restsMatch(1, 0) ||
      restsMatch(0, 1) ||
      (a[at] === b[at + 1] && a[at + 1] === b[at] && restsMatch(2, 2)))
  );
}
