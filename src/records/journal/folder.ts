import { randomBytes } from 'node:crypto';
import { mkdir, open, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import envPaths from 'env-paths';
import pMap from 'p-map';
import { tryParseJson } from '../../model/json/text.js';
import { getField, textAt } from '../../model/json/value.js';
import { isSameCluster, type ClusterStamp } from '../stored.js';
import { runIdOf, type Header } from './format.js';

// The data folder holds the journals of runs that named no file. A run that named one leaves a note there instead.
// Without the note, `undo` after a run with `--journal` would reverse an older run.

/** A run that was made on this machine. */
export interface LocalRun {
  /** Absent if the journal is too damaged to tell. */
  id?: string;
  command: Header['command'];
  /** When it began, or when the latest run that continued its journal did. */
  started: string;
  path: string;
}

/** What a note and a journal's header have in common. Only a note has `journal`. */
interface FirstLine {
  cluster?: ClusterStamp;
  id?: string;
  journal?: string;
}

const NOTES = { migrate: '.run.json', undo: '.undo.json' };
const NAME =
  /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)(\d*)Z-\w+(?:\.(run|undo)\.json|-(migrate|undo)-.*\.jsonl)$/;
const HEADER_BYTES = 8192;
const PARALLEL_READS = 16;

export function journalFolder(): string {
  return join(envPaths('fieldmend', { suffix: '' }).data, 'journals');
}

export function newJournalPath({ command, created, cluster }: Header): string {
  return join(journalFolder(), `${runName(created)}-${command}-${fileSafe(cluster.context)}.jsonl`);
}

export function fileSafe(name: string): string {
  return name.replace(/[^\w.-]+/g, '_').slice(-80);
}

export async function noteJournal(header: Header, journal: string): Promise<void> {
  await mkdir(journalFolder(), { recursive: true, mode: 0o700 });
  const note: FirstLine = { cluster: header.cluster, id: runIdOf(header), journal };
  const name = runName(new Date().toISOString()) + NOTES[header.command];
  await writeFile(join(journalFolder(), name), JSON.stringify(note), { mode: 0o600 });
}

/** This machine's runs on a cluster, latest first. The cluster is asked for only if there are any at all. */
export async function localRuns(cluster: () => Promise<ClusterStamp>): Promise<LocalRun[]> {
  const names = (await readdir(journalFolder()).catch(() => [])).filter((name) => NAME.test(name));
  if (names.length === 0) return [];
  const stamp = await cluster();
  const runs = await pMap(names.sort().reverse(), (name) => runIn(name, stamp), {
    concurrency: PARALLEL_READS,
  });
  const byPath = new Map<string, LocalRun>();
  for (const run of runs) if (run && !byPath.has(run.path)) byPath.set(run.path, run);
  return [...byPath.values()];
}

async function runIn(name: string, cluster: ClusterStamp): Promise<LocalRun | undefined> {
  const file = join(journalFolder(), name);
  const first = await readFirstLine(file);
  // The first line is whole before a run's first write, so with none the run wrote nothing.
  if (first === 'empty') return undefined;
  // A damaged file may be this cluster's. Opening it will say so; passing it over would reverse an older run.
  if (first.cluster && !isSameCluster(first.cluster, cluster)) return undefined;

  const noted = first.journal === undefined ? 'empty' : await readFirstLine(first.journal);
  return {
    id: (noted === 'empty' ? undefined : noted.id) ?? first.id,
    command: name.replace(NAME, '$8$9') === 'undo' ? 'undo' : 'migrate',
    started: name.replace(NAME, '$1-$2-$3T$4:$5:$6.$7Z'),
    path: first.journal ?? file,
  };
}

/** A file that is missing or damaged gives none of the keys. */
async function readFirstLine(path: string): Promise<FirstLine | 'empty'> {
  const text = await readStart(path).catch(() => 'unreadable');
  if (text === '') return 'empty';
  const line = tryParseJson(text.split('\n', 1).join(''));
  const cluster = getField(line, 'cluster') as ClusterStamp | undefined;
  if (!cluster) return {};
  const [id, created] = [textAt(line, 'id'), textAt(line, 'created')];
  return {
    cluster,
    id: created === undefined ? id : runIdOf({ id, created, cluster }),
    journal: textAt(line, 'journal'),
  };
}

async function readStart(path: string): Promise<string> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(HEADER_BYTES), 0, HEADER_BYTES, 0);
    return new TextDecoder().decode(buffer.subarray(0, bytesRead));
  } finally {
    await file.close();
  }
}

function runName(created: string): string {
  return `${created.replace(/[-:.]/g, '')}-${randomBytes(2).toString('hex')}`;
}
