import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withoutPaths, withValue } from '../../../src/model/fieldset/edit.js';
import { formatPath } from '../../../src/model/fieldset/path.js';
import { matchPattern } from '../../../src/model/fieldset/pattern.js';
import { resolve, unresolved } from '../../../src/model/fieldset/resolve.js';
import { anyPath, path, SEEDED, set } from './notation.js';

const PORT = path('spec ports', { port: 53, protocol: 'UDP' }, 'name');

describe('patterns', () => {
  test('paths print as in a conflict message', () => {
    expect(formatPath(PORT)).toBe('.spec.ports[port=53,protocol="UDP"].name');
    expect(formatPath(path('finalizers', ['a/b']))).toBe('.finalizers[="a/b"]');
  });

  test('a printed path names itself', () => {
    const property = fc.property(anyPath, (any) => {
      expect(matchPattern(formatPath(any), any)).toEqual({ depth: any.length, rest: '' });
    });
    fc.assert(property, SEEDED);
  });

  test.each([
    ['spec.ports', PORT, { depth: 2, rest: '' }],
    ['spec.ports[53].name', PORT, { depth: 4, rest: '' }],
    ['.spec.ports[protocol=UDP, port=53]', PORT, { depth: 3, rest: '' }],
    ['spec.ports[*].name.more', PORT, { depth: 4, rest: '.more' }],
    ['spec.ports[53,TCP]', PORT, undefined],
    ['spec.port', PORT, undefined],
    ['spec.portsx', PORT, undefined],
    ['data.a.b', path('data a.b'), { depth: 2, rest: '' }],
    ['data["a.b"]', path('data a.b'), { depth: 2, rest: '' }],
    ['tags[x]', path('tags', ['x']), { depth: 2, rest: '' }],
  ])('%s', (pattern, against, match) => expect(matchPattern(pattern, against)).toEqual(match));
});

describe('resolve', () => {
  const object = {
    ports: [
      { port: 53, n: 1 },
      { port: 53, protocol: 'UDP', n: 2 },
    ],
    tags: ['a'],
    off: false,
    none: null,
  };
  test.each([
    ['an omitted protocol is TCP', path('ports', { port: 53, protocol: 'TCP' }, 'n'), 1],
    ['every key counts', path('ports', { port: 53, protocol: 'UDP' }, 'n'), 2],
    ['a missing item', path('ports', { port: 80, protocol: 'TCP' }), undefined],
    ["a set's item", path('tags', ['a']), 'a'],
    ['a position', [...path('tags'), 'i:0'], 'a'],
    ['false is a value', path('off'), false],
    ['null is none', path('none'), undefined],
    ['the prototype is not content', path('constructor'), undefined],
    ['a list has no fields', path('tags length'), undefined],
  ])('%s', (_, at, value) => expect(resolve(object, at)).toBe(value));

  test("a set's members without a value are found, beneath a missing one too", () => {
    const gone = path('ports', { port: 80, protocol: 'TCP' });
    const absent = [gone, [...gone, ...path('n')], path('none'), path('constructor name')];
    const present = [path('ports', { port: 53, protocol: 'UDP' }, 'n'), path('off'), path('tags', ['a'])];
    expect(unresolved(object, set(...absent, ...present))).toEqual(absent);
  });
});

describe('edits', () => {
  const [a, b] = [{ name: 'a', v: 1 }, { name: 'b' }];
  test.each([
    ['a field', { m: { x: 1, y: 2 } }, set('m x'), { m: { y: 2 } }],
    ['an emptied map goes', { m: { x: 1 }, n: 1 }, set('m x'), { n: 1 }],
    ["an emptied map's parent stays", { p: { m: { x: 1 } } }, set('p m x'), { p: {} }],
    ['a map that was empty stays', { m: {} }, set('m x'), { m: {} }],
    ['every duplicate of an item goes', { l: [a, b, a] }, set(path('l', { name: 'a' })), { l: [b] }],
    ['a part of an item', { l: [a, b] }, set(path('l', { name: 'a' }, 'v')), { l: [{ name: 'a' }, b] }],
  ])('without: %s', (_, object, paths, expected) => {
    const original = structuredClone(object);
    expect(withoutPaths(object, paths)).toEqual(expected);
    expect(object).toEqual(original);
  });

  test.each([
    ['maps are made on the way', {}, [path('m x'), 1], { m: { x: 1 } }],
    ['an item goes in at its index', { l: [b] }, [path('l', { name: 'a' }), a, 0], { l: [a, b] }],
    ['an item is not made on the way', { l: [b] }, [path('l', { name: 'a' }, 'v'), 1], undefined],
    ['__proto__ is a field', {}, [path('__proto__ x'), 1], JSON.parse('{"__proto__":{"x":1}}')],
  ])('with: %s', (_, object, args, expected) => {
    expect(JSON.stringify(withValue(object, ...args))).toBe(JSON.stringify(expected));
  });
});
