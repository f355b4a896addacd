import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { adopted } from '../support/objects.js';
import { startProxy } from '../support/proxy.js';
import { PROJECT_ROOT, runCli } from '../support/run-cli.js';
import { api, server } from '../support/shared-server.js';

const LOGGED = /^\[test\] ((?:GET|PATCH|POST) \S+ \d{3}) \d+ms$/gm;

async function proxied(hook?) {
  const proxy = await startProxy(server, hook);
  onTestFinished(() => proxy.stop());
  return proxy;
}

test('every command that connects takes -v', () => {
  const { commands } = JSON.parse(readFileSync(join(PROJECT_ROOT, 'oclif.manifest.json'), 'utf8'));
  const connecting = Object.values(commands).filter(({ flags }) => flags.kubeconfig);
  expect(connecting.map(({ id }) => id)).toContain('undo');
  expect(connecting.filter(({ flags }) => flags.verbose?.char !== 'v')).toEqual([]);
});

test('each request of a migration is logged once, with no body or credential', async () => {
  const namespace = await api.freshNamespace();
  const value = Buffer.from('do-not-print').toString('base64');
  const git = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db', namespace }, data: { a: value } };
  await adopted(api, { ...git, data: { a: value, old: value } }, git);
  const { kubeconfig, requests } = await proxied();

  const args = ['migrate', 'secret', '-n', namespace, '--yes', '-o', 'json', '-v'];
  const { json, stderr } = await runCli(args, { kubeconfig });
  expect(json.objects).toMatchObject([{ name: 'db', status: 'migrated' }]);
  const sent = requests.map(
    (each) => `${each.method} ${each.path}${each.dryRun ? '?dryRun=All' : ''} ${each.status}`,
  );
  expect([...stderr.matchAll(LOGGED)].map(([, line]) => line).sort()).toEqual(sent.sort());
  expect(sent).toContain(`PATCH /api/v1/namespaces/${namespace}/secrets/db 200`);
  for (const secret of [value, 'do-not-print', server.token]) expect(stderr).not.toContain(secret);
});

test('each retry is logged after its cause', async () => {
  const path = '/api/v1/namespaces/default/services';
  const faults = [(actions) => actions.fail(429, 'do-not-print'), (actions) => actions.reset()];
  const { kubeconfig } = await proxied(
    (request, actions) => request.path === path && faults.shift()?.(actions),
  );
  const { stderr } = await runCli(['scan', 'svc', '-v'], { kubeconfig });
  const lines = stderr.split('\n').filter((line) => line.includes(path));
  expect(lines.map((line) => line.replace(path, 'P').replace(/\d+ms/, 'T'))).toEqual([
    '[test] GET P 429 T',
    '[test] retrying GET P in T (try 2)',
    expect.stringMatching(/^\[test\] GET P failed \(the connection was lost: .*\) T$/),
    '[test] retrying GET P in T (try 3)',
    '[test] GET P 200 T',
  ]);
  expect((await runCli(['scan', 'svc'], { kubeconfig })).stderr).not.toContain('GET');
});
