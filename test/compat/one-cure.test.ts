// With each real deployer: `check` agrees with the deploy, and one `fix` leaves `diff` empty.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { folderWith } from '../support/files.js';
import { mustRun, nextSecond } from '../support/processes.js';
import { cliEnvironment } from '../support/run-cli.js';
import { programs } from './programs.js';
import { deployment, envOf, managersOf, startWorkbench, writeChart, writeSource } from './workbench.js';

let bench;

beforeAll(async () => {
  bench = await startWorkbench();
});

afterAll(() => bench?.stop());

const withReplicas = (manifest, replicas) => ({ ...manifest, spec: { ...manifest.spec, replicas } });
const FIX = ['fix', '--take-edits', '--wait=0', '--yes'];

/** A Deployment, the manifest that follows it, and a way to edit it by hand. */
async function shop() {
  const namespace = await bench.api.freshNamespace('shop');
  const [first, next] = ['1', '2'].map((LEVEL) => withReplicas(deployment(namespace, { LEVEL }), 2));
  async function editByHand() {
    await bench.kubectl(['set', 'env', 'deployment/web', 'DEBUG=1', '-n', namespace]);
    await bench.kubectl(['scale', 'deployment/web', '--replicas=5', '-n', namespace]);
  }
  async function expectAsDeployed() {
    const live = await bench.api.get(next);
    expect([envOf(live), live.spec.replicas]).toEqual([{ LEVEL: '2' }, 2]);
    await bench.fieldmend(['diff', '-n', namespace, '--source', writeSource(next)]);
    return live;
  }
  return { namespace, first, next, editByHand, expectAsDeployed };
}

test('Helm 3 to Helm 4', async () => {
  const { namespace, first, next, editByHand, expectAsDeployed } = await shop();
  await bench.helm3(['install', 'web', writeChart(first), '-n', namespace]);
  await editByHand();
  const upgrade = ['upgrade', 'web', writeChart(next), '-n', namespace, '--server-side=true'];
  const command = ['--', await programs.helm4(), ...upgrade];
  const run = (args, code?) => bench.fieldmend(args, code, command);

  expect((await run(['check'], 1)).verdicts.conflict).toBe(1);
  const { generation } = (await bench.api.get(next)).metadata;
  await run(FIX);
  await run(['check']);
  await bench.helm4(upgrade);
  const live = await expectAsDeployed();
  expect([managersOf(live), live.metadata.generation]).toEqual([['helm/Apply'], generation + 1]);
});

test.each([
  ['client-side', [], 0],
  ['server-side', ['--server-side'], 1],
  ['server-side, as a pipeline', ['--server-side', '--field-manager=ci'], 1],
])('kubectl, %s', async (_, flags, verdict) => {
  const { first, next, editByHand, expectAsDeployed } = await shop();
  const apply = (manifest) => ['apply', '-f', writeSource(manifest), ...flags];
  await bench.kubectl(apply(first));
  await editByHand();
  const command = ['--', bench.plane.kubectl, ...apply(next)];

  await bench.fieldmend(['check'], verdict, command);
  await bench.fieldmend(['check', writeSource(next)], verdict);
  if (verdict === 1) await expect(bench.kubectl(apply(next))).rejects.toThrow('conflict');
  await bench.fieldmend(FIX, 0, command);
  await bench.kubectl(apply(next));
  await expectAsDeployed();
});

test('a kubectl command that only patches displaces nobody', async () => {
  const { namespace, first, editByHand } = await shop();
  await bench.helm4(['install', 'web', writeChart(first), '-n', namespace]);
  await editByHand();
  const patch = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: first.metadata,
    spec: { replicas: 3 },
  };
  const apply = ['apply', '--server-side', '--field-manager=tuner', '-f', writeSource(patch)];

  await bench.fieldmend(FIX, 0, ['--', bench.plane.kubectl, ...apply]);
  await bench.kubectl(apply);
  const live = await bench.api.get(first);
  expect([envOf(live), live.spec.replicas]).toEqual([{ LEVEL: '1', DEBUG: '1' }, 3]);
  expect(managersOf(live)).toContain('helm/Apply');
});

test('OpenTofu', async () => {
  const { first, next, editByHand, expectAsDeployed } = await shop();
  const bin = await programs.openTofu();
  const cwd = folderWith({
    'main.tf': `
      terraform {
        required_providers {
          kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }
        }
      }
      provider "kubernetes" { config_path = "${bench.plane.kubeconfig}" }
      resource "kubernetes_manifest" "web" { manifest = jsondecode(file("web.json")) }`,
  });
  const env = cliEnvironment({ kubeconfig: bench.plane.kubeconfig });
  const tofu = (...args) => mustRun(join(bin, 'tofu'), [...args, '-no-color'], { cwd, env });
  async function apply(manifest) {
    writeFileSync(join(cwd, 'web.json'), JSON.stringify(manifest));
    await tofu('apply', '-auto-approve').finally(nextSecond);
  }
  await tofu('init', `-plugin-dir=${join(bin, '..', 'plugins')}`);
  await apply(first);
  await editByHand();

  const source = writeSource(next);
  const { objects } = await bench.fieldmend(['check', source], 1);
  expect(objects).toMatchObject([{ target: 'Terraform', inferred: true, apply: { verdict: 'conflict' } }]);
  await expect(apply(next)).rejects.toThrow('conflict');
  await bench.fieldmend([...FIX, '-n', next.metadata.namespace, '--source', source]);
  expect(envOf(await bench.api.get(next)), 'at once').toEqual({ LEVEL: '1' });
  await apply(next);
  await expectAsDeployed();
});
