import { fieldPath } from '../fieldset/path.js';
import { stringifyJson, tryParseJson } from '../json/text.js';
import { isObject, jsonEqual, type JsonObject } from '../json/value.js';
import { LAST_APPLIED, type KubeObject } from './object.js';

export const LAST_APPLIED_PATH = fieldPath('metadata', 'annotations', LAST_APPLIED);

/** The manifest of the last client-side apply. Anyone can edit the annotation, so it may be unreadable. */
export function lastAppliedManifest(object: KubeObject): JsonObject | undefined {
  const text = object.metadata.annotations?.[LAST_APPLIED];
  if (!text) return undefined;
  const manifest = tryParseJson(text);
  return isObject(manifest) ? manifest : undefined;
}

/**
 * The manifest as `kubectl apply` sends it: with a copy of itself in the last-applied annotation. Where the `live` object
 * has the same copy, its spelling is kept, so that there is nothing to patch.
 */
export function withLastApplied(manifest: KubeObject, live?: KubeObject): KubeObject {
  const { [LAST_APPLIED]: earlier, ...annotations } = manifest.metadata.annotations ?? {};
  const copy = { ...manifest, metadata: { ...manifest.metadata, annotations } };
  const stored =
    live && jsonEqual(lastAppliedManifest(live), copy)
      ? live.metadata.annotations?.[LAST_APPLIED]
      : undefined;
  return {
    ...manifest,
    metadata: {
      ...manifest.metadata,
      annotations: { ...annotations, [LAST_APPLIED]: stored ?? `${stringifyJson(copy)}\n` },
    },
  };
}
