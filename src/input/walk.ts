import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, UsageError } from '../errors.js';

export const STDIN = '-';

const EXTENSION = /\.(?:ya?ml|json|jsonl|ndjson)$/i;

/** Called with each folder and the names in it, before any file is read. */
export type FolderCheck = (folder: string, names: string[]) => void;

/** The files that paths stand for, each once. One that is named outright is read whatever it is called. */
export async function listFiles(paths: string[], checkFolder?: FolderCheck): Promise<string[]> {
  const files = new Set<string>();
  for (const path of paths) {
    const isFolder = path !== STDIN && (await orUnreadable(path, stat(path))).isDirectory();
    const found = isFolder ? await filesUnder(path, new Set(), checkFolder) : [path];
    if (found.length === 0) {
      throw new UsageError(
        `${path} holds no .yaml, .yml, .json or .jsonl file`,
        'Name a file outright to read it whatever its extension.',
      );
    }
    for (const file of found) files.add(file);
  }
  return [...files];
}

async function filesUnder(folder: string, visited: Set<string>, check?: FolderCheck): Promise<string[]> {
  const real = await orUnreadable(folder, realpath(folder));
  if (visited.has(real)) return [];
  visited.add(real);

  // Hidden names are .git, .github and editors' and macOS's companions of real files.
  const entries = (await orUnreadable(folder, readdir(folder, { withFileTypes: true })))
    .filter(({ name }) => !name.startsWith('.'))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const names = entries.map(({ name }) => name);
  check?.(folder, names);

  const files: string[][] = [];
  for (const entry of entries) {
    const path = join(folder, entry.name);
    const target = entry.isSymbolicLink() ? await stat(path).catch(() => undefined) : entry;
    if (target?.isDirectory()) files.push(await filesUnder(path, visited, check));
    // A dangling link stays in, so that reading it fails rather than leaving a silent hole.
    else if (EXTENSION.test(entry.name) && (target?.isFile() ?? true)) files.push([path]);
  }
  return files.flat();
}

const orUnreadable = <T>(path: string, result: Promise<T>) =>
  result.catch((error: unknown) => Promise.reject(unreadable(path, error)));

export function unreadable(path: string, error: unknown): UsageError {
  // Node writes "ENOENT: no such file or directory, stat 'dump.yaml'".
  const cause = /^[A-Z]+: ([^,]+),/.exec(messageOf(error))?.[1] ?? messageOf(error);
  return new UsageError(`Cannot read ${path}: ${cause}`, 'Give a file, a folder, or - for standard input.');
}
