import { Readable } from 'node:stream';
import { gunzipSync } from 'node:zlib';
import { readStream } from '../../input/index.js';
import { textAt } from '../../model/json/lenient.js';
import { parseJson, stringifyJson, tryParseJson } from '../../model/json/text.js';
import { isObject } from '../../model/json/value.js';
import {
  groupOf,
  isSecret,
  objectKey,
  refOf,
  type KubeObject,
  type ObjectRef,
} from '../../model/object/object.js';

/** Helm itself can store one MiB, packed. */
const LARGEST_RECORD = 32 * 2 ** 20;

/** One revision of a release, without its values, chart and hooks. */
export interface Revision {
  number: number;
  serverSide: boolean;
  description: string;
  /** By `objectKey`, as JSON, which takes a fraction of the memory. */
  manifests: Map<string, string>;
  /** Where the objects go that name no namespace. */
  namespace: string;
}

/** Unpacks the Secret or ConfigMap of one revision. Its errors never quote it. */
export async function unpackRevision(record: KubeObject): Promise<Revision> {
  const stored = textAt(record, 'data', 'release') ?? '';
  const packed = Buffer.from(isSecret(record) ? Buffer.from(stored, 'base64').toString() : stored, 'base64');
  const release = tryParseJson(unzip(packed));
  if (!isObject(release)) throw new Error('is corrupt');
  const namespace = textAt(release, 'namespace') ?? record.metadata.namespace ?? '';
  const manifests = new Map<string, string>();
  try {
    const text = Buffer.from(textAt(release, 'manifest') ?? '');
    for await (const { object } of readStream(Readable.from([text]), 'manifest')) {
      const ref = refOf(object);
      manifests.set(objectKey({ ...ref, namespace: ref.namespace ?? namespace }), stringifyJson(object));
    }
  } catch {
    throw new Error('is corrupt: its manifest cannot be read');
  }
  const description = textAt(release, 'info', 'description') ?? '';
  return {
    number: revisionOf(record),
    serverSide: release.apply_method === 'ssa',
    description,
    manifests,
    namespace,
  };
}

export function revisionOf({ metadata }: KubeObject): number {
  return Number(metadata.labels?.version) || 0;
}

function unzip(packed: Buffer): string {
  try {
    return gunzipSync(packed, { maxOutputLength: LARGEST_RECORD }).toString();
  } catch (error) {
    throw new Error(
      error instanceof RangeError ? `unpacks to more than ${LARGEST_RECORD / 2 ** 20} MiB` : 'is corrupt',
      { cause: error },
    );
  }
}

export function manifestIn(revision: Revision | undefined, ref: ObjectRef): KubeObject | undefined {
  const key = revision && keyIn(revision, ref);
  return key === undefined ? undefined : (parseJson(revision?.manifests.get(key) ?? '') as KubeObject);
}

/** A chart may give a cluster-scoped object any namespace, or none. */
export function keyIn({ manifests, namespace }: Revision, ref: ObjectRef): string | undefined {
  const key = objectKey({ ...ref, namespace: ref.namespace ?? namespace });
  if (manifests.has(key)) return key;
  if (ref.namespace) return undefined;
  const type = `${groupOf(ref.apiVersion)}/${ref.kind}/`;
  return [...manifests.keys()].find((other) => other.startsWith(type) && other.endsWith(`/${ref.name}`));
}
