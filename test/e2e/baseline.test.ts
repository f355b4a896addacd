import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../support/files.js';
import { configMap, FLUX } from '../support/objects.js';
import { nextSecond } from '../support/processes.js';
import { api, fieldmend } from '../support/shared-server.js';

async function nightly(command, ...flags) {
  const namespace = await api.freshNamespace('nightly');
  const file = join(folderWith({}), 'last.json');
  const run = (...more) => fieldmend([command, '-n', namespace, ...flags, ...more]);
  return {
    namespace,
    file,
    run,
    first: (...more) => run('--report', `json=${file}`, ...more),
    /** Each night's report is the next one's baseline. */
    next: (...more) => run('--baseline', file, '--report', `json=${file}`, ...more),
  };
}

test('a finding stays known from night to night, until its value changes', async () => {
  const { namespace, first, next } = await nightly('diff');
  const object = await api.apply(FLUX, configMap(namespace, 'settings', { a: '1' }));
  await api.patch('kubectl-edit', object, { data: { debug: 'on' } });
  expect((await first()).code).toBe(1);
  expect(await next()).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Read 1 object: 1 known\./) });
  await api.patch('kubectl-edit', object, { data: { more: '1' } });
  const { code, json } = await next('-o', 'json');
  expect([code, json.objects[0].differences]).toMatchObject([
    1,
    [
      { known: true, attention: false },
      { path: '.data.more', attention: true },
    ],
  ]);
  await api.patch('kubectl-edit', object, { data: { debug: 'off' } });
  expect((await next()).code).toBe(1);
  expect((await next()).code).toBe(0);
});

test.each([
  ['Secret', []],
  ['ConfigMap', ['--hide-values']],
])('a hidden value of a %s is known until its manager writes again', async (kind, flags) => {
  const { namespace, first, next } = await nightly('diff');
  const object = await api.apply(FLUX, { ...configMap(namespace, 'settings', { a: 'YQ==' }), kind });
  await api.patch('kubectl-edit', object, { data: { b: 'Yg==' } });
  await first(...flags);
  expect((await next(...flags)).code).toBe(0);
  await nextSecond();
  await api.patch('kubectl-edit', object, { data: { b: 'Yw==' } });
  expect((await next(...flags)).code).toBe(1);
});

test('what a keep rule accepted is not known once the rule is gone', async () => {
  const { namespace, first, next } = await nightly('diff');
  await api.patch('kubectl-edit', await api.apply(FLUX, configMap(namespace, 'settings', { a: '1' })), {
    data: { b: '1' },
  });
  expect([(await first('--keep', '.data.b')).code, (await next()).code]).toEqual([0, 1]);
});

test('inventory fails only on a new unmanaged object', async () => {
  const { namespace, first, next } = await nightly('inventory', '--fail-on', 'unmanaged');
  await api.create('kubectl-create', configMap(namespace, 'old', { a: '1' }));
  expect([(await first()).code, (await next()).code, (await next()).code]).toEqual([1, 0, 0]);
  await api.create('kubectl-create', configMap(namespace, 'new', { a: '1' }));
  expect((await next()).code).toBe(1);
});

test('a baseline is read as people save it, and any other file is refused', async () => {
  const { namespace, file, first, run } = await nightly('diff');
  await api.patch('kubectl-edit', await api.apply(FLUX, configMap(namespace, 'settings', { a: '1' })), {
    data: { b: 'é' },
  });
  await first();
  const text = readFileSync(file, 'utf8');
  const withFile = (content) => run('--baseline', join(folderWith({ 'a.json': content }), 'a.json'));
  expect((await withFile(`\ufeff${text.replaceAll('\n', '\r\n')}`)).code).toBe(0);
  for (const [content, cause] of [
    ['', 'is empty'],
    [text.slice(0, -20), 'not a whole JSON report'],
    [text.replace('"diff"', '"scan"'), 'is a report of scan'],
  ])
    expect(await withFile(content)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  const ofAnother = await withFile(text.replaceAll(JSON.stringify(JSON.parse(text).contexts[0]), '"other"'));
  expect(ofAnother).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('baseline is not of the context'),
  });
});
