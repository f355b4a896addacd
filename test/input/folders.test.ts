import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { readObjects } from '../../src/input/read.js';
import { collect, configMap, folderWith, refusal } from './helpers.js';

test('a folder is read in order, without hidden or unrelated files or loops', async () => {
  const names = ['b.yaml', 'a/z.json', 'a/deep/y.YML', 'c.jsonl', '.git/x.json', '._b.yaml', 'README.md'];
  const folder = folderWith(Object.fromEntries(names.map((name) => [name, configMap(name)])));
  symlinkSync(folder, join(folder, 'a/loop'));
  const found = await collect(readObjects([folder, join(folder, 'b.yaml'), join(folder, 'README.md')]));
  const expected = ['a/deep/y.YML', 'a/z.json', 'b.yaml', 'c.jsonl', 'README.md'];
  expect(found.map(({ object }) => object.metadata.name)).toEqual(expected);
  expect(found.map(({ file }) => relative(folder, file))).toEqual(expected);
});

test('a missing file, a dangling link and an empty folder are named', async () => {
  const folder = folderWith({ 'empty/notes.txt': '', 'links/a.json': configMap('a') });
  symlinkSync('gone', join(folder, 'links/b.json'));
  const reading = (name) => refusal(collect(readObjects([join(folder, name)])));
  expect(await reading('typo.yaml')).toContain('typo.yaml: no such file or directory');
  expect(await reading('links')).toContain('b.json: no such file or directory');
  expect(await reading('empty')).toContain('empty holds no .yaml');
});

test('public dumps read as another parser reads them', async ({ skip }) => {
  const folder = fileURLToPath(new URL('../../../shared/dumps', import.meta.url));
  skip(!existsSync(folder), 'the public dumps, in ../shared/dumps, are not part of a checkout');
  const files = readdirSync(folder).filter((name) => /\.(json|yaml)$/.test(name));
  expect(files).not.toHaveLength(0);
  for (const file of files.map((name) => join(folder, name))) {
    const documents = parseAllDocuments(readFileSync(file, 'utf8')).map((document) => document.toJS());
    const found = await collect(readObjects([file]));
    expect(found.map(({ object }) => object)).toEqual(
      documents.flatMap((document) => document.items ?? document),
    );
  }
});
