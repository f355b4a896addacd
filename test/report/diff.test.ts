import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { jsonEqual } from '../../src/model/json/value.js';
import { diffLines } from '../../src/report/formats/diff.js';
import { describeBlocker } from '../../src/report/formats/topics/failures.js';
import { change } from './reports.js';

const diff = (values) => diffLines(change(['f:x'], values)).map(({ sign, text }) => sign + text);

test.each([
  [{ from: 1 }, ['-.x: 1']],
  [{ to: null }, ['+.x: null']],
  [{ from: '', to: false }, ['-.x: ""', '+.x: false']],
  [{ from: {}, to: [] }, ['-.x: {}', '+.x: []']],
  [{ from: 9007199254740993n }, ['-.x: 9007199254740993']],
  [{ from: '(redacted)', to: '(redacted)' }, ['-.x: "(redacted)"', '+.x: "(redacted)"']],
  [{ from: ['a', 'b'], to: ['a'] }, ['-.x: ["a", "b"]', '+.x: ["a"]']],
])('%o', (values, lines) => {
  expect(diff(values)).toEqual(lines);
});

test.each(['__proto__', 'constructor', 'a__added', 'a__deleted', '__old', '#0', '$&'])(
  'shows the deletion of a key or item %s',
  (name) => {
    const long = 'a'.repeat(100);
    expect(diff({ from: { [name]: 'gone', b: long }, to: { b: long } })).toEqual([
      ` .x.${name}:`,
      '-  "gone"',
    ]);
    expect(diff({ from: [name, long], to: [long] })).toContain(`-  "${name}"`);
  },
);

test('data that looks like a diff is still data', () => {
  const long = 'a'.repeat(100);
  expect(diff({ from: [['+', long]] })).toEqual([
    '-.x: [',
    '-  [',
    '-    "+"',
    `-    "${long}"`,
    '-  ]',
    '-]',
  ]);
  expect(diff({ from: { __old: 1, __new: long } })).toEqual([
    '-.x: {',
    '-  __old: 1',
    `-  __new: "${long}"`,
    '-}',
  ]);
});

test('a short value that goes whole takes one line', () => {
  expect(diff({ from: { name: 'A', list: [1, 'b'] } })).toEqual(['-.x: {name: "A", list: [1, "b"]}']);
});

describe('a long value is shown by what differs in it', () => {
  const corefile = (upstream) =>
    `.:53 {\n  errors\n  health\n  ready\n  forward . ${upstream}\n  cache 30\n  loop\n}\n`;
  const args = Array.from({ length: 12 }, (_, index) => `--option-${index}=on`);

  test('the changed lines of a file, after the line before them', () => {
    expect(diff({ from: corefile('10.0.0.2'), to: corefile('/etc/resolv.conf') })).toEqual([
      ' .x:',
      '   |   ready',
      '-  |   forward . 10.0.0.2',
      '+  |   forward . /etc/resolv.conf',
    ]);
  });

  test('the added and removed items of a list, however long', () => {
    expect(diff({ from: args.toSpliced(3, 0, '--debug'), to: [...args, '--new'] })).toEqual([
      ' .x:',
      '-  "--debug"',
      '+  "--new"',
    ]);
    const long = Array.from({ length: 20_000 }, (_, id) => ({ id }));
    expect(diff({ from: long, to: long.toSpliced(9000, 1) })).toEqual([' .x:', '-  {id: 9000}']);
  });

  test('a script inside a list', () => {
    expect(diff({ from: ['-c', corefile('a')], to: ['-c', corefile('b')] })).toEqual([
      ' .x[1]:',
      '   |   ready',
      '-  |   forward . a',
      '+  |   forward . b',
    ]);
  });

  test('the middle of one very long line', () => {
    const blob = (word) => `${'a'.repeat(5000)}${word}${'z'.repeat(5000)}`;
    const [, removed, added] = diff({ from: blob('OLD'), to: blob('NEW') });
    expect([removed, added]).toEqual([
      expect.stringMatching(/^- {2}\.{3}a{30}OLDz{30}\.{3}$/),
      expect.stringMatching(/^\+ {2}\.{3}a{30}NEWz{30}\.{3}$/),
    ]);
  });

  test('a line break at the end of a file', () => {
    expect(diff({ from: 'a\nb\n', to: 'a\nb' })).toEqual([' .x:', '-  "a\\nb\\n"', '+  "a\\nb"']);
  });

  test('in the sentence about a blocker', () => {
    expect(describeBlocker({ path: '.args', manager: 'k9s', live: [...args, '--debug'], wanted: args })).toBe(
      'is a list with "--debug", owned by k9s; the manifest wants a list without "--debug"',
    );
  });
});

test('a scalar that is gone is always on a removed line', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.integer({ min: 100, max: 109 }),
      fc.array(tie('value'), { maxLength: 4 }),
      fc.dictionary(fc.constantFrom('a', '__proto__', 'toString', 'a__added'), tie('value')),
    ),
  }));
  const scalars = (json) => JSON.stringify(json).match(/\d+/g) ?? [];
  fc.assert(
    fc.property(value, value, (from, to) => {
      fc.pre(!jsonEqual(from, to));
      const removed = diff({ from, to })
        .filter((line) => line[0] === '-')
        .join();
      for (const scalar of scalars(from))
        if (!scalars(to).includes(scalar)) expect(removed).toContain(scalar);
    }),
    { seed: 3, numRuns: 1000 },
  );
});
