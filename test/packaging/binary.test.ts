import { createHash } from 'node:crypto';
import { copyFileSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { spawn as spawnTerminal } from '@lydell/node-pty';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { FORMATS } from '../../src/report/formats/formats.js';
import { adopted, configMap, FLUX, KUBECTL, managersOf } from '../support/objects.js';
import { mustRun, run, tempDir, waitFor } from '../support/processes.js';
import { CLI, cliEnvironment, PROJECT_ROOT } from '../support/run-cli.js';
import { api, server } from '../support/shared-server.js';
import { npm } from './clone.js';

const RELEASE = join(PROJECT_ROOT, 'release');
const { version } = JSON.parse(readFileSync(join(PROJECT_ROOT, 'package.json'), 'utf8'));
let bin, options;

// The binary is alone on PATH, far from the checkout.
beforeAll(async () => {
  await npm(PROJECT_ROOT, 'run', 'build:binary');
  const home = tempDir('home');
  bin = tempDir('bin');
  copyFileSync(join(RELEASE, 'fieldmend'), join(bin, 'fieldmend'));
  symlinkSync('fieldmend', join(bin, 'kubectl-fieldmend'));
  const env = { PATH: bin, SHELL: '/bin/bash' };
  options = { cwd: home, env: cliEnvironment({ kubeconfig: server.kubeconfig, home, env }) };
});

const binary = (...args) => run('fieldmend', args, options);
const installed = (...args) => run(process.execPath, [CLI, ...args], options);
const script = (name, ...args) =>
  run(process.execPath, [`scripts/release/${name}.js`, ...args], { cwd: PROJECT_ROOT });

async function objectsOf(expectedCode, ...args) {
  const { code, stdout, stderr } = await binary(...args, '-o', 'json');
  expect(code, stdout + stderr).toBe(expectedCode);
  return JSON.parse(stdout).objects;
}

async function staleConfigMap() {
  const namespace = await api.freshNamespace('binary');
  const git = configMap(namespace, 'settings', { a: '1' });
  await adopted(api, { ...git, data: { a: '1', old: '古い' } }, git);
  return { namespace, git, managers: async () => managersOf(await api.get(git)) };
}

test('scans, checks, migrates and undoes where there is no Node', async () => {
  const { namespace, git, managers } = await staleConfigMap();
  expect(await objectsOf(0, 'scan', '-n', namespace)).toMatchObject([
    { name: 'settings', status: 'fixable' },
  ]);

  writeFileSync(join(options.cwd, 'next.json'), JSON.stringify({ ...git, data: {} }));
  expect(await objectsOf(1, 'check', 'next.json')).toMatchObject([{ apply: { verdict: 'stuck' } }]);

  expect(await objectsOf(0, 'migrate', '-n', namespace, '--yes')).toMatchObject([{ status: 'migrated' }]);
  expect(await managers()).toEqual([FLUX]);
  expect(await objectsOf(0, 'undo', '--yes')).toHaveLength(1);
  expect(await managers()).toEqual([KUBECTL, FLUX]);
});

test('prints what the npm package prints, for each command and format', async () => {
  const { namespace } = await staleConfigMap();
  const commands = readdirSync(join(PROJECT_ROOT, 'commands')).map((file) => basename(file, '.ts'));
  for (const args of [
    ['--help'],
    ['--version'],
    ['scna'],
    ['help', 'scan'],
    ['autocomplete', 'bash'],
    ['explain', 'cm/settings', '-n', namespace],
    // A wrong flag is found by the command itself, so this loads each one.
    ...commands.flatMap((command) => [
      [command, '--help'],
      [command, '--no-such-flag'],
    ]),
    ...FORMATS.map((format) => ['migrate', 'cm', '-n', namespace, '--dry-run', '-o', format]),
  ]) {
    const [ours, theirs] = [await binary(...args), await installed(...args)];
    expect(ours.stdout + ours.stderr).not.toBe('');
    // The page holds its script as each build compiled it, and that script's hash.
    const plain = ({ code, stdout, stderr }) => ({
      code,
      stderr,
      stdout: stdout.replace(/<script>[^]*|script-src \S+/g, ''),
    });
    expect(plain(ours), args.join(' ')).toEqual(plain(theirs));
  }
});

test('asks its questions on a terminal', async () => {
  const { namespace, managers } = await staleConfigMap();
  const terminal = spawnTerminal(join(bin, 'fieldmend'), ['fix', 'cm', '-n', namespace], options);
  onTestFinished(() => terminal.kill());
  let screen = '';
  terminal.onData((text) => (screen += stripVTControlCharacters(text)));
  const exited = new Promise((resolve) => terminal.onExit(resolve));
  await waitFor('the question', () => screen.includes('(1/1)'));
  terminal.write('y\r');
  expect(await exited, screen).toMatchObject({ exitCode: 0 });
  expect(await managers()).toEqual([FLUX]);
});

test('is a kubectl plugin', async () => {
  const { namespace } = await staleConfigMap();
  const { stdout } = await mustRun(
    server.kubectl,
    ['fieldmend', 'scan', '-n', namespace, '-o', 'json'],
    options,
  );
  expect(JSON.parse(stdout).objects).toMatchObject([{ name: 'settings', status: 'fixable' }]);
});

test('is released as an archive that the checksums and the krew manifest describe', async () => {
  const archive = basename((await script('archive')).stdout.trim());
  const folder = tempDir('release');
  copyFileSync(join(RELEASE, archive), join(folder, archive));
  const forWindows = `fieldmend_${version}_windows_amd64.tar.gz`;
  writeFileSync(join(folder, forWindows), 'built elsewhere');
  const { stdout: listing } = await mustRun('tar', ['-tvzf', join(folder, archive)]);
  expect(listing).toMatch(/^-rwxr-xr-x .* fieldmend\n-.* LICENSE\n-.* THIRD-PARTY-NOTICES\n$/);

  const home = 'https://example.com/fieldmend';
  expect(await script('krew', folder, home, 'v0.0.0')).toMatchObject({ code: 2 });
  expect(await script('krew', folder, home, `v${version}`)).toMatchObject({ code: 0 });
  const sumOf = (name) =>
    createHash('sha256')
      .update(readFileSync(join(folder, name)))
      .digest('hex');
  const platform = (name, bin) => {
    const [, , os, arch] = basename(name, '.tar.gz').split('_');
    const uri = `${home}/releases/download/v${version}/${name}`;
    return { selector: { matchLabels: { os, arch } }, uri, sha256: sumOf(name), bin };
  };
  expect(parse(readFileSync(join(folder, 'fieldmend.yaml'), 'utf8')).spec).toMatchObject({
    version: `v${version}`,
    platforms: [platform(archive, 'fieldmend'), platform(forWindows, 'fieldmend.exe')],
  });
  expect(readFileSync(join(folder, 'checksums.txt'), 'utf8')).toBe(
    `${sumOf(archive)}  ${archive}\n${sumOf(forWindows)}  ${forWindows}\n`,
  );
});
