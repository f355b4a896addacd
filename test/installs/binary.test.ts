import { createHash } from 'node:crypto';
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { spawn as spawnTerminal } from '@lydell/node-pty';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { FORMATS } from '../../src/report/formats/formats.js';
import { adopted, ARGO, configMap, KUBECTL, managersOf } from '../support/objects.js';
import { mustRun, run, tempDir, waitFor } from '../support/processes.js';
import { CLI, cliEnvironment, PROJECT_ROOT } from '../support/run-cli.js';
import { api, server } from '../support/shared-server.js';
import { condaTool } from '../support/tools.js';
import { shellEnvironment } from '../packaging/clone.js';

const RELEASE = join(PROJECT_ROOT, 'release');
const { version } = JSON.parse(readFileSync(join(PROJECT_ROOT, 'package.json'), 'utf8'));
let archive, bin, options;

// The binary is alone on PATH, far from the checkout.
beforeAll(async () => {
  // `npm run build:binary` would also rebuild dist/, which other tests are running.
  await mustRun(process.execPath, ['scripts/release/binary.js'], {
    cwd: PROJECT_ROOT,
    env: shellEnvironment(),
  });
  archive = basename((await script('archive')).stdout.trim());
  const home = tempDir('home');
  bin = tempDir('bin');
  copyFileSync(join(RELEASE, 'fieldmend'), join(bin, 'fieldmend'));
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
  await adopted(api, { ...git, data: { a: '1', old: '古い' } }, git, ARGO);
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
  expect(await managers()).toEqual([ARGO]);
  expect(await objectsOf(0, 'undo', '--yes')).toHaveLength(1);
  expect(await managers()).toEqual([KUBECTL, ARGO].sort());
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
  expect(await managers()).toEqual([ARGO]);
});

test('is released as an archive that the checksums and the krew manifest describe', async () => {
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

test('installs with krew from its manifest, and then repairs an object as a kubectl plugin', async () => {
  const folder = tempDir('release');
  copyFileSync(join(RELEASE, archive), join(folder, archive));
  await script('krew', folder, 'https://example.com/fieldmend', `v${version}`);

  const home = tempDir('home');
  const krew = await condaTool('kubectl-krew=0.5.0', 'kubectl-krew');
  const PATH = [join(home, '.krew', 'bin'), dirname(krew)].join(delimiter);
  const env = cliEnvironment({
    kubeconfig: server.kubeconfig,
    home,
    env: { PATH, KREW_NO_UPGRADE_CHECK: '1' },
  });
  const kubectl = (...args) => mustRun(server.kubectl, args, { cwd: folder, env });
  await kubectl('krew', 'install', '--manifest=fieldmend.yaml', `--archive=${archive}`);

  const { namespace, git } = await staleConfigMap();
  await expect(kubectl('fieldmend', 'diff', '-n', namespace)).rejects.toThrow('exited with 1');
  await kubectl('fieldmend', 'fix', '-n', namespace, '--now', '--yes');
  await kubectl('fieldmend', 'diff', '-n', namespace);
  expect((await api.get(git)).data).toEqual({ a: '1' });
  await kubectl('fieldmend', 'undo', '--restore-values', '--yes');
  expect((await api.get(git)).data).toEqual({ a: '1', old: '古い' });
});
