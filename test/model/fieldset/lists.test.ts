import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withPlacements } from '../../../src/model/fieldset/edit.js';
import { keyedItem, valueItem } from '../../../src/model/fieldset/path.js';
import { itemMatcher, positionsOf } from '../../../src/model/fieldset/resolve.js';
import { path, SEEDED } from './notation.js';

test('a list of any length gives the positions that a search of it would', () => {
  const keys = fc.record(
    { port: fc.constantFrom(53, '53', 80), protocol: fc.constantFrom('TCP', 'UDP') },
    { requiredKeys: [] },
  );
  const item = fc.oneof(keys, fc.constantFrom('a', 53, null, { port: null }));
  const element = fc.oneof(
    keys.map(keyedItem),
    item.map(valueItem),
    fc.nat(60).map((at) => `i:${at}`),
  );
  const property = fc.property(fc.array(item, { maxLength: 50, size: 'max' }), element, (list, named) => {
    const searched = [...list.keys()].filter((at) => itemMatcher(named)(list[at], at));
    expect(positionsOf(list, named)).toEqual(searched);
  });
  fc.assert(property, SEEDED);
});

test('many values go in at once, and one without its item leaves no trace', () => {
  const root = { env: [{ name: 'B' }] };
  const homeless = { path: path('spec ports', { port: 53 }, 'name'), value: 'dns' };
  const { result, unplaced } = withPlacements(root, [
    { path: path('env', { name: 'A' }), value: { name: 'A' }, index: 0 },
    { path: path('env', { name: 'B' }, 'value'), value: 'b' },
    homeless,
    { path: path('env', { name: 'C' }), value: { name: 'C' }, index: 2 },
    { path: path('data key'), value: 'v' },
  ]);
  expect(result).toEqual({
    env: [{ name: 'A' }, { name: 'B', value: 'b' }, { name: 'C' }],
    data: { key: 'v' },
  });
  expect([...unplaced]).toEqual([homeless]);
  expect(root).toEqual({ env: [{ name: 'B' }] });
});
