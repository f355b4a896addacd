import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonPatch } from '../../../src/model/json/patch.js';
import { parseJson, stringifyJson } from '../../../src/model/json/text.js';
import { jsonEqual } from '../../../src/model/json/value.js';
import { SEEDED } from '../fieldset/notation.js';

test.each([
  ['9007199254740991', 9007199254740991],
  ['9007199254740993', 9007199254740993n],
  ['[-9223372036854775808,0.1234567890123456]', [-9223372036854775808n, 0.1234567890123456]],
  ['{"a":"x\\":9007199254740993","b":9007199254740993}', { a: 'x":9007199254740993', b: 9007199254740993n }],
])('%s is read and written without loss', (text, value) => {
  expect(parseJson(text)).toEqual(value);
  expect(stringifyJson(value)).toBe(text);
});

test('any document round-trips beside a long integer', () => {
  const property = fc.property(fc.json(), fc.bigInt({ min: 2n ** 53n, max: 2n ** 64n }), (json, long) => {
    const text = `[${json},${long}]`;
    expect(stringifyJson(parseJson(text))).toBe(text);
  });
  fc.assert(property, SEEDED);
});

test.each([
  ['{"a":1,"b":2}', '{"b":2,"a":1}', true],
  ['[1,2]', '[2,1]', false],
  ['{}', '[]', false],
  ['{"a":null}', '{}', false],
  ['{"__proto__":{}}', '{"x":{}}', false],
  ['9007199254740993', '9007199254740992', false],
])('%s equals %s: %s', (a, b, same) => expect(jsonEqual(parseJson(a), parseJson(b))).toBe(same));

test.each([
  [{ a: [1] }, { a: [1] }, []],
  [{ m: { 'a/b~': 1 } }, { m: {} }, [{ op: 'remove', path: '/m/a~1b~0' }]],
  [{ l: [1, 2] }, { l: [2] }, [{ op: 'add', path: '/l', value: [2] }]],
  [{ m: { a: 1 } }, { m: null }, [{ op: 'add', path: '/m', value: null }]],
])('the patch from %j to %j', (from, to, patch) => expect(jsonPatch(from, to)).toEqual(patch));
