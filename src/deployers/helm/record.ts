import { gunzipSync } from 'node:zlib';
import { objectsInText } from '../../input/index.js';
import { parseJson, stringifyJson, tryParseJson } from '../../model/json/text.js';
import { isObject, textAt, type Json } from '../../model/json/value.js';
import {
  groupOf,
  isSecret,
  objectKey,
  refOf,
  type KubeObject,
  type ObjectRef,
} from '../../model/object/object.js';
import { createdAt } from '../../model/ownership/entry.js';

/** Helm itself can store one MiB, packed. */
const LARGEST_RECORD = 32 * 2 ** 20;

/** One revision of a release, without its values, chart and hooks. */
export interface Revision {
  number: number;
  serverSide: boolean;
  description: string;
  /** When Helm began it, and when it first deployed the release, in seconds. */
  began?: number;
  firstDeployed?: number;
  /** By `objectKey`, as JSON, which takes a fraction of the memory. A chart may render an object several times. */
  manifests: Map<string, string[]>;
  /** Where the objects go that name no namespace. */
  namespace: string;
}

/** Unpacks the Secret or ConfigMap of one revision. Its errors never quote it. */
export async function unpackRevision(record: KubeObject): Promise<Revision> {
  const release = unpack(record);
  if (!isObject(release)) throw new Error('is corrupt');
  const namespace = textAt(release, 'namespace') ?? record.metadata.namespace ?? '';
  const manifests = new Map<string, string[]>();
  try {
    for (const { object } of await objectsInText(textAt(release, 'manifest') ?? '', 'manifest')) {
      const ref = refOf(object);
      const key = objectKey({ ...ref, namespace: ref.namespace ?? namespace });
      manifests.set(key, [...(manifests.get(key) ?? []), stringifyJson(object)]);
    }
  } catch {
    throw new Error('is corrupt: its manifest cannot be read');
  }
  const description = textAt(release, 'info', 'description') ?? '';
  return {
    number: revisionOf(record),
    serverSide: release.apply_method === 'ssa',
    description,
    began: timeIn(release, 'last_deployed', record),
    firstDeployed: timeIn(release, 'first_deployed', record),
    manifests,
    namespace,
  };
}

/** Whether the text of a revision's manifests has any of these words. That takes a fraction of the time that parsing them does. */
export function mentions(record: KubeObject, words: string[]): boolean {
  try {
    const manifest = textAt(unpack(record), 'manifest') ?? '';
    return words.some((word) => manifest.includes(word));
  } catch {
    return false;
  }
}

function unpack(record: KubeObject): Json | undefined {
  const stored = textAt(record, 'data', 'release') ?? '';
  const packed = Buffer.from(isSecret(record) ? Buffer.from(stored, 'base64').toString() : stored, 'base64');
  return tryParseJson(unzip(packed));
}

/** Helm's times are by its own clock, which may be ahead. None of them can be later than the record that holds it. */
function timeIn(release: Json, name: string, record: KubeObject): number | undefined {
  const stated = Math.floor(Date.parse(textAt(release, 'info', name) ?? '') / 1000);
  if (stated > 0) return Math.min(stated, createdAt(record) ?? stated);
  return name === 'last_deployed' ? createdAt(record) : undefined;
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

/** Every copy of the object in the revision, in the order in which Helm applies them. */
export function copiesIn(revision: Revision | undefined, ref: ObjectRef): KubeObject[] {
  const key = revision && keyIn(revision, ref);
  return (revision?.manifests.get(key ?? '') ?? []).map((text) => parseJson(text) as KubeObject);
}

/** The last copy of each object in the revision. */
export function manifestsIn({ manifests }: Revision): KubeObject[] {
  return Array.from(manifests.values(), (copies) => parseJson(copies.at(-1) ?? '') as KubeObject);
}

/** A chart may give a cluster-scoped object any namespace, or none. */
export function keyIn({ manifests, namespace }: Revision, ref: ObjectRef): string | undefined {
  const key = objectKey({ ...ref, namespace: ref.namespace ?? namespace });
  if (manifests.has(key)) return key;
  if (ref.namespace) return undefined;
  const type = `${groupOf(ref.apiVersion)}/${ref.kind}/`;
  return [...manifests.keys()].find((other) => other.startsWith(type) && other.endsWith(`/${ref.name}`));
}
