import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { UsageError } from '../errors.js';
import type { KubeObject } from '../model/object/object.js';
import { objectsIn, type Listeners } from './objects.js';
import { decodeStream } from './parse/decode.js';
import { LIMITS, Malformed } from './parse/malformed.js';
import { readPieces } from './parse/pieces.js';
import { listFiles, STDIN, unreadable, type FolderCheck } from './walk.js';

export interface FileObject {
  object: KubeObject;
  /** As the user would name it; `stdin` for `-`. */
  file: string;
  /** Where the object starts, or else the list that holds it. */
  line?: number;
  /** The chart's file that Helm has rendered it from, such as `web/templates/service.yaml`. */
  template?: string;
}

export const isInCrdsFolder = (template = ''): boolean => /^[^/]+(\/charts\/[^/]+)*\/crds\//.test(template);

export interface ReadOptions extends Listeners {
  checkFolder?: FolderCheck;
}

/** Streams the objects in files, folders and `-`. Whatever cannot be read is a UsageError. */
export async function* readObjects(paths: string[], options: ReadOptions = {}): AsyncIterable<FileObject> {
  for (const path of await listFiles(paths, options.checkFolder)) {
    const [bytes, file] = path === STDIN ? [standardInput(), 'stdin'] : [fileBytes(path), path];
    yield* readStream(bytes, file, options);
  }
}

export async function* readStream(
  bytes: AsyncIterable<Uint8Array>,
  file: string,
  listeners: Listeners = {},
): AsyncIterable<FileObject> {
  try {
    for await (const found of objectsIn(readPieces(decodeStream(limited(bytes))), listeners))
      yield { ...found, file };
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    throw new UsageError(`${placeOf({ file, line: error.line })}: ${error.message}`, error.suggestion);
  }
}

export function placeOf({ file, line }: Omit<FileObject, 'object'>): string {
  return line === undefined ? file : `${file}:${line}`;
}

async function* fileBytes(path: string): AsyncIterable<Uint8Array> {
  try {
    checkSize((await stat(path)).size);
    yield* createReadStream(path);
  } catch (error) {
    throw error instanceof Malformed ? error : unreadable(path, error);
  }
}

async function* limited(bytes: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  let size = 0;
  for await (const chunk of bytes) {
    checkSize((size += chunk.length));
    yield chunk;
  }
}

function checkSize(bytes: number): void {
  if (bytes <= LIMITS.inputBytes) return;
  const problem = `the input is over ${LIMITS.inputBytes / 2 ** 30} GiB`;
  throw new Malformed(1, problem, 'Save the dump in several files, such as one for each namespace.');
}

function standardInput(): AsyncIterable<Uint8Array> {
  if (!process.stdin.isTTY) return process.stdin;
  throw new UsageError('- reads standard input, which is a terminal', 'Pipe the objects in, or name a file.');
}

/** `name` is what messages call the text. */
export async function objectsInText(
  text: Buffer | string,
  name: string,
  listeners?: Listeners,
): Promise<FileObject[]> {
  const objects: FileObject[] = [];
  for await (const object of readStream(Readable.from([Buffer.from(text)]), name, listeners))
    objects.push(object);
  return objects;
}
