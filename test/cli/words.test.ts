import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parseDuration } from '../../src/cli/flags.js';
import { replayCommands } from '../../src/cli/replay.js';
import { shellCommand } from '../../src/model/text/shell.js';

test('durations read as in kubectl', () => {
  expect(['0', '90', '1m30s', '1.5h', '250ms'].map(parseDuration)).toEqual([
    0, 90_000, 90_000, 5_400_000, 250,
  ]);
  for (const bad of ['', 'soon', '5d', '-1s', '1m30'])
    expect(() => parseDuration(bad)).toThrow(/not a duration/);
});

test('a printed command gives a shell back the same words, and a terminal no control character', () => {
  const words = [
    'a b',
    "it's",
    '$(id)',
    '.env[name="A"]',
    '*',
    'line\nbreak',
    "\u001b[2J\\'",
    '\u202eevil',
    '',
  ];
  const command = shellCommand(['printf', '%s\\0', ...words]);
  expect(command).not.toMatch(/[\p{Cc}\p{Cf}]/u);
  expect(execFileSync('bash', ['-c', command], { encoding: 'utf8' }).split('\0').slice(0, -1)).toEqual(words);
});

test("one object's choices are never replayed on another of its kind", () => {
  const done = (kind, namespace, name, keep = []) => ({
    object: { apiVersion: 'v1', kind, namespace, name },
    choices: { keep, take: [] },
  });
  const session = [
    done('ConfigMap', 'shop', 'a', ['.data.x']),
    done('ConfigMap', 'shop', 'b'),
    done('Service', 'shop', 'c'),
    done('Service', 'mail', 'd'),
  ];
  expect(replayCommands(session, { orphans: true, context: 'prod' }).map(({ command }) => command)).toEqual([
    'fieldmend fix configmap/a service/c -n shop --orphans --context prod --keep ConfigMap:.data.x --yes',
    'fieldmend fix configmap/b -n shop --orphans --context prod --yes',
    'fieldmend fix service/d -n mail --orphans --context prod --yes',
  ]);
});
