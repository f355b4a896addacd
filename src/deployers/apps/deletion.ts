import type { KubeObject, ObjectRef } from '../../model/object/object.js';

/** What makes a deployer delete objects: a `deploy` that no longer has them, or the `removal` of its release or app. */
export type Occasion = 'deploy' | 'removal';

/** What one release or app would delete. */
export interface Deletion {
  /** The objects that the occasion is about. Some may not exist. */
  objects(occasion: Occasion): ObjectRef[];
  /** Why it would leave one of them live, as a sentence. Undefined if it would delete that. */
  whyItStays(live: KubeObject, occasion: Occasion): string | undefined;
  /** The annotation that would make it leave the object on these occasions, as `KEY=VALUE`, where a live one does. */
  keepMark(live: KubeObject, ...occasions: Occasion[]): string | undefined;
  /** Whether it has written the object, and the object's marks still name it. */
  hasDeployed(live: KubeObject): boolean;
  /** A deploy deletes before it applies. */
  deletesFirst?: boolean;
}

export function hasEntryOf({ metadata }: KubeObject, ...managers: string[]): boolean {
  return metadata.managedFields?.some(({ manager = '' }) => managers.includes(manager)) ?? false;
}
