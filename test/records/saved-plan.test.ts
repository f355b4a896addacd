import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { readPlan, writePlan } from '../../src/records/plan/saved-plan.js';
import { tempDir } from '../support/processes.js';

// Written by a real run. Every later release must read it, so it is never made again.
const FIXTURE = fileURLToPath(new URL('fixtures/plan-v1.json', import.meta.url));
const text = readFileSync(FIXTURE, 'utf8');
const { format, version, ...plan } = JSON.parse(text);
const [flags] = plan.objects;

const freshPath = () => join(tempDir(), 'plan.json');
const edited = (changes) => JSON.stringify({ format, version, ...plan, ...changes });

it('reads a version 1 plan whole', async () => {
  expect(plan.objects.map(({ name }) => name)).toEqual(['flags', 'frozen', 'web', 'login']);
  expect(await readPlan(FIXTURE)).toEqual(plan);
});

it('writes a private file that reads back the same, over an earlier plan', async () => {
  const path = freshPath();
  await writePlan(path, plan);
  const changes = [{ path: '.spec.big', elements: ['f:spec', 'f:big'], from: 9007199254740993n, to: null }];
  const shorter = { ...plan, objects: [{ ...flags, forecast: { ...flags.forecast, changes } }] };
  await writePlan(path, shorter);
  expect(await readPlan(path)).toEqual(shorter);
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

it('replaces no other file', async () => {
  const path = freshPath();
  writeFileSync(path, '# How we use fieldmend-plan files\n');
  await expect(writePlan(path, plan)).rejects.toThrow(`${path} exists and is not a plan`);
  expect(readFileSync(path, 'utf8')).toContain('How we use');
  await expect(writePlan(join(path, 'below.json'), plan)).rejects.toThrow('Cannot write the plan');
});

it.each([
  ['empty', '', 'not complete JSON'],
  ['truncated', text.slice(0, -3), 'may have been truncated'],
  ['a report', '{"schemaVersion":1,"objects":[]}', 'is not a fieldmend plan'],
  [
    'of a newer format',
    edited({ version: 3, objects: {} }),
    'has format version 3, and this release reads up to 2',
  ],
  ['without its cluster', edited({ cluster: undefined }), 'is corrupt: cluster'],
  ['without a forecast', edited({ objects: [{ ...flags, forecast: undefined }] }), 'objects.0.forecast'],
  ['listing an object twice', edited({ objects: [flags, flags] }), 'lists an object twice'],
  [
    'unprotecting `rejected`',
    edited({ policy: { ...plan.policy, unprotect: ['rejected'] } }),
    'policy.unprotect.0',
  ],
  ['holding a broken field set', text.replace('"f:mode"', '"mode"'), 'not a field set'],
])('refuses a file that is %s, by name and cause', async (_, content, cause) => {
  const path = freshPath();
  writeFileSync(path, content);
  const error = await readPlan(path).catch((thrown) => thrown);
  expect(error.name).toBe('UsageError');
  expect(error.message).toContain(path);
  expect(error.message).toContain(cause);
});

it('leaves the earlier plan whole where a write fails', async () => {
  const path = join(tempDir('plan'), 'plan.json');
  await writePlan(path, plan);
  const earlier = readFileSync(path, 'utf8');
  mkdirSync(`${path}.${process.pid}.tmp`);
  await expect(writePlan(path, { ...plan, objects: [] })).rejects.toThrow('Cannot write the plan');
  expect(readFileSync(path, 'utf8')).toBe(earlier);
});
