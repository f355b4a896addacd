import { open, readFile } from 'node:fs/promises';
import { parseJson } from '../../model/json/text.js';
import type { Intent } from './format.js';

interface Place {
  path: string;
  start: number;
  length: number;
}

const UID = Buffer.from('"uid":"');

/**
 * Finds an object's writes in the given journals. Only their places are held, as journals can be large.
 * This only sharpens a forecast, so a journal that is missing or damaged is passed over.
 */
export async function indexJournals(paths: string[]): Promise<(uid: string) => Promise<Intent[]>> {
  const places = new Map<string, Place[]>();
  for (const path of paths) {
    const bytes = await readFile(path).catch(() => Buffer.alloc(0));
    for (let start = 0, end; (end = bytes.indexOf('\n', start)) >= 0; start = end + 1) {
      const line = bytes.subarray(start, end);
      const from = line.indexOf(UID) + UID.length;
      if (from < UID.length) continue;
      const uid = line.toString('utf8', from, line.indexOf('"', from));
      places.set(uid, [...(places.get(uid) ?? []), { path, start, length: line.length }]);
    }
  }
  return async (uid) => {
    const intents = await Promise.all(
      (places.get(uid) ?? []).map((place) => readIntent(place).catch(() => undefined)),
    );
    return intents.filter((intent) => intent !== undefined);
  };
}

async function readIntent({ path, start, length }: Place): Promise<Intent> {
  const file = await open(path);
  try {
    const { buffer } = await file.read(Buffer.alloc(length), 0, length, start);
    const { checkIntent } = await import('./read.js');
    return checkIntent(parseJson(buffer.toString()));
  } finally {
    await file.close();
  }
}
