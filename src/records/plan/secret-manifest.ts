import { getField, getIn, isObject, type Json, type JsonObject } from '../../model/json/value.js';
import { isSecret, type KubeObject } from '../../model/object/object.js';
import { REDACTED } from '../../model/object/redact.js';

// A saved plan needs to know which keys a Secret's manifest declares, and must not know their values.

export function withoutSecretValues(manifest: KubeObject): KubeObject {
  return mapSecretValues(manifest, () => REDACTED);
}

/** The live values stand in, so that the manifest declares the same keys and changes none. */
export function withLiveSecretValues(manifest: KubeObject, live: KubeObject): KubeObject {
  return mapSecretValues(manifest, (map, key) => {
    const value = map === 'annotations' ? getIn(live, 'metadata', map, key) : getIn(live, 'data', key);
    if (typeof value !== 'string') return '';
    return map === 'stringData' ? Buffer.from(value, 'base64').toString() : value;
  });
}

function mapSecretValues(manifest: KubeObject, valueOf: (map: string, key: string) => Json): KubeObject {
  if (!isSecret(manifest)) return manifest;
  const replaced = (parent: JsonObject, ...maps: string[]): JsonObject =>
    Object.fromEntries(
      maps.flatMap((map) => {
        const values = getField(parent, map);
        return isObject(values)
          ? [[map, Object.fromEntries(Object.keys(values).map((key) => [key, valueOf(map, key)]))]]
          : [];
      }),
    );
  const { apiVersion, kind, type, immutable, metadata } = manifest;
  return {
    apiVersion,
    kind,
    metadata: { ...metadata, ...replaced(metadata, 'annotations') },
    ...(type !== undefined && { type }),
    ...(immutable !== undefined && { immutable }),
    ...replaced(manifest, 'data', 'stringData'),
  };
}
