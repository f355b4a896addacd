import {
  appendFileSync,
  chmodSync,
  readFileSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { ApiError } from '../../src/kube/errors.js';
import { localRuns, openJournal, writesIn } from '../../src/records/index.js';
import { readJournal } from '../../src/records/journal/read.js';
import { tempDir } from '../support/processes.js';

const folders = vi.hoisted(() => ({ data: '' }));
vi.mock('env-paths', () => ({ default: () => folders }));

const EAST = { id: 'east-uid', server: 'https://east.example.com', context: 'east' };
const WEST = { id: 'west-uid', server: 'https://west.example.com', context: 'west' };
let path;

beforeEach(() => {
  folders.data = tempDir('data');
  path = join(tempDir(), 'run.jsonl');
  vi.useFakeTimers({ toFake: ['Date'] });
});

afterEach(() => vi.useRealTimers());

// These tests are about the file, so the user may not write the cluster's copy.
const forbid = () => Promise.reject(new ApiError({ code: 403, reason: 'Forbidden', message: 'forbidden' }));
const store = { cluster: { request: forbid }, namespace: 'kube-system' };
const prepare = (command, cluster, at?) => openJournal({ command, cluster }, at, store);

const latestJournal = async (cluster) =>
  (await localRuns(async () => cluster)).find(({ command }) => command === 'migrate')?.path;

const announce = (journal, name) =>
  journal
    .announce({ apiVersion: 'v1', kind: 'ConfigMap', name, uid: name, before: [], valueless: [] })
    .record([]);

async function runOf(cluster, name, at?, command = 'migrate') {
  vi.advanceTimersByTime(1);
  const journal = await prepare(command, cluster, at);
  (await announce(journal, name))('written');
  await journal.close();
  return journal.file;
}

const namesIn = async (file) => writesIn((await readJournal(file)).records).writes.map(({ name }) => name);

it('has each of many writes in the file by the time it may be sent', async () => {
  const journal = await prepare('migrate', EAST, path);
  const names = Array.from({ length: 50 }, (_, index) => `object-${index}`);
  await Promise.all(
    names.map(async (name) => {
      await announce(journal, name);
      expect(readFileSync(path, 'utf8')).toContain(`"name":"${name}"`);
    }),
  );
  await journal.close();
  expect(await namesIn(path)).toEqual(names);
});

it.each([
  ['is torn', () => appendFileSync(path, '{"type":"intent","name":"é')],
  ['lacks only its end', () => writeFileSync(path, readFileSync(path, 'utf8').trimEnd())],
])('continues a journal whose last line %s, and makes it private', async (_, damage) => {
  await runOf(EAST, 'première', path);
  damage();
  chmodSync(path, 0o644);
  await runOf(EAST, 'second', path);
  expect(await namesIn(path)).toEqual(['première', 'second']);
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

it("does not continue another cluster's journal, or another command's", async () => {
  await runOf(EAST, 'a', path);
  await expect(runOf(WEST, 'b', path)).rejects.toThrow('belongs to a run of migrate on context "east"');
  await expect(runOf(EAST, 'b', path, 'undo')).rejects.toThrow('belongs to a run of migrate');
  expect(await namesIn(path)).toEqual(['a']);
});

it('does not join a run that took the file while this one waited for a yes', async () => {
  const waiting = await prepare('migrate', EAST, path);
  await runOf(EAST, 'a', path);
  await expect(announce(waiting, 'b')).rejects.toThrow('something else has written to it');
  expect(await namesIn(path)).toEqual(['a']);
});

it('allows no more writes once its file has been deleted', async () => {
  const journal = await prepare('migrate', EAST, path);
  await announce(journal, 'a');
  rmSync(path);
  await expect(announce(journal, 'b')).rejects.toThrow(`Cannot write the journal ${path}`);
  await journal.close();
});

it("finds a cluster's latest migration, wherever its journal is and whatever the context is called", async () => {
  expect(await latestJournal(EAST)).toBeUndefined();
  await runOf(EAST, 'older');
  await runOf(EAST, 'latest', path);
  const west = await runOf(WEST, 'other');
  await runOf(EAST, 'undone', undefined, 'undo');
  expect(await latestJournal({ ...EAST, context: 'renamed', server: 'https://moved.example.com' })).toBe(
    path,
  );
  expect(await latestJournal(WEST)).toBe(west.path);

  rmSync(path);
  // A journal that is gone stays the latest, so that `undo` does not reverse an older run.
  expect(await latestJournal(EAST)).toBe(path);
});

it('keeps one file a run, and does not pass over a damaged one for an older run', async () => {
  await runOf(EAST, 'older');
  await sleep(2);
  const latest = await runOf(EAST, 'latest');
  expect(readdirSync(join(folders.data, 'journals'))).toHaveLength(2);
  writeFileSync(latest.path, 'damaged\n');
  expect(await latestJournal(EAST)).toBe(latest.path);
});

it('warns where the journal can be written and the data folder cannot', async () => {
  writeFileSync(join(folders.data, 'journals'), '');
  const { warnings } = await runOf(EAST, 'a', path);
  expect(warnings).toEqual([expect.stringContaining('must be given this journal by name')]);
  expect(await namesIn(path)).toEqual(['a']);
});

it.each([
  ['migrate', '--journal'],
  ['undo', '--record'],
])('advises the flag of %s, which is %s', async (command, flag) => {
  const cluster = { id: 'a', server: 'https://a', context: 'a' };
  await expect(prepare(command, cluster, tempDir('folder'))).rejects.toMatchObject({
    suggestion: expect.stringContaining(flag),
  });
});
