import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { GUARDS } from '../src/guards/index.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const PAGES = readdirSync(join(ROOT, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

const NOTES_BESIDE_CODE = ['src', 'test', 'bench']
  .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(folder, name)))
  .filter((path) => path.endsWith('README.md'));

const read = (page) => readFileSync(join(ROOT, page), 'utf8');

function tokensOf(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(read(page)), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

/** As GitHub makes them. */
const anchorsOf = (page) =>
  tokensOf(page, 'heading').map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function leadsSomewhere(page, href) {
  const [file, anchor] = href.split('#');
  const target = file ? join(dirname(page), file) : page;
  return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
}

const linksOf = (page) => tokensOf(page, 'link', 'image').map(({ href }) => href);

test('a link to a missing file or heading is found', () => {
  const hrefs = ['#manual', '#nowhere', 'docs/nowhere.md', 'docs/guards.md#limits'];
  expect(hrefs.filter((href) => leadsSomewhere('README.md', href))).toEqual(['#manual']);
});

test.each(['README.md', 'CHANGELOG.md', ...PAGES, ...NOTES_BESIDE_CODE])(
  'the links of %s lead somewhere',
  (page) => {
    const local = linksOf(page).filter((href) => !/^https?:/.test(href));
    expect(local.filter((href) => !leadsSomewhere(page, href))).toEqual([]);
  },
);

test('the README lists every page', () => {
  expect(linksOf('README.md')).toEqual(expect.arrayContaining(PAGES));
});

test('every guard has a before and after', () => {
  const examples = tokensOf('src/guards/README.md', 'table').find(
    ({ header }) => header[1].text === 'Before',
  );
  expect(examples.rows.map(([rule]) => rule.text)).toEqual(GUARDS.map(({ name }) => `\`${name}\``));
});
