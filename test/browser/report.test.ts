import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { build } from 'esbuild';
import { BUNDLING } from '../../scripts/build-options.js';
import {
  change,
  check,
  failing,
  field,
  forecast,
  object,
  preview,
  report,
  reportOf,
  scan,
} from '../report/reports.js';
import { tempDir } from '../support/processes.js';
import { launchChromium } from './chromium.js';

// The page holds the compiled source of its script, so it is compiled here as the build compiles it.
const outfile = join(tempDir('bundle'), 'page.cjs');
await build({ ...BUNDLING, entryPoints: ['src/report/formats/html/page.ts'], outfile });
const { renderHtml } = createRequire(import.meta.url)(outfile);

let browser;
beforeAll(async () => (browser = await launchChromium()));
afterAll(() => browser?.close());

/** `problems` collects script errors, policy violations, dialogs and requests for anything else. */
async function open(source, options) {
  const file = join(tempDir('report'), 'report.html');
  writeFileSync(file, [...renderHtml(source)].join(''));
  const url = pathToFileURL(file).href;
  const page = await browser.newPage(options);
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => problems.push(message.text()));
  page.on('dialog', (dialog) => problems.push(dialog.message()) && dialog.dismiss());
  page.on('request', (request) => request.url() !== url && problems.push(request.url()));
  await page.goto(url);
  return { page, problems, titles: () => page.locator('.object strong').allTextContents() };
}

test('shows the summary, what is missing, and the diffs of what changes first', async () => {
  const { page, problems, titles } = await open(preview);
  expect(await page.locator('.alert').first().innerText()).toContain('widgets.example.com');
  expect(await page.locator('.totals').innerText()).toContain('3 values deleted');
  const bars = await page
    .locator('.statuses rect')
    .evaluateAll((all) => all.map((bar) => bar.getBoundingClientRect().width));
  expect(bars[0] / bars[1]).toBeCloseTo(5, 1);
  expect((await titles()).slice(0, 3)).toEqual([
    'ConfigMap shop/stuck',
    'ConfigMap shop/flags',
    'ConfigMap shop/flags-eu',
  ]);
  const web = page.locator('.object', { hasText: 'Deployment shop/web' });
  expect(await web.locator('.added').innerText()).toContain('imagePullPolicy: "IfNotPresent"');
  await web.getByText('Fields (6)').click();
  expect(await web.locator('.fields').innerText()).toContain('held by labeller');
  expect(problems).toEqual([]);
});

test('the riskiest deletion is on the first screen, however much is failing', async () => {
  const losing = (name, risk) =>
    object(name, { forecast: forecast([change(['f:data', `f:${name}`], { from: 'x', risk })]) });
  const objects = [
    ...check.objects,
    ...Array.from({ length: 30 }, (_, index) => losing(`map-${index}`, 'config')),
    losing('zeta', 'security'),
  ];
  const { page } = await open(report(objects, { failing: Array(12).fill(failing) }), {
    viewport: { width: 1280, height: 600 },
  });
  const { y, height } = await page.getByText('.data.zeta').first().boundingBox();
  expect(y + height).toBeLessThan(600);
});

test('searches names, values and paths, and filters', async () => {
  const { page, titles } = await open(preview);
  const found = async (text) => page.getByRole('searchbox').fill(text).then(titles);
  expect(await found('FLAGS-EU')).toEqual(['ConfigMap shop/flags-eu']);
  expect(await found('ifnotpresent')).toEqual(['Deployment shop/web']);
  expect(await found('configmap .data.debug')).toEqual(['ConfigMap shop/tuned']);
  expect(await found('no such thing')).toEqual([]);
  await found('');
  await page.getByLabel('status', { exact: true }).selectOption('fixable');
  await page.getByLabel('effect').selectOption('owner only');
  expect(await titles()).toEqual(['ConfigMap shop/banner']);
  expect(await page.getByRole('status').innerText()).toBe('1 of 9 match');
});

test('hostile text stays text', async () => {
  const text = '"\'></script><!--<img src=x onerror=alert(1)><script>alert(2)</script>';
  const { page, problems, titles } = await open(reportOf(text));
  await page.locator('.removed').first().waitFor();
  await page.getByText('Fields (4)').first().click();
  expect(await page.locator('.fields td').first().textContent()).toBe(text);
  expect((await titles())[0]).toContain(text);
  expect(await page.locator('img').count()).toBe(0);
  expect(problems).toEqual([]);
});

test('the policy would stop a script that got in', async () => {
  const { page } = await open(scan);
  await expect(page.addScriptTag({ content: 'window.ran = true' })).rejects.toThrow(
    /Content Security Policy/,
  );
});

test('10,000 objects are built a page at a time, and all are searched', async () => {
  const fields = Array.from({ length: 30 }, (_, index) => field(`.data.key-${index}`));
  const objects = Array.from({ length: 10_000 }, (_, index) =>
    object(`map-${index}`, {
      namespace: `team-${index % 200}`,
      fields,
      forecast: forecast([change(['f:data', 'f:key-0'], { from: `value-${index}.` })]),
    }),
  );
  const { page, problems, titles } = await open(report(objects));
  expect(await titles()).toHaveLength(100);
  await page.locator('#more').click();
  expect(await titles()).toHaveLength(200);
  await page.locator('#search').fill('value-9999.');
  expect(await titles()).toEqual(['ConfigMap team-199/map-9999']);
  expect(await page.locator('#more').isVisible()).toBe(false);
  expect(problems).toEqual([]);
});

test('follows the colour scheme, fits a phone, and can be empty', async () => {
  const background = ({ page }) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const phone = await open(preview, { colorScheme: 'dark', viewport: { width: 375, height: 700 } });
  const empty = await open(report([]), { colorScheme: 'light' });
  expect(await background(phone)).not.toBe(await background(empty));
  expect(await phone.page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  expect(empty.problems).toEqual([]);
});
