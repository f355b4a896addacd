import { textAt } from '../model/json/value.js';
import { lastAppliedManifest } from '../model/object/last-applied.js';
import type { KubeObject } from '../model/object/object.js';

/** The manifest in the last-applied annotation, unless that was copied from another object. */
export function lastAppliedTo(object: KubeObject): KubeObject | undefined {
  const manifest = lastAppliedManifest(object);
  const isOwn =
    manifest?.kind === object.kind &&
    typeof manifest.apiVersion === 'string' &&
    textAt(manifest, 'metadata', 'name') === object.metadata.name;
  return isOwn ? (manifest as KubeObject) : undefined;
}
