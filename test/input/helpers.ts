import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { UsageError } from '../../src/errors.js';
import { readStream } from '../../src/input/read.js';

export const configMap = (name, rest = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name },
  ...rest,
});

export async function collect(iterable) {
  const all = [];
  for await (const item of iterable) all.push(item);
  return all;
}

/** Reads text or bytes as a file called `dump`, arriving `size` bytes at a time. */
export function readLocated(input, size = 65536) {
  const bytes = Buffer.from(input);
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
  }
  return collect(readStream(chunks(), 'dump'));
}

export async function read(input, size?) {
  return (await readLocated(input, size)).map(({ object }) => object);
}

/** The message and suggestion of the UsageError that a promise must reject with. */
export async function refusal(promise) {
  const error = await promise.then(
    () => undefined,
    (error) => error,
  );
  expect(error).toBeInstanceOf(UsageError);
  return `${error.message}\n${error.suggestion}`;
}

export function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), 'fieldmend-files-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
  return folder;
}
