import type { TypeNames } from '../../kube/index.js';
import { fieldName, formatElement, type Path } from '../../model/fieldset/path.js';
import type { JsonObject } from '../../model/json/value.js';
import type { KubeObject, ObjectType } from '../../model/object/object.js';
import { typeNamesOf } from '../../model/object/type-names.js';
import { matchesGlob } from '../../model/text/glob.js';
import { reach } from '../../policy/index.js';
import { keystrokesBetween } from '../../spelling.js';

/** Whether a config rule's kind, which may be a glob, names one of these types. */
export function namesAnyType(kind: string, types: TypeNames[]): boolean {
  const glob = kind.toLowerCase();
  return types.some((type) =>
    namesOf(type).some((name) => matchesGlob(glob, name) || matchesGlob(glob, `${name}.${type.group}`)),
  );
}

/**
 * Whether a kind that does not match this object was meant to: it is nearly one of the type's names, and names no
 * other type of the cluster. A config serves many clusters, so a kind that is merely unknown here is no slip.
 */
export function isSlipFor(kind: string, object: KubeObject, served: TypeNames[]): boolean {
  const own = typeNamesOf(object);
  const isOwn = (type: TypeNames) => type.kind === own.kind && type.group === own.group;
  const others = served.filter((type) => !isOwn(type));
  if (namesAnyType(kind, others)) return false;

  const [glob = '', ...qualifiers] = kind.toLowerCase().split('.');
  // Deployment.app and Deployment.v1 are slips, but Service.serving.knative.dev is another project's kind.
  const group = qualifiers.filter((part) => !/^v\d/.test(part)).join('.');
  if (group.includes('.') && !isNearly(group, own.group)) return false;

  const typed = glob.replace(/[*?-]/g, '');
  const names = [own, ...served.filter(isOwn)].flatMap(namesOf);
  // A glob spells out only one end of a name.
  if (glob.includes('*')) names.push(own.singular.slice(0, typed.length), own.singular.slice(-typed.length));
  return names.some((name) => isNearly(typed, name));
}

/** The longer a name, the more keystrokes may be wrong: Route is no slip for Role, nor ks for ds. */
function isNearly(typed: string, name: string): boolean {
  return keystrokesBetween(typed, name) <= (name.length < 3 ? 0 : Math.max(1, Math.floor(name.length / 4)));
}

function namesOf({ kind, singular, plural, shortNames }: TypeNames): string[] {
  return [kind.toLowerCase(), singular, plural, ...shortNames];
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
          length >= SHORTEST_MISSPELT_NAME &&
          keystrokesBetween(typed.toLowerCase(), word.toLowerCase()) === 1,
      )
      .map(({ word }) => recased.slice(0, index) + word + recased.slice(index + typed.length)),
  );
  // A dot in a key, mistyped or left out, leaves no word to correct.
  const last = fieldName(path.at(-1)) ?? '';
  const tails = [-1, 0, 1]
    .map((more) => recased.length - last.length - more)
    .filter(
      (start) =>
        start >= 0 &&
        last.length >= SHORTEST_MISSPELT_NAME &&
        keystrokesBetween(recased.slice(start), last) === 1,
    );
  return [recased, ...respelled, ...tails.map((start) => recased.slice(0, start) + last)].find(
    (candidate) => reach('keep', candidate, object, path) > 0,
  );
}
