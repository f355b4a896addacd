import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { run, start, waitFor } from '../support/processes.js';
import { cliEnvironment } from '../support/run-cli.js';
import { freshClone, npm, shellEnvironment } from './clone.js';

let clone;

beforeAll(async () => {
  clone = await freshClone();
});

test('npm run demo, on a fresh clone, shows a field pruned, an upgrade cured, an object left behind and a volume at risk', async () => {
  const { stdout } = await npm(clone, 'run', 'demo');
  const [before, diff, after, undone, check, cured, inventory, deletion] = stdout.split(/^\$ fieldmend .*$/m);
  expect(before).toContain('env: LOG_LEVEL, LEGACY_CHECKOUT   replicas: 5');
  expect(diff).toContain('from a former deployer (helm');
  expect(after).toContain('env: LOG_LEVEL   replicas: 5');
  expect(undone).toContain('env: LOG_LEVEL, LEGACY_CHECKOUT   replicas: 5');
  expect(undone).toContain('conflict with "kubectl"');
  expect(check).toContain('fieldmend fix deployment.apps/web -n billing');
  expect(cured).toContain('The upgrade passes.   replicas: 2');
  expect(inventory).toMatch(/Left behind[^]*Service ledger\/admin/);
  expect(deletion).toMatch(/needs --allow-delete.*\n.*PersistentVolumeClaim ledger\/data/);
});

test('with --keep the printed commands work, and Ctrl-C leaves nothing behind', async () => {
  // In a process group of its own, as under a terminal.
  const demo = start('npm', ['run', 'demo', '--', '--keep'], {
    cwd: clone,
    env: shellEnvironment(),
    detached: true,
  });
  const isRunning = () => demo.child.exitCode === null && demo.child.signalCode === null;
  const interrupt = () => isRunning() && process.kill(-demo.child.pid, 'SIGINT');
  onTestFinished(() => void interrupt());
  const isDone = () => demo.output.stdout.includes('not yet fixed') || !isRunning();
  await waitFor('the demo', isDone, { timeout: 600_000 });
  expect(isRunning(), demo.output.stderr).toBe(true);

  const [commands, kubeconfig] = /^export KUBECONFIG=(.*)\n(?:.+\n)+/m.exec(demo.output.stdout);
  const { stdout } = await run('sh', ['-ec', commands], { env: cliEnvironment() });
  expect(stdout).toContain('from a former deployer (helm');

  const { server } = JSON.parse(readFileSync(kubeconfig, 'utf8')).clusters[0].cluster;
  interrupt();
  await demo.result;
  expect(existsSync(dirname(kubeconfig))).toBe(false);
  await expect(fetch(server)).rejects.toMatchObject({ cause: { code: 'ECONNREFUSED' } });
});
