import type { KubeObject } from './object.js';

const placed = new WeakSet<KubeObject>();

/** The manifest in its own namespace, or else in this one. */
export function inNamespace(manifest: KubeObject, namespace: string): KubeObject {
  if (manifest.metadata.namespace) return manifest;
  const copy = { ...manifest, metadata: { ...manifest.metadata, namespace } };
  placed.add(copy);
  return copy;
}

/** Whether the manifest was written without a namespace, even if it has been given one since. */
export const lacksNamespace = (manifest: KubeObject): boolean =>
  !manifest.metadata.namespace || placed.has(manifest);
