import { distance } from 'fastest-levenshtein';
import type { TypeNames } from '../../kube/index.js';
import type { KubeObject } from '../../model/object/object.js';
import { typeNamesOf } from '../../model/object/type-names.js';
import { matchesGlob } from '../../model/text/glob.js';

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

function namesOf({ kind, singular, plural, shortNames }: TypeNames): string[] {
  return [kind.toLowerCase(), singular, plural, ...shortNames];
}

/** The longer a name, the more keystrokes may be wrong: Route is no slip for Role, nor ks for ds. */
function isNearly(typed: string, name: string): boolean {
  const sorted = (text: string) => text.split('').sort().join('');
  if (name.length < 3) return typed === name;
  const isSwap = sorted(typed) === sorted(name) && distance(typed, name) <= 2;
  return isSwap || distance(typed, name) <= Math.max(1, Math.floor(name.length / 4));
}
