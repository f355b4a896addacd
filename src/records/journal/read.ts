import * as z from 'zod';
import { UsageError } from '../../errors.js';
import { tryParseJson } from '../../model/json/text.js';
import { isObject, type JsonObject } from '../../model/json/value.js';
import {
  clusterSchema,
  entriesSchema,
  forecastSchema,
  linesOf,
  objectFields,
  pathSchema,
  RecordFile,
} from '../schemas.js';
import {
  JOURNAL_FORMAT,
  JOURNAL_VERSION,
  RUN_ID,
  type Header,
  type IntentRecord,
  type JournalRecord,
} from './format.js';

/** A journal's lines, checked. */
export interface JournalLines {
  header: Header;
  records: JournalRecord[];
  /** The last line was cut short. No write is sent before its line is whole, so none is lost. */
  torn: boolean;
}

const headerSchema = z.object({
  format: z.literal(JOURNAL_FORMAT),
  version: z.literal([1, JOURNAL_VERSION]),
  command: z.enum(['migrate', 'undo']),
  created: z.string(),
  cluster: clusterSchema,
  id: z.string().regex(RUN_ID).optional(),
  user: z.string().optional(),
  scope: z.string().optional(),
  invokedAs: z.literal('fix').optional(),
});

const recordSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('intent'),
    id: z.int(),
    time: z.string(),
    ...objectFields,
    target: z.string().optional(),
    release: z.object({ namespace: z.string(), name: z.string() }).optional(),
    reverts: z.int().optional(),
    sweeps: z.int().optional(),
    undoes: z.string().optional(),
    watched: z.literal(true).optional(),
    values: z.custom<JsonObject>(isObject, 'not an object').optional(),
    before: entriesSchema,
    after: entriesSchema,
    forecast: forecastSchema.optional(),
    valueless: z.array(pathSchema),
  }),
  z.object({
    type: z.literal('outcome'),
    id: z.int(),
    outcome: z.enum(['written', 'unwritten', 'diverged', 'unknown']),
    after: entriesSchema.optional(),
  }),
  z.object({ type: z.literal('checked'), id: z.int(), failure: z.string().optional() }),
]);

const ADVICE = 'Give the journal that the run printed, or an intact copy of it. Nothing was written.';

export async function readJournal(path: string): Promise<JournalLines> {
  return parseJournal(await new RecordFile(path, 'journal', ADVICE).bytes(), path);
}

/** Checks a journal, whether from a file or from the cluster. `name` is what errors call it. */
export function parseJournal(bytes: Buffer, name: string): JournalLines {
  const file = new RecordFile(name, 'journal', ADVICE);
  const [first = '', ...lines] = linesOf(bytes);
  if (first.trim() === '' && lines.length === 0)
    throw new UsageError(`The journal ${name} is empty.`, ADVICE);
  const head = tryParseJson(first);
  if (head === undefined && first.includes(JOURNAL_FORMAT)) throw file.corrupt('line 1 is not complete JSON');
  file.requireFormat(head, JOURNAL_FORMAT, JOURNAL_VERSION);
  const header = file.check(headerSchema, head, 'line 1: ');

  const records: JournalRecord[] = [];
  const announced = new Set<number>();
  for (const [index, line] of lines.entries()) {
    if (line.trim() === '') continue;
    const place = `line ${index + 2}`;
    const parsed = tryParseJson(line);
    // Only a line with no end can be torn: a whole line that does not parse was damaged later.
    if (parsed === undefined && index === lines.length - 1) return { header, records, torn: true };
    if (parsed === undefined) throw file.corrupt(`${place} is not JSON`);
    const record = file.check(recordSchema, parsed, `${place}: `);
    if (record.type === 'intent' && announced.has(record.id))
      throw file.corrupt(`${place} repeats write ${record.id}`);
    if (record.type !== 'intent' && !announced.has(record.id))
      throw file.corrupt(`${place} settles write ${record.id}, whose own line is missing`);
    announced.add(record.id);
    records.push(record);
  }
  return { header, records, torn: false };
}

/** One line by itself. Undefined unless it is a valid intent. */
export function parseIntent(line: string): IntentRecord | undefined {
  const { data } = recordSchema.safeParse(tryParseJson(line));
  return data?.type === 'intent' ? data : undefined;
}
