import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { readJournal as readLines } from '../../src/records/journal/read.js';
import { writesIn } from '../../src/records/journal/writes.js';
import { tempDir } from '../support/processes.js';

// Written by a real run. Every later release must read it, so it is never made again.
const FIXTURE = fileURLToPath(new URL('fixtures/journal-v1.jsonl', import.meta.url));
const text = readFileSync(FIXTURE, 'utf8');
const [header, ...records] = text
  .trimEnd()
  .split('\n')
  .map((line) => JSON.parse(line));
const web = records.find(({ name }) => name === 'web');
const path = join(tempDir(), 'run.jsonl');

const linesOf = (...lines) =>
  lines.map((line) => `${typeof line === 'string' ? line : JSON.stringify(line)}\n`).join('');
const outcome = (id, result, after?) => ({ type: 'outcome', id, outcome: result, after });

async function readJournal(file) {
  const { records, ...rest } = await readLines(file);
  return { ...rest, ...writesIn(records) };
}

function read(content) {
  writeFileSync(path, content);
  return readJournal(path);
}

it('reads a version 1 journal whole, less a refused write and one that was rolled back', async () => {
  const login = records.find(({ name }) => name === 'login');
  expect(await readJournal(FIXTURE)).toEqual({
    header,
    writes: [web, login].map((intent) => ({ ...intent, outcome: 'written' })),
    rolledBack: [expect.objectContaining({ id: records.find(({ reverts }) => reverts).reverts })],
    torn: false,
  });
});

it.each(['migrate', 'undo'])("reads the whole journal of release 0.1.0's %s", async (command) => {
  const sample = fileURLToPath(new URL(`fixtures/run-v1/${command}.jsonl`, import.meta.url));
  const lines = readFileSync(sample, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  const intents = lines.filter(({ type }) => type === 'intent');
  expect(intents).toHaveLength(4);
  expect(await readJournal(sample)).toMatchObject({
    header: { version: 1, command },
    writes: intents.map((intent) => ({ ...intent, outcome: 'written' })),
  });
});

it('keeps every whole line, wherever the file is cut', async () => {
  const announced = text.indexOf('\n', text.indexOf('"id":4'));
  for (let length = text.indexOf('\n'); length < text.length; length += 97) {
    const { writes } = await read(text.slice(0, length));
    expect(
      writes.some(({ name }) => name === 'web'),
      `cut at ${length}`,
    ).toBe(length >= announced);
  }
});

it('reads a copy that gained a byte order mark and Windows line ends', async () => {
  const { writes } = await read(`\uFEFF${text.replaceAll('\n', '\r\n')}`);
  expect(writes).toEqual((await readJournal(FIXTURE)).writes);
});

it('keeps a deleted integer that a double cannot hold', async () => {
  const { writes } = await read(text.replace('"value":"1"}', '"value":9007199254740993}'));
  expect(writes[0].forecast.changes.at(-1).from.value).toBe(9007199254740993n);
});

describe('the writes that stand', () => {
  const again = { ...web, id: 5 };
  const rollback = { ...web, id: 5, reverts: 4, before: web.after, after: web.before };

  it.each([
    ['include one with no outcome', [web], [4]],
    ['leave out one that a later write did not find', [web, again, outcome(5, 'written')], [5]],
    ['include one that a later write found', [web, { ...again, before: web.after }], [4, 5]],
    ['include one whose rollback has no outcome', [web, outcome(4, 'written'), rollback], [4]],
    ['include one whose rollback wiped the entries', [web, rollback, outcome(5, 'diverged', [])], [4]],
    [
      'leave out one whose rollback diverged only in content',
      [web, rollback, outcome(5, 'diverged', web.before)],
      [],
    ],
  ])('%s', async (_, lines, ids) => {
    expect((await read(linesOf(header, ...lines))).writes.map(({ id }) => id)).toEqual(ids);
  });
});

it.each([
  ['no content', '', 'is empty'],
  ['half a header', text.slice(0, 60), 'line 1 is not complete JSON'],
  ['another format', linesOf({ kind: 'List' }), 'is not a fieldmend journal'],
  [
    'a newer format',
    linesOf({ format: header.format, version: 3 }),
    'has format version 3, and this release reads up to 2',
  ],
  ['no cluster', linesOf({ ...header, cluster: undefined }), 'line 1: cluster'],
  ['a torn line in the middle', linesOf(header, '{"type":"inte', web), 'line 2 is not JSON'],
  ['a damaged last line that has its end', linesOf(header, web, '{"type":"outc'), 'line 3 is not JSON'],
  ['a missing line', linesOf(header, outcome(4, 'written')), 'line 2 settles write 4'],
  ['a repeated line', linesOf(header, web, web), 'line 3 repeats write 4'],
  ['no earlier entries', linesOf(header, { ...web, before: undefined }), 'line 2: before'],
  ['a broken field set', text.replace('"f:data"', '"data"'), 'not a field set'],
])('refuses a journal with %s, by name and cause', async (_, content, cause) => {
  const error = await read(content).catch((thrown) => thrown);
  expect(error.name).toBe('UsageError');
  expect(error.message).toContain(path);
  expect(error.message).toContain(cause);
});
