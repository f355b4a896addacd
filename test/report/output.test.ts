import { Writable } from 'node:stream';
import { expect, test } from 'vitest';
import { terminalOf, writeChunks } from '../../src/cli/output.js';

const tty = { isTTY: true, columns: 80 };

test.each([
  [tty, {}, { color: true, columns: 80 }],
  [tty, { NO_COLOR: '1' }, { color: false, columns: 80 }],
  [tty, { NO_COLOR: '' }, { color: true, columns: 80 }],
  [tty, { TERM: 'dumb' }, { color: false, columns: 80 }],
  [tty, { FORCE_COLOR: '0' }, { color: false, columns: 80 }],
  [{ isTTY: true, columns: 0 }, {}, { color: true }],
  [{}, { COLUMNS: '40' }, { color: false }],
  [{}, { FORCE_COLOR: '1' }, { color: true }],
])('%o with %o is %o', (stream, env, terminal) => {
  expect(terminalOf(stream, env)).toStrictEqual(terminal);
});

function source(length) {
  const state = { made: 0, chunks: chunks() };
  function* chunks() {
    while (state.made < length) yield `${state.made++}`.padEnd(1024);
  }
  return state;
}

const failing = (code) =>
  new Writable({ write: (_, __, done) => done(Object.assign(new Error(code), { code })) });

test('writes everything in batches, and makes no more than the reader takes', async () => {
  const text = source(1000);
  const batches = [];
  const slow = new Writable({
    write(batch, _, done) {
      batches.push(batch.toString());
      setImmediate(() =>
        done(text.made * 1024 > batches.join('').length ? new Error('ran ahead') : undefined),
      );
    },
  });
  await writeChunks(slow, text.chunks);
  expect(batches.join('')).toBe([...source(1000).chunks].join(''));
  expect(batches).toHaveLength(16);
});

test('a closed pipe ends this output and the next, quietly', async () => {
  const [stream, text] = [failing('EPIPE'), source(1000)];
  await writeChunks(stream, text.chunks);
  await writeChunks(stream, ['more']);
  expect(text.made).toBe(64);
});

test('a full disk is an error', async () => {
  await expect(writeChunks(failing('ENOSPC'), ['text'])).rejects.toThrow('ENOSPC');
});
