import { describe, expect, test } from 'vitest';
import { configMap, read, readLocated } from './helpers.js';

const head = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;
const item = (name, rest = '') => `- {apiVersion: v1, kind: ConfigMap, metadata: {name: ${name}}${rest}}\n`;
const json = (name) => JSON.stringify(configMap(name));

describe('forms', () => {
  test.each([
    [
      'empty documents and comments',
      `---\n# Source: x\n---\n${head('a')}---\n\n--- # b\n${head('b')}...\n---\nnull\n`,
    ],
    [
      "Helm's progress, before each of two charts",
      ['a', 'b']
        .map(
          (name) => `Saving 1 charts\nPulled: example.com/${name}:1.0\nDigest: sha256:0f\n---\n${head(name)}`,
        )
        .join(''),
    ],
    ['a directive', `%YAML 1.1\n---\n${head('a')}...\n%YAML 1.1\n---\n${head('b')}`],
    ['content on the marker line', `--- ${json('a')}\n--- ${json('b')}`],
    ['JSON between markers', `${json('a')}\n---\n${json('b')}\n`],
    ['JSON and then YAML', `${json('a')}\n---\n${head('b')}`],
    ['JSON after a comment', `# saved today\n[${json('a')},\n${json('b')}]`],
    ['files joined with their byte order marks', `\uFEFF${head('a')}\uFEFF---\n${head('b')}`],
    ['JSON files joined with their byte order marks', `\uFEFF${json('a')}\n\uFEFF${json('b')}`],
    ['an array of Lists', `[{"kind":"List","items":[${json('a')}]},{"kind":"List","items":[${json('b')}]}]`],
    ['comments between items', `items: # all\n\n# first\n${item('a')}# second\n${item('b')}kind: List\n`],
    ['an indented document', `  items:\n  ${item('a')}  ${item('b')}  kind: List\n`],
    [
      'KYAML',
      '{\n  kind: "List",\n  items: [{\n    apiVersion: "v1",\n    kind: "ConfigMap",\n    metadata: {\n      name: "a",\n    },\n' +
        '  }, {\n    apiVersion: "v1",\n    kind: "ConfigMap",\n    metadata: {\n      name: "b",\n    },\n  }],\n}\n',
    ],
  ])('%s', async (_, text) => {
    expect(await read(text)).toEqual([configMap('a'), configMap('b')]);
  });

  test.each([
    '',
    '\n \n',
    '# nothing\n',
    '[]',
    '{"kind":"PodList","apiVersion":"v1","items":null}',
    'kind: List\nitems: []',
  ])('%j holds no objects', async (text) => expect(await read(text)).toEqual([]));

  test('a custom resource with a field called items is one object', async () => {
    const basket = {
      apiVersion: 'a.io/v1',
      items: [{ n: 1 }, 2],
      kind: 'AllowList',
      metadata: { name: 'x' },
    };
    expect(await read(JSON.stringify(basket))).toEqual([basket]);
    const yaml = 'apiVersion: a.io/v1\nitems:\n- "n": 1\n- 2\nkind: AllowList\nmetadata:\n  name: x\n';
    expect(await read(yaml)).toEqual([basket]);
  });

  test('a marker or an item inside a block scalar is text', async () => {
    const [object] = await read(`${head('a')}data:\n  file: |\n    ---\n    items:\n    - a\n`);
    expect(object.data.file).toBe('---\nitems:\n- a\n');
  });

  test('manifests that name no object are passed over', async () => {
    const job = 'apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: x-}\n';
    const recipe = 'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n';
    expect(await read(`${job}---\n${recipe}---\n${head('a')}`)).toEqual([configMap('a')]);
  });

  test.each([
    [`\n\n${head('a')}---\nitems:\n${item('b')}\n${item('c')}`, [3, 9, 11]],
    [`\n${json('a')}\n{"items": [\n${json('b')},\n\n${json('c')}\n]}\n${json('d')}`, [2, 4, 6, 8]],
  ])('each object knows its line', async (text, lines) => {
    expect((await readLocated(text)).map(({ line }) => line)).toEqual(lines);
  });
});

describe('values', () => {
  test.each([
    ['yes', true],
    ['On', true],
    ['n', false],
    ['OFF', false],
    ['oN', 'oN'],
    ['"yes"', 'yes'],
    ['~', null],
    ['0644', 420],
    ['0o644', 420],
    ['-0x1F', -31],
    ['0b101', 5],
    ['089', 89],
    ['1_000', 1000],
    ['1e3', 1000],
    ['.5', 0.5],
    ['12e4567', '12e4567'],
    ['1.2.3', '1.2.3'],
    ['12:30', '12:30'],
    ['2024-01-02', '2024-01-02'],
    ['2024-01-02T03:04:05Z', '2024-01-02T03:04:05Z'],
    ['=', '='],
    ['<<', '<<'],
    ['9223372036854775807', 9223372036854775807n],
    ['!!str 12', '12'],
    ['!!binary aGk=', 'hi'],
    ['!custom text', 'text'],
  ])('YAML %s', async (text, value) => {
    expect((await read(`${head('a')}value: ${text}\n`))[0].value).toBe(value);
  });

  test('as in kubectl, a byte that is not UTF-8 is replaced, and no text chooses the encoding', async () => {
    const text = `# <meta charset="latin1">\n${head('a')}value: caf\xe9\n`;
    expect((await read(Buffer.from(text, 'latin1')))[0].value).toBe('caf\ufffd');
  });

  test('of duplicate keys the last wins', async () => {
    expect((await read(`${head('a')}data: {k: a, k: b}`))[0].data).toEqual({ k: 'b' });
    expect((await read(json('a').replace(/}$/, ',"data":{"k":"a","k":"b"}}')))[0].data).toEqual({ k: 'b' });
  });

  test('merge keys and aliases reach across the items of a list, and give copies', async () => {
    const items = item('a') + item('b', ', data: &d {k: a, l: b}') + item('c', ', data: {<<: *d, l: c}');
    const objects = await read(`items:\n${items}${item('d', ', data: *d')}kind: List\n`);
    expect(objects.map(({ data }) => data)).toEqual([
      undefined,
      { k: 'a', l: 'b' },
      { k: 'a', l: 'c' },
      { k: 'a', l: 'b' },
    ]);
    expect(objects[3].data).not.toBe(objects[1].data);
  });

  test('an item may use an anchor from above the list', async () => {
    const [object] = await read(`common: &d\n  k: a\nitems:\n${item('a', ', data: *d')}`);
    expect(object.data).toEqual({ k: 'a' });
  });

  test.each(['{__proto__: {k: a}}', '&d {__proto__: {k: a}}', '{<<: {__proto__: {k: a}}}'])(
    '%s keeps its key',
    async (text) => {
      const [{ data }] = await read(`${head('a')}data: ${text}`);
      expect(JSON.stringify(data)).toBe('{"__proto__":{"k":"a"}}');
      expect(data.k).toBeUndefined();
    },
  );

  test('nulls in metadata, as templates leave them, are absent or empty', async () => {
    const [{ metadata }] = await read(`${head('a')}  namespace:\n  annotations:\n  labels:\n    tier:\n`);
    expect(metadata).toStrictEqual({ name: 'a', labels: { tier: '' } });
  });
});
