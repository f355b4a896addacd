import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { messageOf } from '../../../errors.js';
import { hasCode, type Request } from '../../../kube/index.js';
import { stringifyJson } from '../../../model/json/text.js';
import { textAt, type JsonObject } from '../../../model/json/value.js';
import { Flushes } from '../flushes.js';
import { JOURNAL_VERSION, JournalError, runIdOf, type Header, type JournalRecord } from '../format.js';
import {
  ANNOTATIONS,
  digestOf,
  headName,
  LAYOUT_VERSION,
  MOST_UNPACKED_BYTES,
  partName,
  secretPath,
  type Index,
  type JournalStore,
} from './layout.js';
import type { StoredCopy } from './read.js';
import { createRequest, newSecret, patchRequest, sendOnce } from './secrets.js';
import { Summarizer } from './summary.js';

/** The server stores the head anew at every sign of life, so it is kept small. */
const MOST_TAIL_BYTES = 32 * 2 ** 10;
/** A Secret holds 1 MiB. */
const PART_BYTES = 768 * 2 ** 10;

const annotationPointer = (name: string) => `/metadata/annotations/${name.replace('/', '~1')}`;
const encodeIndex = (index: Index) => Buffer.from(JSON.stringify(index)).toString('base64');

/** Appends to a journal in the cluster. Nothing is stored before the first call of `flush`. */
export class ClusterCopy {
  failure?: JournalError;
  /** Whether this process has stored anything. */
  isStarted = false;
  private readonly id: string;
  private readonly writer = randomUUID();
  private readonly summarizer: Summarizer;
  private readonly flushes = new Flushes(() => this.storeQueued());
  private readonly queued: string[] = [];
  /** As the head has it. Absent until there is a head. */
  private index?: Index;
  private tail: Buffer;
  private readonly resourceVersion?: string;
  private hasEnded = false;

  /** `existing` is a copy to take over and continue. */
  constructor(
    private readonly store: JournalStore,
    private readonly header: Header,
    started: string,
    existing?: StoredCopy & { records: JournalRecord[] },
  ) {
    this.id = runIdOf(header);
    this.summarizer = new Summarizer(header, started);
    this.index = existing?.index;
    this.tail = existing?.tail ?? Buffer.alloc(0);
    this.resourceVersion = existing?.resourceVersion;
    for (const record of existing?.records ?? []) this.summarizer.see(record);
    // No release that reads a cluster's copy is too old for the newest version.
    if (!existing) this.queued.push(`${JSON.stringify({ ...header, version: JOURNAL_VERSION })}\n`);
  }

  /** The record is stored by the next flush. */
  add(record: JournalRecord): void {
    this.summarizer.see(record);
    this.queued.push(`${stringifyJson(record)}\n`);
  }

  /** Stores every record so far. With none to store, it only shows that the run is alive. */
  flush(): Promise<void> {
    return this.flushes.request();
  }

  /** Stores the rest, and shows that the run has ended. */
  async close(): Promise<void> {
    await this.flushes.idle();
    this.hasEnded = true;
    if (this.isStarted) await this.flush().catch(() => undefined);
  }

  private async storeQueued(): Promise<void> {
    if (this.failure) throw this.failure;
    const lines = Buffer.from(this.queued.splice(0).join(''));
    const annotations = {
      [ANNOTATIONS.version]: String(LAYOUT_VERSION),
      [ANNOTATIONS.summary]: JSON.stringify(this.summarizer.summary()),
      [ANNOTATIONS.writer]: this.writer,
      [ANNOTATIONS.alive]: this.hasEnded ? '' : new Date().toISOString(),
    };
    try {
      const bytes = (this.index?.bytes ?? 0) + lines.length;
      if (bytes > MOST_UNPACKED_BYTES) throw new Error('it is full');
      const packed = lines.length > 0 ? Buffer.concat([this.tail, await promisify(gzip)(lines)]) : this.tail;
      const fits = packed.length <= MOST_TAIL_BYTES;
      const parts = [...(this.index?.parts ?? []), ...(fits ? [] : await this.storeParts(packed))];
      const tail = fits ? packed : Buffer.alloc(0);
      const index = { parts, tail: digestOf(tail), bytes };

      const data = { index: encodeIndex(index), tail: tail.toString('base64') };
      await sendOnce(this.store, this.headRequest(annotations, data), () => this.headHas(data.index));
      this.index = index;
      this.tail = tail;
      this.isStarted = true;
    } catch (error) {
      const cause = hasCode(error, 404) ? 'its Secret or its namespace has been deleted' : messageOf(error);
      throw (this.failure = new JournalError(
        `Cannot write the journal of run ${this.id} in namespace "${this.store.namespace}": ${cause}`,
        'Run the command again once that is put right.',
      ));
    }
  }

  /** Resolves to the parts' digests. A part is named after its digest, so one that exists already is the same. */
  private async storeParts(packed: Buffer): Promise<string[]> {
    const digests: string[] = [];
    for (let start = 0; start < packed.length; start += PART_BYTES) {
      const bytes = packed.subarray(start, start + PART_BYTES);
      const digest = digestOf(bytes);
      const secret = newSecret(this.header, 'part', partName(this.id, digest));
      const part = { ...secret, immutable: true, data: { part: bytes.toString('base64') } };
      await sendOnce(this.store, createRequest(this.store, part), async () => {
        const stored = await this.read(secret.metadata.name);
        return textAt(stored, 'data', 'part') === part.data.part;
      });
      digests.push(digest);
    }
    return digests;
  }

  /** The server refuses this if anyone has changed the head since this process last read or wrote it. */
  private headRequest(annotations: Record<string, string>, data: JsonObject): Request {
    const name = headName(this.id);
    if (!this.index) {
      const secret = newSecret(this.header, 'head', name);
      return createRequest(this.store, { ...secret, metadata: { ...secret.metadata, annotations }, data });
    }
    const conditions = this.isStarted
      ? [
          { op: 'test', path: annotationPointer(ANNOTATIONS.writer), value: this.writer },
          { op: 'test', path: '/data/index', value: encodeIndex(this.index) },
        ]
      : [{ op: 'replace', path: '/metadata/resourceVersion', value: this.resourceVersion ?? '' }];
    return patchRequest(this.store, name, [
      ...conditions,
      ...Object.entries(annotations).map(([key, value]) => ({
        op: 'add',
        path: annotationPointer(key),
        value,
      })),
      { op: 'add', path: '/data', value: data },
    ]);
  }

  private async headHas(index: string): Promise<boolean> {
    const head = await this.read(headName(this.id));
    if (textAt(head, 'metadata', 'annotations', ANNOTATIONS.writer) !== this.writer)
      throw new Error('another run has taken it over');
    return textAt(head, 'data', 'index') === index;
  }

  private read(name: string) {
    return this.store.cluster.request({ method: 'GET', path: secretPath(this.store, name) });
  }
}
