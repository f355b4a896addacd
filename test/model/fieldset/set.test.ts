import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseFieldsV1, printFieldsV1 } from '../../../src/model/fieldset/fields-v1.js';
import { FieldSetError, startsWith } from '../../../src/model/fieldset/path.js';
import * as sets from '../../../src/model/fieldset/set.js';
import { anyPath, anySet, SEEDED } from './notation.js';

const { difference, EMPTY, equal, intersection, leavesOf, pathsOf, setOf, union } = sets;
const members = (set) =>
  pathsOf(set)
    .map((path) => JSON.stringify(path))
    .sort();

test.each([
  ['union', union, (inA, inB) => inA || inB],
  ['intersection', intersection, (inA, inB) => inA && inB],
  ['difference', difference, (inA, inB) => inA && !inB],
])('%s agrees with plain lists of paths', (_, operation, keeps) => {
  const property = fc.property(anySet, anySet, (a, b) => {
    const [inA, inB] = [members(a), members(b)];
    const expected = [...new Set([...inA, ...inB])].filter((path) =>
      keeps(inA.includes(path), inB.includes(path)),
    );
    expect(members(operation(a, b))).toEqual(expected.sort());
    expect(equal(a, b)).toBe(String(inA) === String(inB));
  });
  fc.assert(property, SEEDED);
});

test.each([
  ['union commutes', (a, b) => [union(a, b), union(b, a)]],
  ['union associates', (a, b, c) => [union(union(a, b), c), union(a, union(b, c))]],
  ['intersection commutes', (a, b) => [intersection(a, b), intersection(b, a)]],
  ['union absorbs', (a, b) => [union(a, intersection(a, b)), a]],
  [
    'intersection distributes',
    (a, b, c) => [intersection(a, union(b, c)), union(intersection(a, b), intersection(a, c))],
  ],
  ['De Morgan', (a, b, c) => [difference(a, union(b, c)), intersection(difference(a, b), difference(a, c))]],
  ['a set splits along another', (a, b) => [union(difference(a, b), intersection(a, b)), a]],
  ['a difference leaves no empty branch', (a) => [difference(a, a), EMPTY]],
  ['a set is its paths', (a) => [setOf(pathsOf(a)), a]],
  [
    'printing and parsing round-trip',
    (a) => [parseFieldsV1(JSON.parse(JSON.stringify(printFieldsV1(a)))), a],
  ],
])('%s', (_, sides) => {
  fc.assert(
    fc.property(anySet, anySet, anySet, (a, b, c) => equal(...sides(a, b, c))),
    SEEDED,
  );
});

test('questions about a path agree with the members', () => {
  const property = fc.property(anySet, anyPath, (set, path) => {
    const all = pathsOf(set);
    const above = all.filter((member) => startsWith(path, member));
    const beneath = all.filter((member) => startsWith(member, path));
    expect(sets.has(set, path)).toBe(above.some((member) => member.length === path.length));
    expect(sets.covers(set, path)).toBe(above.length > 0);
    expect(sets.overlaps(set, path)).toBe(above.length + beneath.length > 0);
    expect(leavesOf(set)).toEqual(all.filter((a) => !all.some((b) => b !== a && startsWith(b, a))));
  });
  fc.assert(property, SEEDED);
});

test('a member that gains children keeps its dot', () => {
  const joined = union(parseFieldsV1({ 'f:a': {} }), parseFieldsV1({ 'f:a': { 'f:x': {} } }));
  expect(printFieldsV1(joined)).toEqual({ 'f:a': { '.': {}, 'f:x': {} } });
});

test('two spellings of an item are one item', () => {
  const parsed = parseFieldsV1({ 'k:{"b":1,"a":"\\u003c"}': { 'f:x': {} }, 'k:{"a": "<", "b": 1}': {} });
  expect(printFieldsV1(parsed)).toEqual({ 'k:{"a":"<","b":1}': { '.': {}, 'f:x': {} } });
});

test.each([{ x: {} }, { 'k:[]': {} }, { 'v:{': {} }, { 'i:-1': {} }, { 'f:a': 1 }])(
  '%j is no fieldsV1',
  (bad) => {
    expect(() => parseFieldsV1(bad)).toThrow(FieldSetError);
  },
);
