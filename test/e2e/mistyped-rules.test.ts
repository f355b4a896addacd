import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { adopted, configMap } from '../support/objects.js';
import { tempDir } from '../support/processes.js';
import { api, fieldmend } from '../support/shared-server.js';

/** Deletes a ConfigMap's leftover `.data.old` under a config. */
async function migrateUnder(config) {
  const [namespace, home] = [await api.freshNamespace('rules'), tempDir('home')];
  const git = configMap(namespace, 'web', { a: '1' });
  await adopted(api, configMap(namespace, 'web', { a: '1', old: '1' }), git);
  writeFileSync(join(home, 'config.json'), JSON.stringify(config));
  const args = ['migrate', 'cm', '-n', namespace, '--now', '--yes', '--config=config.json', '-o', 'json'];
  const { code, stderr } = await fieldmend(args, { home });
  return { code, stderr, isKept: 'old' in (await api.get(git)).data };
}

test.each([
  ...['ConfigMpa', 'CofigMp', 'config-map', 'Confg*', 'ConfigMap.v1', 'configmaps.core'].map((kind) => ({
    keep: [{ kind, path: '.data.old' }],
  })),
  { keep: [{ kind: 'ConfgMap', path: '.Data.old' }] },
  { ignore: [{ kind: 'ConfgMap' }] },
])('a mistyped kind stops the run: %j', async (config) => {
  const stderr = expect.stringContaining('Did you mean kind: ConfigMap?');
  expect(await migrateUnder(config)).toEqual({ code: 2, isKept: true, stderr });
});

test.each([
  ['another type of the cluster', { kind: 'Secret' }, ''],
  ['a slip in a rule for another object', { kind: 'ConfgMap', name: 'other' }, ''],
  ['a slip in a rule for another field', { kind: 'ConfgMap', path: '.data.a' }, ''],
  ['a type of another cluster', { kind: 'ConfigMap.example.org' }, 'protects nothing'],
])('%s does not', async (_, rule, warning) => {
  const { code, isKept, stderr } = await migrateUnder({ keep: [{ path: '.data.old', ...rule }] });
  expect([code, isKept]).toEqual([0, false]);
  expect(/protects nothing|$/.exec(stderr)[0]).toBe(warning);
});
