import { fieldPath } from '../model/fieldset/path.js';
import { EMPTY, has, type FieldSet } from '../model/fieldset/set.js';
import { isBookkeeping } from '../model/object/bookkeeping.js';
import type { KubeObject } from '../model/object/object.js';
import { parseEntries } from '../model/ownership/entry.js';
import { isStale, ownerOf, type Cast, type Policy } from '../policy/index.js';
import { deployerNamed } from './list.js';

/**
 * A rendered manifest as the controller will really apply it: in the object's namespace, and with the
 * labels and annotations that controllers add. Those are its known marks, and any that it alone owns.
 */
export function asApplied(
  rendered: KubeObject,
  object: KubeObject,
  cast: Cast,
  policy: Policy,
  pending: FieldSet = EMPTY,
): KubeObject {
  const entries = parseEntries(object.metadata.managedFields);
  const marks = deployerNamed(cast.target)?.marks;

  function withAdded(map: 'labels' | 'annotations'): Record<string, Record<string, string>> {
    const added = Object.entries(object.metadata[map] ?? {}).filter(([key]) => {
      const path = fieldPath('metadata', map, key);
      if (marks?.test(key)) return true;
      if (has(pending, path) || isBookkeeping(path, object.metadata)) return false;
      const roles = entries
        .filter((entry) => has(entry.fields, path))
        .map((entry) => ownerOf(entry, cast, policy.from).role);
      return roles.includes('target') && !roles.some(isStale);
    });
    const all = { ...Object.fromEntries(added), ...rendered.metadata[map] };
    return Object.keys(all).length > 0 ? { [map]: all } : {};
  }

  // A manifest saved from a cluster may still carry what the server sets.
  const { status, ...content } = rendered;
  const metadata: Record<string, unknown> = rendered.metadata;
  const lifecycle = ['finalizers', 'ownerReferences']
    .filter((key) => metadata[key])
    .map((key) => [key, metadata[key]]);
  const { name, namespace } = object.metadata;
  return {
    ...content,
    metadata: {
      name,
      ...(namespace && { namespace }),
      ...(Object.fromEntries(lifecycle) as object),
      ...withAdded('labels'),
      ...withAdded('annotations'),
    },
  };
}
