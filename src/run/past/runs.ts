import { messageOf } from '../../errors.js';
import { progressOf, type Change } from '../../forecast/index.js';
import { traceIn } from '../../kube/index.js';
import { groupBy } from '../../model/group.js';
import { objectKey, type ManagedFieldsEntry } from '../../model/object/object.js';
import { parseEntries } from '../../model/ownership/entry.js';
import { journalsOf, type Header } from '../../records/index.js';
import type { JournalContents, PastWrite } from '../../records/journal/read.js';
import type { ObjectReport } from '../../report/index.js';
import { findRecorded, promisedBy } from '../execute/reversal.js';
import type { Session } from '../session.js';

/** One object's writes in one journal, oldest first. */
export interface WrittenObject {
  path: string;
  history: [PastWrite, ...PastWrite[]];
  /** A report on it that only needs its status. */
  report: ObjectReport;
  undone: boolean;
}

export interface PastJournal extends JournalContents {
  objects: WrittenObject[];
}

export interface OpenCheck {
  path: string;
  write: PastWrite;
  report: ObjectReport;
}

/** How far back a run looks for what earlier ones have left pending. */
export const RECENT_RUNS = 20;

/** This cluster's runs, as the journals on this machine tell them. */
export class PastRuns {
  readonly warnings = new Set<string>();
  private undoing?: Promise<Map<string, PastWrite[]>>;

  constructor(private readonly session: Session) {}

  /** Latest first. A journal that cannot be read is a warning. */
  async *list(command: Header['command'], limit = Infinity): AsyncGenerator<PastJournal> {
    for (const path of await journalsOf(() => this.session.stamp(), limit, command)) {
      const journal = await openJournal(path).catch(
        (error: unknown) => void this.warnings.add(messageOf(error)),
      );
      if (journal?.header.command === command) yield await this.withObjects(journal);
    }
  }

  async withObjects(journal: JournalContents): Promise<PastJournal> {
    const undos =
      journal.header.command === 'migrate' ? await (this.undoing ??= this.readUndos()) : undefined;
    const histories = groupBy(journal.writes, (write) => `${objectKey(write)} ${write.uid}`).values();
    const objects = [...histories].map((writes) => {
      const history = writes as WrittenObject['history'];
      const { apiVersion, kind, namespace, name, target, uid } = history[0];
      const identity = { context: this.session.cluster.context, apiVersion, kind, namespace, name, target };
      const undone = undos?.get(uid)?.some((undo) => reverses(undo, history.at(-1) ?? history[0])) ?? false;
      return {
        path: journal.path,
        history,
        undone,
        report: { ...identity, status: 'clean' as const, staleManagers: [], fields: [] },
      };
    });
    return { ...journal, objects };
  }

  private async readUndos(): Promise<Map<string, PastWrite[]>> {
    const writes: PastWrite[][] = [];
    for await (const journal of this.list('undo'))
      writes.push(journal.writes.filter(({ outcome }) => outcome === 'written'));
    return groupBy(writes.flat(), ({ uid }) => uid);
  }
}

export async function openJournal(path: string): Promise<JournalContents> {
  return (await import('../../records/journal/read.js')).readJournal(path);
}

/** A version 1 undo may not say which write it reverses, and then its entries do. */
export function reverses(undo: PastWrite, write: PastWrite): boolean {
  if (undo.uid !== write.uid || undo.time < write.time) return false;
  if (undo.undoes !== undefined) return undo.undoes === write.time;
  const traceAt = (entries: ManagedFieldsEntry[]) =>
    traceIn(parseEntries(entries), parseEntries(write.before), parseEntries(write.after));
  return (
    traceAt(undo.before) === 'present' && (traceAt(undo.after) !== 'present' || undo.forecast !== undefined)
  );
}

export async function findOpenChecks(session: Session): Promise<OpenCheck[]> {
  const open: OpenCheck[] = [];
  for await (const { path, objects } of new PastRuns(session).list('migrate', RECENT_RUNS)) {
    for (const { history, report, undone } of objects) {
      const write = history.findLast(({ watched }) => watched);
      if (!write || undone) continue;
      // The write may never have been sent, or its values been put back by hand.
      const found = await findRecorded(session, write).catch(() => undefined);
      const isDeleted = (change: Change) => found && !found.gone && progressOf(change, found.live) === 'done';
      if (promisedBy([write]).changes.some(isDeleted)) open.push({ path, write, report });
    }
  }
  return open;
}
