import { ownerOf } from '../../compare/index.js';
import { hasInFieldsV1 } from '../../model/fieldset/fields-v1.js';
import { fieldPath } from '../../model/fieldset/path.js';
import { EMPTY, has, type FieldSet } from '../../model/fieldset/set.js';
import { isBookkeeping } from '../../model/object/bookkeeping.js';
import type { KubeObject } from '../../model/object/object.js';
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
 * With no record to tell, a label or annotation that the deployer has is taken to be its own addition, unless a manager
 * other than a controller shares it, or did until an earlier run kept it.
 */
export function presumedAdded(
  subject: Parameters<typeof ownerOf>[1],
  pending: FieldSet = EMPTY,
): (map: MarkMap, key: string) => boolean {
  const { metadata } = subject.live;
  return (map, key) => {
    const path = fieldPath('metadata', map, key);
    if (has(pending, path) || isBookkeeping(path, metadata)) return false;
    const writers = (metadata.managedFields ?? [])
      .filter(({ fieldsV1 }) => hasInFieldsV1(fieldsV1, path))
      .map((entry) => ownerOf(entry, subject).by);
    return writers.includes('deployer') && writers.every((by) => by === 'deployer' || by === 'controller');
  };
}
