import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { UsageError } from '../../src/errors.js';
import { stringifyJson } from '../../src/model/json/text.js';
import { read } from './helpers.js';

const options = { seed: 20_240_229, numRuns: Number(process.env.PROPERTY_RUNS ?? 300) };

const awkward = [
  'items',
  '__proto__',
  'no',
  '0644',
  '- a',
  'a\n---\n- b\n',
  '"]},[{',
  '\\',
  '&a',
  '*a',
  '# a',
  'é𝄞',
];
const text = fc.oneof(fc.constantFrom(...awkward), fc.stringMatching(/^[a-z][a-z :,"'{}[\]\\#-]{0,12}$/));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.integer(), fc.boolean(), fc.constant(null), fc.bigInt(2n ** 53n, 2n ** 63n)),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.array(fc.tuple(text, tie('value')), { maxLength: 3 }).map(Object.fromEntries),
  ),
}));
const widgets = fc
  .array(fc.tuple(text, value), { minLength: 1, maxLength: 4 })
  .map((all) =>
    all.map(([name, spec]) => ({ apiVersion: 'a.io/v1', kind: 'Widget', metadata: { name }, spec })),
  );

const untyped = (objects) => objects.map(({ metadata, spec }) => ({ metadata, spec }));
const grouping = fc.constantFrom(
  (objects) => objects,
  (objects) => [objects],
  (objects) => [{ apiVersion: 'v1', items: objects, kind: 'List', metadata: { resourceVersion: '' } }],
  (objects) => [{ kind: 'WidgetList', apiVersion: 'a.io/v1', items: untyped(objects) }],
  (objects) => [{ items: untyped(objects), apiVersion: 'a.io/v1', kind: 'WidgetList' }],
  (objects) => objects.map((object) => ({ kind: 'List', items: [object] })),
);

// Written by another library than the one that reads it.
const yaml = (settings) => (documents) =>
  documents
    .map((document) => stringify(document, { version: '1.1', lineWidth: 0, ...settings }))
    .join('---\n');
const json = (indent, separator) => (documents) =>
  documents.map((document) => stringifyJson(document, indent)).join(separator);
const syntax = fc.constantFrom(
  json(0, ''),
  json(0, '\n'),
  json(4, '\n'),
  json(2, '\n---\n'),
  yaml({}),
  yaml({ indentSeq: false }),
  yaml({ indent: 4, defaultStringType: 'QUOTE_DOUBLE' }),
);

const encoding = fc.constantFrom(
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\uFEFF${text}`),
  (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
);
const lineEnd = fc.constantFrom('\n', '\r\n', '\r');
const chunkSize = fc.constantFrom(1, 2, 7, 64, 65536);

test('every way of saving the same objects reads the same', async () => {
  await fc.assert(
    fc.asyncProperty(
      widgets,
      grouping,
      syntax,
      lineEnd,
      encoding,
      chunkSize,
      async (objects, group, write, end, encode, size) => {
        const bytes = encode(write(group(objects)).replaceAll('\n', end));
        expect(stringifyJson(await read(bytes, size))).toBe(stringifyJson(objects));
      },
    ),
    options,
  );
}, 120_000);

test('damaged input is read or refused at a line it has, however it arrives', async () => {
  const damage = fc.constantFrom('', ...'"\'{}[],:-&*!|>%#\\\n\t ');
  await fc.assert(
    fc.asyncProperty(
      widgets,
      grouping,
      syntax,
      fc.nat(),
      fc.nat(3),
      damage,
      async (objects, group, write, at, cut, insert) => {
        const whole = [...write(group(objects))];
        const damaged = whole.toSpliced(at % whole.length, cut, insert).join('');
        const outcome = (size) =>
          read(damaged, size).catch((error) => {
            expect(error).toBeInstanceOf(UsageError);
            expect(Number(/^dump:(\d+): /.exec(error.message)[1])).toBeLessThanOrEqual(
              damaged.split('\n').length,
            );
            return 'refused';
          });
        expect(stringifyJson(await outcome(5))).toBe(stringifyJson(await outcome(65536)));
      },
    ),
    options,
  );
}, 120_000);

test('a JSON list that is cut short is never taken for a whole one', async () => {
  await fc.assert(
    fc.asyncProperty(widgets, fc.boolean(), fc.nat(), async (items, bare, at) => {
      const whole = [...stringifyJson(bare ? items : { kind: 'List', items }, 2)];
      await expect(read(whole.slice(0, 1 + (at % (whole.length - 1))).join(''))).rejects.toThrow(UsageError);
    }),
    options,
  );
}, 120_000);
