// What a report advises must be true, and must work as it is printed.
import { expect, test } from 'vitest';
import { deployment, envOf, FLUX } from '../support/objects.js';
import { nextSecond } from '../support/processes.js';
import { sandbox } from '../support/sandbox.js';
import { api, fieldmend } from '../support/shared-server.js';

const OLD = '.spec.template.spec.containers[name="web"].env[name="OLD"]';

/** A Deployment that Velero restored with a variable which its manifest no longer has. */
async function restored() {
  const box = await sandbox();
  const git = deployment(box.namespace, 'web', { env: ['KEEP'] });
  await api.create('velero-server', deployment(box.namespace, 'web', { env: ['KEEP', 'OLD'] }));
  await nextSecond();
  await api.apply(FLUX, git);
  return { ...box, git, scope: ['deploy/web', '-n', box.namespace] };
}

test("a restore's fields are not called hand edits, and its defaults are not listed", async () => {
  const { git, scope, source } = await restored();
  const { stdout } = await fieldmend(['fix', ...scope, ...source(git), '--dry-run']);
  expect(stdout).toContain('Stays, though not in your manifests: 1 restored field\n');
  expect(stdout).toContain('brought back by velero-server; take with --take-edits');
  expect(stdout).not.toMatch(/by hand|dnsPolicy/);
});

test('a restore that owns only defaults leaves nothing to review', async () => {
  const { namespace, source, run } = await sandbox();
  const git = deployment(namespace, 'web', { env: ['KEEP'] });
  await api.create('velero-server', git);
  await nextSecond();
  await api.apply(FLUX, git);
  await run('fix', 'deploy/web', '-n', namespace, ...source(git), '--yes');
  for (const command of [['fix', '--dry-run'], ['scan']]) {
    const { json } = await run(...command, 'deploy/web', '-n', namespace);
    expect(json.summary).toMatchObject({ clean: 1, review: 0 });
  }
});

test('--take with part of a path names the whole one, which then works', async () => {
  const { git, scope, source, run } = await restored();
  const fix = (path) => run('fix', ...scope, ...source(git), '--take', path, '--yes');
  expect((await fix('env[OLD]')).json.warnings).toEqual([
    expect.stringContaining(`Did you mean --take '${OLD}'?`),
  ]);
  expect((await fix(OLD)).json.warnings).toEqual([]);
  await api.apply(FLUX, git);
  expect(envOf(await api.get(git))).toEqual(['KEEP']);
});

test('a next step that reads standard input says so', async () => {
  const { git, scope } = await restored();
  const { json } = await fieldmend(['diff', ...scope, '--source', '-', '-o', 'json'], {
    stdin: JSON.stringify(git),
  });
  const piped = expect.objectContaining({ purpose: expect.stringContaining('same manifests piped in') });
  expect(json.next).toEqual([piped, piped]);
});
