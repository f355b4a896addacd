import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonEqual } from '../../src/model/json/value.js';
import { diffLines } from '../../src/report/formats/diff.js';
import { change } from './reports.js';

const diff = (values) => diffLines(change(['f:x'], values)).map(({ sign, text }) => sign + text);

test.each([
  [{ from: 1 }, ['-.x: 1']],
  [{ to: null }, ['+.x: null']],
  [{ from: '', to: false }, ['-.x: ""', '+.x: false']],
  [{ from: {}, to: [] }, ['-.x: {}', '+.x: []']],
  [{ from: 9007199254740993n }, ['-.x: 9007199254740993']],
  [{ from: '(redacted)', to: '(redacted)' }, ['-.x: "(redacted)"', '+.x: "(redacted)"']],
  [{ from: ['a', 'b', 'c', 'd'], to: ['a', 'b', 'c'] }, [' .x: [', '   ... (3 entries)', '-  "d"', ' ]']],
])('%o', (values, lines) => {
  expect(diff(values)).toEqual(lines);
});

test.each(['__proto__', 'constructor', 'a__added', 'a__deleted', '__old', '#0', '$&'])(
  'shows the deletion of a key or item %s',
  (name) => {
    expect(diff({ from: { [name]: 'gone', b: 1 }, to: { b: 1 } })).toEqual([
      ' .x: {',
      `-  ${name}: "gone"`,
      ' }',
    ]);
    expect(diff({ from: [name, 'b'], to: ['b'] })).toContain(`-  "${name}"`);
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

test('long and deep lists are shown whole rather than compared', () => {
  const long = Array.from({ length: 2000 }, (_, id) => ({ id }));
  expect(diff({ from: long, to: long.slice(1) })).toEqual([
    ...diff({ from: long }),
    ...diff({ to: long.slice(1) }),
  ]);
  const deep = (leaf) => Array.from({ length: 60 }).reduce((inner) => [inner], leaf);
  expect(diff({ from: deep(1), to: deep(2) })).toEqual([
    ...diff({ from: deep(1) }),
    ...diff({ to: deep(2) }),
  ]);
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
