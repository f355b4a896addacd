import * as z from 'zod';
import { UsageError } from '../../errors.js';
import { traceIn, type Outcome } from '../../kube/index.js';
import { tryParseJson } from '../../model/json/text.js';
import { isObject, type JsonObject } from '../../model/json/value.js';
import { objectKey } from '../../model/object/object.js';
import { parseEntries, sameOwnership } from '../../model/ownership/entry.js';
import {
  clusterSchema,
  entriesSchema,
  forecastSchema,
  objectShape,
  pathSchema,
  RecordFile,
} from '../schemas.js';
import { JOURNAL_FORMAT, JOURNAL_VERSION, type Header, type Intent } from './format.js';

/** A write that happened, or may have. It is `watched` only while its health check is open. */
export interface PastWrite extends Intent {
  outcome: Outcome;
}

export interface JournalContents {
  path: string;
  header: Header;
  /** In order, less those that surely did not happen or were rolled back. */
  writes: PastWrite[];
  /** How many writes the run took back itself, as it does before it halts. */
  rolledBack: number;
  lastId: number;
  /** The last line was cut short. No write is sent before its line is whole, so none is lost. */
  torn: boolean;
}

const headerSchema = z.object({
  format: z.literal(JOURNAL_FORMAT),
  version: z.literal([1, JOURNAL_VERSION]),
  command: z.enum(['migrate', 'undo']),
  created: z.string(),
  cluster: clusterSchema,
});

const recordSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('intent'),
    id: z.int(),
    time: z.string(),
    ...objectShape,
    target: z.string().optional(),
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
  z.object({ type: z.literal('checked'), id: z.int() }),
]);

const ADVICE = 'Give the journal that a migration printed, or an intact copy of it. Nothing was written.';

export async function readJournal(path: string): Promise<JournalContents> {
  const file = new RecordFile(path, 'journal', ADVICE);
  const [first = '', ...lines] = await file.lines();
  if (first.trim() === '' && lines.length === 0)
    throw new UsageError(`The journal ${path} is empty.`, ADVICE);
  const head = tryParseJson(first);
  if (head === undefined && first.includes(JOURNAL_FORMAT)) throw file.corrupt('line 1 is not complete JSON');
  file.requireFormat(head, JOURNAL_FORMAT, JOURNAL_VERSION);
  const header = file.check(headerSchema, head, 'line 1: ');

  const writes = new Map<number, PastWrite>();
  let torn = false;
  for (const [index, line] of lines.entries()) {
    if (line.trim() === '') continue;
    const place = `line ${index + 2}`;
    const parsed = tryParseJson(line);
    // Only a line with no end can be torn: a whole line that does not parse was damaged later.
    torn = parsed === undefined && index === lines.length - 1;
    if (torn) break;
    if (parsed === undefined) throw file.corrupt(`${place} is not JSON`);
    const record = file.check(recordSchema, parsed, `${place}: `);
    const announced = writes.get(record.id);
    if (record.type === 'intent') {
      if (announced) throw file.corrupt(`${place} repeats write ${record.id}`);
      writes.set(record.id, { ...record, outcome: 'unknown' });
    } else {
      if (!announced) throw file.corrupt(`${place} settles write ${record.id}, whose own line is missing`);
      if (record.type === 'checked') {
        delete announced.watched;
        continue;
      }
      const { outcome, after = announced.after } = record;
      // Where only the content diverged, the entries were written all the same.
      const asIntended =
        outcome === 'diverged' && sameOwnership(parseEntries(after), parseEntries(announced.after));
      writes.set(record.id, { ...announced, outcome: asIntended ? 'written' : outcome, after });
    }
  }

  const all = [...writes.values()];
  const lastId = all.reduce((last, { id }) => Math.max(last, id), 0);
  const rolledBack = all.filter(
    ({ reverts, outcome }) => reverts !== undefined && outcome === 'written',
  ).length;
  return { path, header, writes: standingWrites(all), rolledBack, lastId, torn };
}

function standingWrites(all: PastWrite[]): PastWrite[] {
  const reverted = new Set<number>();
  const following = new Map<string, PastWrite>();
  const standing: PastWrite[] = [];
  for (const write of all.toReversed()) {
    if (write.sweeps !== undefined) continue;
    const key = `${objectKey(write)} ${write.uid}`;
    const next = following.get(key);
    following.set(key, write);
    if (write.outcome === 'unwritten' || reverted.has(write.id)) continue;
    if (write.reverts !== undefined) {
      if (write.outcome === 'written') reverted.add(write.reverts);
    } else if (write.outcome !== 'unknown' || !next || !isAbsentBefore(next, write)) {
      standing.push(write);
    }
  }
  return standing.reverse();
}

/** What a later write found in the same object can settle one whose outcome was never recorded. */
function isAbsentBefore(next: PastWrite, { before, after }: PastWrite): boolean {
  return traceIn(parseEntries(next.before), parseEntries(before), parseEntries(after)) === 'absent';
}

/** One line by itself. Throws unless it announces a write. */
export function checkIntent(line: unknown): Intent {
  const record = recordSchema.parse(line);
  if (record.type !== 'intent') throw new Error('not an intent');
  return record;
}
