import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import * as z from 'zod';
import { UsageError } from '../../../errors.js';
import { hasCode, isRequestError, listPages, METADATA_LIST, type ResourceType } from '../../../kube/index.js';
import { tryParseJson } from '../../../model/json/text.js';
import { textAt } from '../../../model/json/value.js';
import { RUN_LABEL } from '../../../model/object/journal-secret.js';
import type { KubeObject } from '../../../model/object/object.js';
import { RUN_ID, runIdOf } from '../format.js';
import { parseJournal, type JournalLines } from '../read.js';
import {
  ANNOTATIONS,
  digestOf,
  headName,
  LAYOUT_VERSION,
  MOST_PACKED_BYTES,
  MOST_UNPACKED_BYTES,
  partName,
  ROLE_LABEL,
  SECRET_TYPE,
  secretPath,
  type Index,
  type JournalStore,
  type Summary,
} from './layout.js';

/** A run as the metadata of its head shows it. */
export interface StoredRun extends Summary {
  id: string;
  /** When it last showed that it is alive, in milliseconds. Absent once it has ended. */
  lastPulse?: number;
}

/** A whole copy, with what a run needs to add to it. */
export interface StoredCopy {
  run: StoredRun;
  resourceVersion: string;
  index: Index;
  tail: Buffer;
  bytes: Buffer;
}

const summarySchema = z.object({
  command: z.enum(['migrate', 'undo']),
  user: z.string().optional(),
  scope: z.string().optional(),
  invokedAs: z.literal('fix').optional(),
  started: z.string(),
  namespaces: z.array(z.string()).optional(),
  objects: z.array(z.string()).optional(),
  handsOver: z.boolean(),
  watching: z.boolean(),
});

const digestSchema = z.string().regex(/^[\da-f]{16}$/);
const indexSchema = z.object({ parts: z.array(digestSchema), tail: digestSchema, bytes: z.int().positive() });

const USE_THE_FILE = 'Use the journal file on the machine that made the run. Nothing was written.';

/** Reads only the heads' metadata. Rejects as `Cluster.request` does. */
export async function listStoredRuns(store: JournalStore, secrets: ResourceType): Promise<StoredRun[]> {
  const options = { namespace: store.namespace, selector: `${ROLE_LABEL}=head`, accept: METADATA_LIST };
  const runs: StoredRun[] = [];
  for await (const heads of listPages(store.cluster, secrets, options)) {
    for (const head of heads) {
      const id = head.metadata.labels?.[RUN_LABEL] ?? '';
      if (RUN_ID.test(id) && head.metadata.name === headName(id)) runs.push(runOf(id, head));
    }
  }
  return runs;
}

/** A head whose summary cannot be read may be about anything, so that whoever needs to know will open it. */
function runOf(id: string, { metadata }: KubeObject): StoredRun {
  const { data } = summarySchema.safeParse(tryParseJson(metadata.annotations?.[ANNOTATIONS.summary] ?? ''));
  const started = textAt(metadata, 'creationTimestamp') ?? '';
  const lastPulse = Date.parse(metadata.annotations?.[ANNOTATIONS.alive] ?? '') || undefined;
  return { ...(data ?? { command: 'migrate', started, handsOver: true, watching: true }), id, lastPulse };
}

/** Undefined if the cluster has no such run. Any fault in the copy is a `UsageError`. */
export async function readStoredCopy(store: JournalStore, id: string): Promise<StoredCopy | undefined> {
  const fault = (problem: string, advice = USE_THE_FILE) =>
    new UsageError(`The journal ${nameOfCopy(store, id)} ${problem}.`, advice);
  async function secretNamed(name: string): Promise<KubeObject | undefined> {
    try {
      return (await store.cluster.request({ method: 'GET', path: secretPath(store, name) })) as KubeObject;
    } catch (error) {
      if (hasCode(error, 404)) return undefined;
      throw isRequestError(error) ? fault(`cannot be read: ${error.message}`) : error;
    }
  }
  function checkedBytes(secret: KubeObject, key: string, digest: string): Buffer {
    const bytes = dataOf(secret, key);
    if (digestOf(bytes) === digest) return bytes;
    throw fault(`is damaged: the Secret ${secret.metadata.name} does not match its checksum`);
  }

  const head = await secretNamed(headName(id));
  if (!head) return undefined;
  const version = Number(head.metadata.annotations?.[ANNOTATIONS.version]);
  if (version > LAYOUT_VERSION) {
    throw fault(
      `is stored in format version ${version}, and this release reads up to ${LAYOUT_VERSION}`,
      'Upgrade fieldmend to the release that wrote it, or a newer one.',
    );
  }
  const { data: index } = indexSchema.safeParse(tryParseJson(dataOf(head, 'index').toString()));
  if (head.type !== SECRET_TYPE || version !== LAYOUT_VERSION || !index)
    throw fault(`is damaged: the Secret ${headName(id)} has no valid index`);
  const tooLarge = fault(
    `is too large: a journal may unpack to ${MOST_UNPACKED_BYTES / 2 ** 30} GiB at most`,
  );
  if (index.bytes > MOST_UNPACKED_BYTES) throw tooLarge;

  const parts: Buffer[] = [];
  let packedBytes = 0;
  for (const digest of index.parts) {
    const part = await secretNamed(partName(id, digest));
    if (!part) throw fault(`is incomplete: the Secret ${partName(id, digest)} is missing`);
    const bytes = checkedBytes(part, 'part', digest);
    if ((packedBytes += bytes.length) > MOST_PACKED_BYTES) throw tooLarge;
    parts.push(bytes);
  }
  const tail = checkedBytes(head, 'tail', index.tail);
  const bytes = await promisify(gunzip)(Buffer.concat([...parts, tail]), {
    maxOutputLength: index.bytes,
  }).catch((error: unknown) => {
    const cause = error instanceof RangeError ? 'unpacks to more than its index says' : 'cannot be unpacked';
    throw fault(`is damaged: it ${cause}`);
  });
  if (bytes.length < index.bytes) throw fault('is incomplete: it is shorter than its index says');
  return { run: runOf(id, head), resourceVersion: head.metadata.resourceVersion ?? '', index, tail, bytes };
}

/** Checks the copy's lines as those of a file are checked. */
export function parseStoredCopy(store: JournalStore, { run, bytes }: StoredCopy): JournalLines {
  const name = nameOfCopy(store, run.id);
  const lines = parseJournal(bytes, name);
  if (lines.torn || runIdOf(lines.header) !== run.id) {
    const cause = lines.torn ? 'its last line is not JSON' : 'it is the journal of another run';
    throw new UsageError(`The journal ${name} is damaged: ${cause}.`, USE_THE_FILE);
  }
  return lines;
}

export const nameOfCopy = ({ namespace }: JournalStore, id: string): string =>
  `of run ${id} in namespace "${namespace}"`;

const dataOf = (secret: KubeObject, key: string) => Buffer.from(textAt(secret, 'data', key) ?? '', 'base64');
