import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ValueTable } from '../../../src/model/json/value-table.js';
import { SEEDED } from '../fieldset/notation.js';

test('data share a slot exactly if they are written the same', () => {
  const { data } = fc.letrec((tie) => ({
    data: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('a', '1', 1, null),
      fc.array(tie('data'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom('a', '0'), tie('data'), { maxKeys: 2 }),
    ),
  }));
  const table = new ValueTable(Infinity);
  const property = fc.property(data, (key) => {
    const text = JSON.stringify(key);
    expect((table.slotFor(key).value ??= text)).toBe(text);
    expect(table.slotFor(JSON.parse(text)).value).toBe(text);
  });
  fc.assert(property, SEEDED);
});

test('shared data equal what was given, and have their equal parts in common', () => {
  const table = new ValueTable(Infinity);
  const given = [
    { a: { list: [1, {}] }, b: [] },
    { a: { list: [1, {}] }, b: {} },
    JSON.parse('{"__proto__":{"x":1}}'),
  ];
  const shared = given.map((data) => table.share(data));
  expect(JSON.stringify(shared)).toBe(JSON.stringify(given));
  expect(shared[0].a).toBe(shared[1].a);
});

test('a full table forgets', () => {
  const table = new ValueTable(3);
  table.slotFor(['a', 'b', 'c']).value = 1;
  expect(table.slotFor(['a', 'b', 'c']).value).toBeUndefined();
});
