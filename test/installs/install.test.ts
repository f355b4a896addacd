import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { mustRun, removeDir, tempDir } from '../support/processes.js';
import { cliEnvironment } from '../support/run-cli.js';
import { api, server } from '../support/shared-server.js';
import { freshClone, npm } from '../packaging/clone.js';

let namespace;

beforeAll(async () => {
  namespace = await api.freshNamespace('packaging');
  const settings = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', namespace } };
  await api.clientSideApply('kubectl-client-side-apply', { ...settings, data: { a: '1', old: '2' } });
  await api.apply('kustomize-controller', { ...settings, data: { a: '1' } });
});

/** Scans by both names, the second through kubectl's plugin lookup. */
async function expectToWork(bin) {
  const home = tempDir('home');
  const PATH = [bin, process.env.PATH].join(delimiter);
  const options = { cwd: home, env: cliEnvironment({ kubeconfig: server.kubeconfig, home, env: { PATH } }) };
  for (const [program, ...prefix] of [[join(bin, 'fieldmend')], [server.kubectl, 'fieldmend']]) {
    const { stdout, stderr } = await mustRun(
      program,
      [...prefix, 'scan', '-n', namespace, '-o', 'json'],
      options,
    );
    expect(JSON.parse(stdout).objects).toMatchObject([{ name: 'settings', status: 'fixable' }]);
    // This is how oclif and Node warn of a missing plugin, module or manifest.
    expect(stderr).not.toMatch(/›|\(node:\d+\)/);
  }
  const { stdout: help } = await mustRun(join(bin, 'fieldmend'), ['--help'], options);
  for (const command of ['scan', 'migrate', 'undo', 'autocomplete']) expect(help).toContain(command);
}

test('from the tarball of npm pack, which holds no stale output and no tests', async () => {
  const [clone, packed, prefix] = [await freshClone(), tempDir('tarball'), tempDir('prefix')];
  mkdirSync(join(clone, 'dist', 'commands'), { recursive: true });
  writeFileSync(join(clone, 'dist', 'commands', 'renamed.js'), 'throw new Error("stale");');
  await npm(clone, 'pack', '--pack-destination', packed);
  removeDir(clone);

  await npm(prefix, 'install', '--global', '--prefix', prefix, join(packed, readdirSync(packed)[0]));
  await expectToWork(join(prefix, 'bin'));
  const isShipped = (path) => existsSync(join(prefix, 'lib', 'node_modules', 'fieldmend', path));
  expect(['LICENSE', 'oclif.manifest.json'].filter((path) => !isShipped(path))).toEqual([]);
  expect(['dist/commands/renamed.js', 'test', 'node_modules/typescript'].filter(isShipped)).toEqual([]);
});

test('from a Git URL, into a project', async () => {
  const [clone, project] = [await freshClone(), tempDir('project')];
  writeFileSync(join(project, 'package.json'), '{"private": true}');
  await npm(project, 'install', `git+file://${clone}`);
  removeDir(clone);
  await expectToWork(join(project, 'node_modules', '.bin'));
});

test('from a Git URL, globally', async () => {
  const [clone, prefix] = [await freshClone(), tempDir('prefix')];
  await npm(prefix, 'install', '--global', '--prefix', prefix, `git+file://${clone}`);
  removeDir(clone);
  await expectToWork(join(prefix, 'bin'));
});
