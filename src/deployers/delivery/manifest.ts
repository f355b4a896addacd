import { fieldPath } from '../../model/fieldset/path.js';
import { EMPTY, has, type FieldSet } from '../../model/fieldset/set.js';
import { isBookkeeping } from '../../model/object/bookkeeping.js';
import type { KubeObject } from '../../model/object/object.js';
import { parseEntries } from '../../model/ownership/entry.js';
import { ownerOf, type Cast, type Policy } from '../../policy/index.js';
import type { Marks } from '../apps/app.js';

type MarkMap = keyof Marks;

/**
 * A rendered manifest as the deployer will really apply it: in the object's namespace, with what it `adds`, and with
 * those of the object's labels and annotations that are the deployer's doing.
 */
export function asApplied(
  rendered: KubeObject,
  object: KubeObject,
  adds: Marks,
  isAdded: (map: MarkMap, key: string) => boolean,
): KubeObject {
  function marked(map: MarkMap): Marks {
    const added = Object.entries(object.metadata[map] ?? {}).filter(([key]) => isAdded(map, key));
    const all = { ...Object.fromEntries(added), ...rendered.metadata[map], ...adds[map] };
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
      ...marked('labels'),
      ...marked('annotations'),
    },
  };
}

/**
 * With no record to tell, a label or annotation that the target has is taken to be its own addition, unless a stale
 * manager shares it, or did until an earlier run kept it.
 */
export function presumedAdded(
  object: KubeObject,
  cast: Cast,
  policy: Policy,
  pending: FieldSet = EMPTY,
): (map: MarkMap, key: string) => boolean {
  const entries = parseEntries(object.metadata.managedFields);
  return (map, key) => {
    const path = fieldPath('metadata', map, key);
    if (has(pending, path) || isBookkeeping(path, object.metadata)) return false;
    const roles = entries
      .filter((entry) => has(entry.fields, path))
      .map((entry) => ownerOf(entry, cast, policy.from).role);
    return roles.includes('target') && roles.every((role) => role === 'target' || role === 'live');
  };
}
