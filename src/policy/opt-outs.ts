import { fieldName, itemMatcher, parseElement, resolve, type Path } from '../model/fieldset/index.js';
import { getField, jsonEqual, type Json } from '../model/json/index.js';
import type { KubeObject } from '../model/object/index.js';
import type { Exemptions, IgnoreStep } from './exemptions.js';
import { syncOptions, type Skip } from './target.js';

/** Labels or annotations, with the values, in lower case, that opt an object out. */
const OPT_OUTS: [key: string, values: string[]][] = [
  ['fieldmend.io/ignore', ['true']],
  ['kustomize.toolkit.fluxcd.io/ssa', ['merge', 'ignore', 'ifnotpresent']],
  ['kustomize.toolkit.fluxcd.io/reconcile', ['disabled']],
];

/** Why nothing at all may be written to the object, if that is so. An opt-out may be only in Git. */
export function handsOff(object: KubeObject, manifest: KubeObject | undefined): Skip | undefined {
  if (object.metadata.deletionTimestamp) {
    return { reason: 'terminating', hint: 'It is being deleted. If that hangs, look at its finalizers.' };
  }
  for (const { metadata } of manifest ? [object, manifest] : [object]) {
    for (const [key, values] of OPT_OUTS) {
      const marks = [metadata.labels?.[key], metadata.annotations?.[key]];
      const value = marks.find((mark) => mark !== undefined && values.includes(mark.toLowerCase()));
      if (value)
        return { reason: 'opted-out', hint: `It is marked ${key}: ${value}. Remove that to include it.` };
    }
  }
  return undefined;
}

/** The managers whose entries the object or its app says are wanted. */
export function sparedManagers(object: KubeObject, exemptions: Exemptions | undefined): string[] {
  const keepsKubectl = syncOptions(object).includes('ClientSideApplyMigration=false');
  return [...(exemptions?.managers ?? []), ...(keepsKubectl ? ['kubectl-client-side-apply'] : [])];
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
