import type { IntentRecord } from './format.js';

const UID = Buffer.from('"uid":"');

/**
 * Finds an object's intents in a journal without parsing the others, since a journal can be large.
 * This only sharpens a forecast, so a line that is damaged is passed over.
 */
export function indexJournal(bytes: Buffer): (uid: string) => Promise<IntentRecord[]> {
  const lines = new Map<string, Buffer[]>();
  for (let start = 0, end; (end = bytes.indexOf('\n', start)) >= 0; start = end + 1) {
    const line = bytes.subarray(start, end);
    const from = line.indexOf(UID) + UID.length;
    if (from < UID.length) continue;
    const uid = line.toString('utf8', from, line.indexOf('"', from));
    lines.set(uid, [...(lines.get(uid) ?? []), line]);
  }
  return async (uid) => {
    const found = lines.get(uid);
    if (!found) return [];
    const { parseIntent } = await import('./read.js');
    return found.flatMap((line) => parseIntent(line.toString()) ?? []);
  };
}
