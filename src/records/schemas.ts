import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { messageOf, UsageError } from '../errors.js';
import { decodeText } from '../input/index.js';
import { parseFieldsV1 } from '../model/fieldset/fields-v1.js';
import { parseElement } from '../model/fieldset/path.js';
import { getField, isObject, type Json, type JsonObject } from '../model/json/value.js';

// Checks for journals and saved plans. Both decide what is written to a cluster, so neither is taken on trust.

const json = z.custom<Json>();

export const pathSchema = z.array(
  z.string().refine((element) => succeeds(() => parseElement(element)), 'not a path element'),
);

export const clusterSchema = z.object({ id: z.string().min(1), server: z.string(), context: z.string() });

export const objectFields = {
  apiVersion: z.string().min(1),
  kind: z.string().min(1),
  namespace: z.string().optional(),
  name: z.string().min(1),
  uid: z.string(),
};

export const entriesSchema = z.array(
  z.object({
    manager: z.string().optional(),
    operation: z.enum(['Apply', 'Update']),
    apiVersion: z.string(),
    subresource: z.string().optional(),
    time: z.string().optional(),
    fieldsType: z.string().optional(),
    fieldsV1: z
      .custom<JsonObject>(
        (value) => isObject(value) && succeeds(() => parseFieldsV1(value)),
        'not a field set',
      )
      .optional(),
  }),
);

const changesSchema = z.array(
  z.object({
    path: z.string(),
    elements: pathSchema.min(1),
    from: json.optional(),
    to: json.optional(),
    index: z.int().nonnegative().optional(),
    bookkeeping: z.literal(true).optional(),
    byManifest: z.literal(true).optional(),
  }),
);

export const forecastSchema = z.object({
  checked: z.enum(['server', 'local']),
  rollout: z.boolean(),
  now: z.literal(true).optional(),
  changes: changesSchema,
  byController: changesSchema.optional(),
  later: changesSchema.optional(),
});

/** A file of one of fieldmend's own formats. Errors name the file and the cause, and never quote it. */
export class RecordFile {
  constructor(
    readonly path: string,
    private readonly noun: 'journal' | 'plan',
    private readonly advice: string,
  ) {}

  async text(): Promise<string> {
    return decodeText(await this.bytes());
  }

  async bytes(): Promise<Buffer> {
    try {
      return await readFile(this.path);
    } catch (error) {
      throw new UsageError(
        `Cannot read the ${this.noun} ${this.path}: ${messageOf(error)}`,
        'Check the path.',
      );
    }
  }

  requireFormat(head: Json | undefined, format: string, newest: number): void {
    if (getField(head, 'format') !== format) {
      throw new UsageError(`${this.path} is not a fieldmend ${this.noun}.`, this.advice);
    }
    const version = getField(head, 'version');
    if (typeof version === 'number' && version > newest) {
      throw new UsageError(
        `The ${this.noun} ${this.path} has format version ${version}, and this release reads up to ${newest}.`,
        'Upgrade fieldmend to the release that wrote it, or a newer one.',
      );
    }
  }

  check<T>(schema: z.ZodType<T>, value: Json | undefined, place = ''): T {
    const result = schema.safeParse(value);
    if (result.success) return result.data;
    const [issue] = result.error.issues;
    throw this.corrupt(`${place}${issue?.path.join('.') || 'the record'}: ${issue?.message ?? 'invalid'}`);
  }

  corrupt(cause: string): UsageError {
    return new UsageError(`The ${this.noun} ${this.path} is corrupt: ${cause}.`, this.advice);
  }
}

/** Each line is decoded by itself, since the journal of a large cluster can exceed the longest string. */
export function linesOf(bytes: Buffer): string[] {
  const decoder = new TextDecoder();
  const lines: string[] = [];
  let start = 0;
  for (let end; (end = bytes.indexOf('\n', start)) >= 0; start = end + 1)
    lines.push(decoder.decode(bytes.subarray(start, end)));
  return [...lines, decoder.decode(bytes.subarray(start))];
}

function succeeds(attempt: () => unknown): boolean {
  try {
    attempt();
    return true;
  } catch {
    return false;
  }
}
