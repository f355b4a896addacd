// A guard must not hide what it keeps.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'shell-quote';
import { expect, test } from 'vitest';
import { adopted, configMap, deployment, FLUX } from '../support/objects.js';
import { tempDir } from '../support/processes.js';
import { sandbox } from '../support/sandbox.js';
import { api, fieldmend } from '../support/shared-server.js';

const RUN_AS = '.spec.template.spec.containers[name="web"].securityContext.runAsUser';

/** Someone has made a container run as root, and `fix --take-edits` has kept that. */
async function keptByGuard() {
  const { namespace, source } = await sandbox();
  const [git, home] = [deployment(namespace, 'web'), tempDir('home')];
  await api.apply(FLUX, git);
  const containers = [{ name: 'web', securityContext: { runAsUser: 0 } }];
  await api.strategicPatch('kubectl-patch', git, { spec: { template: { spec: { containers } } } });
  const run = (command, ...flags) =>
    fieldmend([command, '-n', namespace, ...source(git), ...flags], { home });
  const fixed = await run('fix', '--take-edits', '--yes');
  const reconcile = async () => (await api.apply(FLUX, git)).spec.template.spec.containers[0];
  expect((await reconcile()).securityContext).toEqual({ runAsUser: 0 });
  return { run, reconcile, home, printed: { fix: fixed.stdout, diff: (await run('diff')).stdout } };
}

test('diff goes on reporting a field that a guard has kept, until --keep accepts it', async () => {
  const { run } = await keptByGuard();
  const { code, json } = await run('diff', '-o', 'json');
  expect([code, json.objects[0].differences]).toMatchObject([
    1,
    [{ path: RUN_AS, by: 'kept', rule: 'protection', attention: true }],
  ]);
  expect((await run('diff', '--keep', 'securityContext')).code).toBe(0);
});

test.each(['fix', 'diff'])('the flag that %s prints removes the field', async (command) => {
  const { run, reconcile, printed } = await keptByGuard();
  await run('fix', '--yes', ...parse(/To remove it, run fix with: (.*)/.exec(printed[command])[1]));
  expect((await reconcile()).securityContext?.runAsUser).toBeUndefined();
  expect((await run('diff')).code).toBe(0);
});

test.each(['fix', 'diff'])('the config line that %s prints accepts the field', async (command) => {
  const { run, home, printed } = await keptByGuard();
  writeFileSync(join(home, 'config.yaml'), /add to the config file: (.*)/.exec(printed[command])[1]);
  expect((await run('diff', '--config', 'config.yaml')).code).toBe(0);
  expect((await run('fix', '--config', 'config.yaml', '--dry-run')).stdout).not.toContain('To accept it');
});

async function afterMigration(oldAndGit, ...flags) {
  const { namespace, run } = await sandbox();
  const [old, git] = oldAndGit(namespace);
  const reconcile = await adopted(api, old, git);
  await run('migrate', '-n', namespace, '--yes', ...flags);
  await reconcile();
  return (await run('diff', '-n', namespace, '--all')).json.objects[0].differences;
}

test('a default that would come back different, and what is held for now, need attention too', async () => {
  const reset = await afterMigration((at) => [
    deployment(at, 'web', { container: { image: 'web:latest' } }),
    deployment(at, 'web'),
  ]);
  expect(reset).toMatchObject([{ live: 'Always', rule: 'changed-default', attention: true }]);

  const held = await afterMigration((at) => [
    configMap(at, 'x', { a: '1', x: '1', y: '1', z: '1' }),
    configMap(at, 'x', { a: '1' }),
  ]);
  expect(held).toMatchObject(Array(3).fill({ by: 'kept', held: true, attention: true }));
});

test('a kept finalizer, and what only --keep has kept, need none', async () => {
  const differences = await afterMigration(
    (at) => [
      configMap(at, 'x', { a: '1', old: '1' }, { finalizers: ['example.com/hold'] }),
      configMap(at, 'x', { a: '1' }),
    ],
    '--keep=data.old',
  );
  expect(differences).toMatchObject(Array(2).fill({ by: 'kept', attention: false }));
});
