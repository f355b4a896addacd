import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../src/input/parse/malformed.js';
import { readObjects, readStream } from '../../src/input/read.js';
import { collect, configMap, folderWith, read, refusal } from './helpers.js';

const head = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n';
const item = '- apiVersion: v1\n  kind: Secret\n  metadata: {name: a}\n';
const json = JSON.stringify(configMap('a'));
const entry = (rest) => `${head}  managedFields:\n  - {manager: m, operation: Apply, ${rest}}\n`;

describe('malformed input names its line and is never quoted', () => {
  test.each([
    ['{\n"a": hunter2\n}', 1, 'unexpected text in the value that starts here'],
    ['{\n"a": "hunter2\n"}', 2, 'closing quote'],
    ['{\n"a": "hunter2\\x"}', 2, 'Bad escaped character'],
    ['{\n"a": "hunter2"\n"b": 1}', 3, "Expected ',' or '}'"],
    ['{\n"a": "hunter2",\n', 3, 'cut short'],
    [`{"items": [\n${json},\n{\n"a" "hunter2"}]}`, 4, "Expected ':'"],
    [`{"items": [\n${json},\n${json}\n],\nhunter2}`, 5, 'Expected double-quoted property name'],
    [`{"items": [\n${json},\n${json}\n]`, 4, 'cut short'],
    [`[\n${json}\n${json}]`, 3, 'Unexpected non-whitespace'],
    [`[\n${json},\n]`, 2, 'a comma too many'],
    [`[\n${json}`, 2, 'cut short'],
    [`${json}\nhunter2\n`, 2, 'not a Kubernetes object'],
    [`${head}data:\n  a: b: hunter2\n`, 6, 'not valid YAML'],
    [`${head}data:\n\ta: hunter2\n`, 6, 'tab'],
    [`${head}data:\n  a: *hunter2\n`, 6, 'alias'],
    [`${head}data:\n  a: !hunter2!x b\n`, 6, 'tag'],
    [`${head}data:\n  a: "hunter2\n`, 6, 'not valid YAML'],
    [`items:\n${item}${item}  a: b: hunter2\n`, 8, 'not valid YAML'],
    [`items:\n${item}${item}kind: List\na: b: hunter2\n`, 9, 'not valid YAML'],
    [`items:\n${item}${item}  a: &a b\n${item}  a: b: hunter2\n`, 12, 'not valid YAML'],
    [`${head}{{- if .Values.hunter2 }}\ndata: {}\n`, 5, 'helm template'],
    ['```yaml\n' + head + '```\n', 1, 'Markdown'],
    [`// hunter2\n{\n  "kind": "Secret"\n}`, 3, '// comments'],
    [`apiVersion:\u00a0v1\nkind: Secret\n`, 2, 'no-break'],
    [`apiVersion: v1\nitems:\n${item}`, 1, 'cut short'],
    [head + head, 7, 'Put a line of ---'],
    ['NAME: hunter2\nSTATUS: pending-install\nREVISION: 1\n', 1, 'helm template'],
    ['password: hunter2\n', 1, 'no apiVersion or kind'],
    ['apiVersion: v1\nkind: List\nitems:\n- metadata: {name: a}\n', 4, 'no apiVersion or kind'],
    ['apiVersion: v1\nkind: List\nitems: hunter2\n', 1, 'not a list'],
    ['apiVersion: v1\nkind: Status\nmessage: hunter2\n', 1, 'Status answer'],
    ['{"apiVersion":"meta.k8s.io/v1","kind":"PartialObjectMetadata","metadata":{"name":"a"}}', 1, 'answer'],
    ['---\napiVersion: v1\nkind: Secret\nmetadata: {}\n', 2, 'metadata.name'],
    [`${head}  namespace: 12\n`, 1, 'metadata.namespace'],
    [`${head}  labels: [hunter2]\n`, 1, 'metadata.labels must be a map'],
    [`${head}  annotations: {hunter2: true}\n`, 1, 'in quotes'],
    [`${head}  managedFields: {}\n`, 1, 'managedFields must be a list'],
    [`${head}  managedFields: [{operation: hunter2}]\n`, 1, 'Apply or Update'],
    [entry('apiVersion: [hunter2]'), 1, 'managedFields[0].apiVersion'],
    [entry('fieldsV1: {"f:a": {hunter2: {}}}'), 1, 'managedFields[0].fieldsV1'],
    [entry('fieldsV1: {"k:{hunter2": {}}'), 1, 'managedFields[0].fieldsV1'],
    [entry('fieldsV1: {"f:a": hunter2}'), 1, 'managedFields[0].fieldsV1'],
    [Buffer.from(head, 'utf16le'), 1, 'byte order mark'],
    ['{"a": x at position 3 hunter2}', 1, 'unexpected text'],
    [gzipSync(head), 1, 'Unpack'],
  ])('case %#', async (text, line, cause) => {
    for (const size of [3, 65536]) {
      const message = await refusal(read(text, size));
      expect(message).toMatch(new RegExp(`^dump:${line}: `));
      expect(message).toContain(cause);
      expect(message).not.toContain('hunter2');
    }
  });
});

describe('limits', () => {
  const nested = (depth) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`;

  test.each([
    ['JSON', (depth) => json.replace(/}$/, `,"spec":${nested(depth)}}`)],
    ['YAML', (depth) => `${head}spec: ${nested(depth)}`],
  ])('nesting in %s', async (_, text) => {
    expect(await read(text(LIMITS.depth - 5))).toHaveLength(1);
    expect(await refusal(read(text(100_000)))).toContain('nested more than');
  });

  test.each([
    ['in an object', `${head}spec: [`],
    ['as JSON', '[{},'],
  ])('a list without end, %s', async (_, start) => {
    const text = `${start}${'1,'.repeat(LIMITS.items + 1)}1]`;
    expect(await refusal(read(text))).toContain('over 1,000,000 items');
  });

  test('aliases that multiply', async () => {
    const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]\n`);
    expect(await refusal(read(`${head}a0: &a0 x\n${levels.join('')}`))).toContain('aliases expand');
  });

  test('an alias inside its own anchor', async () => {
    expect(await refusal(read(`${head}a: &a [*a]\n`))).toContain('nested more than');
  });

  test('ordinary use of many aliases', async () => {
    const [object] = await read(`${head}a: &a {k: v}\nb:\n${'- <<: *a\n'.repeat(20_000)}`);
    expect(object.b).toHaveLength(20_000);
  });

  test('a document without end', async () => {
    async function* endless() {
      for (const chunk = Buffer.alloc(2 ** 20, 'a'); ;) yield chunk;
    }
    expect(await refusal(collect(readStream(endless(), 'dump')))).toContain('over 128 MiB');
  }, 30_000);

  test.skipIf(process.platform === 'win32')('a file that is too large is refused unread', async () => {
    const file = join(folderWith({ 'sparse.json': '' }), 'sparse.json');
    truncateSync(file, LIMITS.inputBytes + 1);
    expect(await refusal(collect(readObjects([file])))).toContain('the input is over');
  });
});
