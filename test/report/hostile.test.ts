import { parse as parseCsv } from 'csv-parse/sync';
import { marked } from 'marked';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../../src/report/formats/formats.js';
import { renderObject, renderOutcome } from '../../src/report/formats/render.js';
import { printable } from '../../src/model/text/printable.js';
import { PIPE, preview, render, reportOf } from './reports.js';

const CONTROLS = 'a\x1b[2J\x1b]0;title\x07\x9b31m\r\nforged\u202e\u2066\u2028\x00\x7f\u200b';
const RAW = /(?!\n)[\p{Cc}\p{Cf}\p{Zl}]|^\s*forged/mu;

test('printable spells out what is not text, and leaves the rest', () => {
  expect(printable('a\n\x1b[31m\u202e\ud800')).toBe('a\\n\\u001b[31m\\u202e\\ud800');
  expect(printable('naïve 日本語 👩‍💻')).toBe('naïve 日本語 👩‍💻');
});

describe.each(['scan', 'migrate', 'undo', 'verify', 'check', 'diff'])('%s', (command) => {
  test.each(FORMATS)('%s has no control characters', async (format) => {
    for (const terminal of [PIPE, { color: false, columns: 40 }]) {
      const text = await render({ ...reportOf(CONTROLS), command }, format, terminal);
      // The page's own script may be indented with tabs.
      expect(RAW.exec(text.replace(/^\t+/gm, ''))?.[0]).toBeUndefined();
    }
  });
});

test('nor have an outcome and a single object', async () => {
  const source = reportOf(CONTROLS);
  expect([...renderOutcome(source, PIPE)].join('')).not.toMatch(RAW);
  expect(await renderObject(source.objects[0], PIPE)).not.toMatch(RAW);
});

test('json escapes them without loss', async () => {
  expect(JSON.parse(await render(reportOf(CONTROLS), 'json')).objects[0].name).toBe(CONTROLS);
});

test.each(['=1+1', '+1', '-1+1', '@SUM(A1)', '\t=1', ' =1', 'a",=1', 'a\n=1'])(
  'csv makes no formula of %j',
  async (text) => {
    const cells = parseCsv(await render(reportOf(text), 'csv')).flat();
    expect(cells.filter((cell) => /^\s*[-=+@]/.test(cell))).toEqual([]);
    expect(cells.some((cell) => cell.endsWith(printable(text)))).toBe(true);
  },
);

test.each([
  '<img src=x onerror=alert(1)>',
  '</details><script>alert(1)</script>',
  '[link](https://example.com) ![image](x) https://example.com www.example.com a@example.com',
  '**bold** _slanted_ ~~struck~~ &amp;',
  'a | b \\| c \\',
  '` `` ``` <b>',
  '```\n# heading\n```',
])('markdown makes no markup of %j', async (text) => {
  const structure = async (source) =>
    marked
      .parse(await render(reportOf(source), 'markdown'))
      .match(/<\/?\w+/g)
      .filter((tag) => !tag.endsWith('code'));
  expect(await structure(text)).toEqual(await structure('plain'));
});

test('markdown mentions nobody and refers to no issue', async () => {
  const html = marked.parse(await render(reportOf('@team #12 :tada:'), 'markdown'));
  expect(html).toContain('@team');
  expect(html.replace(/<code.*?<\/code>/gs, '')).not.toMatch(/@team|#12|:tada:/);
});

test('html has the same elements whatever the names', async () => {
  const tags = async (text) => (await render(reportOf(text), 'html')).match(/<[/!]?[\w-]+/g);
  expect(await tags('"></script><!--<img src=x>')).toEqual(await tags('plain'));
});

test.each(FORMATS.filter((format) => format !== 'name'))('%s says what could not be read', async (format) => {
  const text = await render(preview, format);
  expect(text).toContain('widgets.example.com');
  expect(text).toContain('the server answered 503');
});
