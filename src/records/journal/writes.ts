import { traceIn, type Outcome } from '../../kube/index.js';
import { objectKey } from '../../model/object/object.js';
import { parseEntries, sameOwnership } from '../../model/ownership/entry.js';
import { keyOfRecord, type IntentRecord, type JournalRecord } from './format.js';

/** A write that happened, or may have. It is `watched` only while its health check is open. */
export interface PastWrite extends IntentRecord {
  outcome: Outcome;
  /** Why it failed its checks, if it did. */
  failure?: string;
}

/** What a journal's records come to. Both lists are in the order of the writes. */
export interface Writes {
  /** The writes that are in effect, or may be. */
  writes: PastWrite[];
  /** The writes that the run took back itself, as it does before it halts. */
  rolledBack: PastWrite[];
}

export function writesIn(records: readonly JournalRecord[]): Writes {
  const reverted = new Set<number>();
  const following = new Map<string, PastWrite>();
  const writes: PastWrite[] = [];
  const rolledBack: PastWrite[] = [];
  for (const write of settle(records).reverse()) {
    if (write.sweeps !== undefined) continue;
    const key = `${objectKey(write)} ${write.uid}`;
    const next = following.get(key);
    following.set(key, write);
    if (write.outcome === 'unwritten') continue;
    if (write.reverts !== undefined) {
      if (write.outcome === 'written') reverted.add(write.reverts);
    } else if (reverted.has(write.id)) {
      rolledBack.push(write);
    } else if (!wasNeverSent(write, next)) {
      writes.push(write);
    }
  }
  return { writes: writes.reverse(), rolledBack: rolledBack.reverse() };
}

/** Joins each intent with the later records about it. */
function settle(records: readonly JournalRecord[]): PastWrite[] {
  const writes = new Map<number, PastWrite>();
  for (const record of records) {
    if (record.type === 'intent') writes.set(record.id, { ...record, outcome: 'unknown' });
    const write = writes.get(record.id);
    if (write && record.type === 'checked') {
      delete write.watched;
      if (record.failure !== undefined) write.failure = record.failure;
    } else if (write && record.type === 'outcome') {
      const { outcome, after = write.after } = record;
      // Where only the content diverged, the entries were written all the same.
      const asIntended =
        outcome === 'diverged' && sameOwnership(parseEntries(after), parseEntries(write.after));
      Object.assign(write, { outcome: asIntended ? 'written' : outcome, after });
    }
  }
  return [...writes.values()];
}

/** A write with no recorded outcome did not happen if the next write to the object found no trace of it. */
export function wasNeverSent({ outcome, before, after }: PastWrite, next: IntentRecord | undefined): boolean {
  if (outcome !== 'unknown' || !next) return false;
  return traceIn(parseEntries(next.before), parseEntries(before), parseEntries(after)) === 'absent';
}

/**
 * One run's records, from its file and from the cluster's copy. The file comes first, and the copy adds what other
 * machines have done since: the health checks that they finished, and any writes of a run that continued the journal.
 * `withNewWrites: false` leaves the last out, so that nobody can add to what `undo` of a file restores.
 */
export function mergeRecords(
  file: readonly JournalRecord[],
  copy: readonly JournalRecord[],
  { withNewWrites }: { withNewWrites: boolean },
): JournalRecord[] {
  const known = new Set(file.map(keyOfRecord));
  // The copy also announces writes well ahead. One that is not in the file and has no outcome was never sent.
  const settled = new Set(copy.filter(({ type }) => type === 'outcome').map(({ id }) => id));
  const isWanted = (record: JournalRecord) =>
    record.type !== 'intent' ||
    record.reverts !== undefined ||
    (withNewWrites && (settled.has(record.id) || record.watched === true));
  return [...file, ...copy.filter((record) => !known.has(keyOfRecord(record)) && isWanted(record))];
}
