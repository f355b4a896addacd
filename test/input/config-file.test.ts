import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { load, JSON_SCHEMA } from 'js-yaml';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { configSchema, readConfig } from '../../src/input/config-file.js';
import { expiredRules } from '../../src/policy/config-rules.js';
import { tempDir } from '../support/processes.js';

const SAMPLE = `# Decided in the café
managers:
  old: [terraform-*]
  live: [node-fetch]
keep:
  - {kind: ConfigMap, namespace: shop, path: .data.legacy, reason: the café reads it, until: 2027-03-01}
ignore:
  - namespace: sandbox-*
    reason: not ours
`;
const CONFIG = {
  managers: { old: ['terraform-*'], live: ['node-fetch'] },
  keep: [
    {
      kind: 'ConfigMap',
      namespace: 'shop',
      path: '.data.legacy',
      reason: 'the café reads it',
      until: '2027-03-01',
    },
  ],
  ignore: [{ namespace: 'sandbox-*', reason: 'not ours' }],
};

function read(content) {
  const file = join(tempDir('config'), 'team.yaml');
  writeFileSync(file, content);
  return readConfig(file);
}

test.each(
  Object.entries({
    plain: SAMPLE,
    'with CRLF': SAMPLE.replaceAll('\n', '\r\n'),
    'with a byte order mark': `\ufeff${SAMPLE}`,
    'as UTF-16': Buffer.from(`\ufeff${SAMPLE}`, 'utf16le'),
    'between document marks': `---\n${SAMPLE}---\n`,
    'as JSON with tabs': JSON.stringify({ $schema: './config.schema.json', ...CONFIG }, null, '\t'),
  }),
)('reads the same when saved %s', async (_, content) => {
  expect(await read(content)).toEqual(CONFIG);
});

test('every value is text, and an empty section or a mere comment has no rules', async () => {
  expect(await read('keep:\nignore:\n- {namespace: 010, name: no}\n')).toEqual({
    ignore: [{ namespace: '010', name: 'no' }],
  });
  expect(await read('# nothing yet\n')).toEqual({});
});

test.each([
  [SAMPLE.replace('ignore:', 'ignores:'), ':7: ignores is not a known key. Did you mean "ignore"?'],
  [SAMPLE.replace('  live:', '  alive:'), ':4: managers.alive is not a known key'],
  [
    SAMPLE.replace('    reason', '    raeson'),
    ':9: ignore[0].raeson is not a known key. Did you mean "reason"?',
  ],
  [SAMPLE.replace('path:', 'paht:'), ':6: keep[0].paht is not a known key'],
  [SAMPLE.replace('path: .data.legacy, ', ''), ':6: keep[0].path is missing'],
  [SAMPLE.replace('2027-03-01', '01/03/2027'), ':6: keep[0].until must be a date'],
  [SAMPLE.replace('2027-03-01', '2027-02-30'), ':6: keep[0].until must be a date'],
  [SAMPLE.replace('[node-fetch]', 'node-fetch'), ':4: managers.live must be a list'],
  [SAMPLE.replace('sandbox-*', ''), ':8: ignore[0].namespace must be text'],
  [SAMPLE.replace('sandbox-*', '*-sandbox'), ':8: not valid YAML'],
  [`${SAMPLE}\n  # one more\n  - reason: all of it\n`, ':12: ignore[1] needs a kind, a namespace or a name'],
  [`${SAMPLE}keep: []\n`, ':10: not valid YAML: duplicated mapping key'],
  [`${SAMPLE}---\nkeep: []\n`, ':11: a second document'],
  ['{\n  "keep": [\n    {"path": ".a"},\n    {"path": ""}\n  ]\n}', ':4: keep[1].path must not be empty'],
  [SAMPLE.replace('sandbox-*', 'shop, mail'), ':8: ignore[0].namespace must be one namespace'],
  ['\n', ':1: the file is empty'],
  ['- a\n', ':1: the file must be a map'],
])('a fault is told with its line: %#', async (content, message) => {
  await expect(read(content)).rejects.toThrow(`team.yaml${message}`);
  await expect(read(content.replaceAll('\n', '\r\n'))).rejects.toThrow(`team.yaml${message}`);
});

test('a rule expires once its last day is over', () => {
  expect(expiredRules(CONFIG, new Date('2027-03-01T23:59:59Z'))).toEqual([]);
  expect(expiredRules(CONFIG, new Date('2027-03-02T00:00:00Z'))).toEqual([
    {
      rule: 'keep .data.legacy for kind ConfigMap, namespace shop',
      until: '2027-03-01',
      reason: 'the café reads it',
    },
  ]);
});

test('the schema for editors is the one that the file is read by', () => {
  const published = JSON.parse(
    readFileSync(new URL('../../schema/config.schema.json', import.meta.url), 'utf8'),
  );
  expect(published).toEqual(z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' }));
  const validate = new Ajv({ validateFormats: false }).compile(published);
  expect(validate(load(SAMPLE, { schema: JSON_SCHEMA }))).toBe(true);
  expect(validate({ keep: [{ paht: '.a' }] })).toBe(false);
});
