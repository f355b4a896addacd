import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { adopted, deployment } from '../support/objects.js';
import { tempDir } from '../support/processes.js';
import { api, fieldmend } from '../support/shared-server.js';

const CREDENTIALS = { AWS_SECRET_ACCESS_KEY: 'hunter1', SMTP_PW: 'hunter2', DB: 'scott/hunter3@db' };
let namespace;

beforeAll(async () => {
  namespace = await api.freshNamespace('leaks');
  const values = { ...CREDENTIALS, GREETING: 'open-sesame', WORKERS: '4817' };
  const env = Object.entries(values).map(([name, value]) => ({ name, value }));
  const args = ['--db-password', 'hunter4'];
  await adopted(
    api,
    deployment(namespace, 'web', { container: { env, args } }),
    deployment(namespace, 'web'),
  );
});

const preview = (flags, options?) =>
  fieldmend(['migrate', 'deploy', '-n', namespace, '--dry-run', ...flags], options);

test.each([
  ['table', true],
  ['wide', true],
  ['markdown', false],
  ['html', false],
])('%s hides credentials, and shows free text: %s', async (format, showsFreeText) => {
  const { stdout, stderr } = await preview(['-o', format]);
  expect(stdout + stderr).not.toContain('hunter');
  expect(stdout.includes('open-sesame')).toBe(showsFreeText);
  expect(stdout).toContain('4817');
  expect(stdout).toContain('--no-hide-values');
  expect((await preview(['-o', format, '--no-hide-values'])).stdout).toContain('hunter2');
});

test('explain hides credentials too', async () => {
  const explain = async (...flags) =>
    (await fieldmend(['explain', 'deploy/web', '-n', namespace, ...flags])).stdout;
  expect(await explain()).not.toContain('hunter');
  expect(await explain()).toContain('open-sesame');
  expect(await explain('args[1]')).not.toContain('hunter');
  expect(await explain('--no-hide-values')).toContain('hunter4');
});

test.skipIf(process.platform === 'win32')('only its owner can read a report, new or replaced', async () => {
  const home = tempDir('home');
  writeFileSync(join(home, 'old.csv'), 'x'.repeat(100_000), { mode: 0o644 });
  await preview(['--report=json=new.json', '--report=csv=old.csv'], { home });
  for (const name of ['new.json', 'old.csv']) {
    expect(statSync(join(home, name)).mode & 0o777).toBe(0o600);
    expect(readFileSync(join(home, name), 'utf8')).toMatch(/hunter1[^]*\n$/);
  }
});
