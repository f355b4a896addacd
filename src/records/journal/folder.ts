import { randomBytes } from 'node:crypto';
import { mkdir, open, readdir, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { UsageError } from '../../errors.js';
import { getField, type Json } from '../../model/json/value.js';
import { describeCluster, isSameCluster, type ClusterStamp } from '../stored.js';
import type { Header } from './format.js';

/**
 * A run whose journal is elsewhere leaves a note among the default journals.
 * Otherwise `undo`, after a run with `--journal`, would reverse an older run.
 */
interface Note {
  cluster: ClusterStamp;
  journal: string;
}

const NOTES = { migrate: '.run.json', undo: '.undo.json' };
const NAMES = {
  migrate: /^\d{8}T\d+Z-\w+(\.run\.json|-migrate-.*\.jsonl)$/,
  undo: /^\d{8}T\d+Z-\w+(\.undo\.json|-undo-.*\.jsonl)$/,
};
const HEADER_BYTES = 8192;

export function journalFolder(): string {
  return join(envPaths('fieldmend', { suffix: '' }).data, 'journals');
}

export function newJournalPath({ command, created, cluster }: Header): string {
  return join(journalFolder(), `${runName(created)}-${command}-${fileSafe(cluster.context)}.jsonl`);
}

export function fileSafe(name: string): string {
  return name.replace(/[^\w.-]+/g, '_').slice(-80);
}

export async function noteJournal({ command, created, cluster }: Header, journal: string): Promise<void> {
  await mkdir(journalFolder(), { recursive: true, mode: 0o700 });
  const note: Note = { cluster, journal };
  await writeFile(join(journalFolder(), runName(created) + NOTES[command]), JSON.stringify(note), {
    mode: 0o600,
  });
}

/** The journals of this cluster's migrations or undos, latest first. The cluster is asked for only if there are any at all. */
export async function journalsOf(
  cluster: () => Promise<ClusterStamp>,
  limit: number,
  command: Header['command'] = 'migrate',
): Promise<string[]> {
  const names = (await readdir(journalFolder()).catch(() => [])).filter((name) => NAMES[command].test(name));
  const journals = new Set<string>();
  let stamp: ClusterStamp | undefined;
  for (const name of names.sort().reverse()) {
    const path = join(journalFolder(), name);
    const head = await readFirstLine(path).catch(() => 'unreadable');
    // The first line is whole before a run's first write, so with none the run wrote nothing.
    if (head === '') continue;
    const { cluster: its, journal = path } = parseHead(head);
    // A damaged file may be this cluster's. Opening it will say so; passing it over would reverse an older run.
    if (!its || isSameCluster(its, (stamp ??= await cluster()))) journals.add(journal);
    if (journals.size === limit) break;
  }
  return [...journals];
}

export async function latestJournal(cluster: ClusterStamp): Promise<string> {
  const [latest] = await journalsOf(() => Promise.resolve(cluster), 1);
  if (latest === undefined) {
    throw new UsageError(
      `${journalFolder()} has no journal for ${describeCluster(cluster)}.`,
      'Name the journal that the migration printed, or choose its cluster with --context.',
    );
  }
  if (await stat(latest).catch(() => undefined)) return latest;
  throw new UsageError(
    `The latest journal for ${describeCluster(cluster)} was ${latest}, which is gone.`,
    'Name the journal to use.',
  );
}

async function readFirstLine(path: string): Promise<string> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(HEADER_BYTES), 0, HEADER_BYTES, 0);
    return buffer.toString('utf8', 0, bytesRead).split('\n', 1).join('');
  } finally {
    await file.close();
  }
}

/** A note, or a journal's header, which has the same `cluster`. */
function parseHead(line: string): Partial<Note> {
  try {
    const head = JSON.parse(line) as Json;
    return getField(head, 'cluster') ? (head as Partial<Note>) : {};
  } catch {
    return {};
  }
}

function runName(created: string): string {
  return `${created.replace(/[-:.]/g, '')}-${randomBytes(2).toString('hex')}`;
}
