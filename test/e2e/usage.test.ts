import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { run } from '../support/processes.js';
import { CLI, cliEnvironment, runCli } from '../support/run-cli.js';
import { api, server } from '../support/shared-server.js';
import { exited, staleShop } from './stale-shop.js';

const fieldmend = (args, options?) => runCli(args, { kubeconfig: server.kubeconfig, ...options });
const inShell = (script, ...args) =>
  run('bash', ['-c', script, 'bash', process.execPath, CLI, ...args], {
    env: cliEnvironment({ kubeconfig: server.kubeconfig }),
  });

test.each(['--yes=false', '-y=false', '--dry-run=server'])('%s is refused, not turned on', async (flag) => {
  const shop = await staleShop({ server, api }, ['a']);
  const result = await shop.run('migrate', 'cm', 'a', '-n', shop.namespace, flag);
  exited(2, result);
  expect(result.stderr).toContain(`${flag.split('=')[0]} takes no value`);
  await shop.expectUnwritten('a');
});

test.each([
  [['-n', 'shop', 'scan'], /Flags go after the command/],
  [['explain'], /^Error: Missing 1 required arg: object TYPE\/NAME\n/],
  [['scan', '--strict'], /^Error: All of .* --strict: --check\n/],
])('%j says what is wrong, and no more', async (args, message) => {
  expect(await fieldmend(args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

test('a --request-timeout of months is not one of a millisecond', async () => {
  const result = await fieldmend(['scan', 'cm', '--request-timeout=2000h']);
  expect(result).toMatchObject({ code: 0, stderr: '' });
});

test.runIf(existsSync('/dev/full'))('output that cannot be written never looks like a finding', async () => {
  const { code, stderr } = await inShell('"$@" > /dev/full', 'scan', 'cm', '--check');
  expect(code).toBe(2);
  expect(stderr).toMatch(/^Error: The output could not be written: ENOSPC.*\nFree some space.*\n$/);
  expect((await inShell('"$@" 2> /dev/full', 'scan', 'nonsense', '--check')).code).toBe(2);
});

test('a run uses nothing that a later Node warns of', async () => {
  const env = { NODE_OPTIONS: '--pending-deprecation' };
  const { code, stderr } = await fieldmend(['scan', 'limitranges'], { env });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
});

const PASSWORD = 'MARKERs3cret';
const HELM = ['helm', 'upgrade', 'web', './chart', '--set', `password=${PASSWORD}`];

test.each([
  ['as one word', ['check', '--', HELM.join(' ')]],
  ['as one word, with no dashes', ['diff', HELM.join(' ')]],
  ['as the value of a flag', ['fix', `--source=${HELM.join(' ')}`]],
  ['to a shell', ['check', '--', 'sh', '-c', HELM.join(' ')]],
  ['to a script', ['check', '--', `PASSWORD=${PASSWORD}`, './deploy.sh']],
  ['to a command that takes none', ['undo', '--', ...HELM]],
  ['with its flags before the dashes', ['check', `--set=password=${PASSWORD}`, `-p${PASSWORD}`]],
  ['together with the name of the command', [`check -- ${HELM.join(' ')}`]],
  ['as too many arguments', ['verify', 'one', PASSWORD]],
  ['as a URL', ['check', `https://ci:${PASSWORD}@git.example.test/shop.yaml`]],
])('no error repeats a command line that is given %s', async (_, args) => {
  const { code, stdout, stderr } = await fieldmend(args);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^Error: .*\n./)]);
  expect(stdout + stderr).not.toContain('MARKER');
});
