// Runs the commands of the README and of each job's page in a shell, with the real programs, and holds the pages to
// what is printed. Only Flux's controller and Velero are played, by the requests that they would send.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../support/files.js';
import { claim, configMap, FLUX, service } from '../support/objects.js';
import { nextSecond, tempDir } from '../support/processes.js';
import { expectShown, readSections } from '../support/transcripts.js';
import { pathWithRenderers, startArgoCd } from './argocd-server.js';
import { freshCheckout, installFluxCrds } from './checkouts.js';
import { startControllers } from './controllers.js';
import { programs } from './programs.js';
import { deployment, envOf, managersOf, startWorkbench } from './workbench.js';

const EXAMPLE_ID = '3f9a1c2e';

let bench, controllers;

beforeAll(async () => {
  bench = await startWorkbench();
  await installFluxCrds(bench);
  controllers = await startControllers(bench);
});

afterAll(async () => {
  await controllers?.stop();
  await bench?.stop();
});

function web(namespace, env = {}, replicas = 2) {
  const manifest = deployment(namespace, { LOG_LEVEL: 'info', ...env });
  return { ...manifest, spec: { ...manifest.spec, replicas } };
}

const chartOf = (manifest) => ({
  'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
  'chart/templates/web.yaml': manifest,
});

const overlayOf = (manifest) => ({
  'overlays/prod/kustomization.yaml': 'resources: [web.yaml]\n',
  'overlays/prod/web.yaml': manifest,
});

/** The pages' example of a run's id stands for the cluster's latest run. */
async function withRealId(command) {
  if (!command.includes(EXAMPLE_ID)) return command;
  const { runs } = await bench.fieldmend(['history']);
  return command.replace(EXAMPLE_ID, runs[0].id);
}

/** A reader of the page, in a folder that holds `files`. Every command of the page must have been run by the end. */
function reader(page, files = {}) {
  const [cwd, home] = [folderWith(files), tempDir('home')];
  const unread = readSections(page).filter(({ steps }) => steps.length > 0);
  onTestFinished(() => expect(unread.map(({ title }) => title)).toEqual([]));

  const login = {};

  return {
    cwd,
    /** More of the reader's environment. */
    login,
    /** Runs what happened before the page begins. */
    async past(...commands) {
      for (const command of commands) {
        const { code, stdout } = await bench.shell(command, { cwd, home });
        expect(code, `${command}\n${stdout}`).toBe(0);
        await nextSecond();
      }
    },
    /** Runs the commands under the next heading, which must end with these exit codes. */
    async follow(heading, codes, machine = home) {
      const { title, steps } = unread.shift();
      expect(title).toContain(heading);
      const ended = [];
      for (const { command, shown } of steps) {
        const { code, stdout } = await bench.shell(await withRealId(command), { cwd, home: machine, login });
        expectShown(stdout, shown);
        ended.push(code);
      }
      expect(ended, title).toEqual(codes);
    },
  };
}

const createNamespace = (name) => bench.kubectl(['create', 'namespace', name]);

async function rolledOut(namespace) {
  await bench.kubectl(['rollout', 'status', 'deployment/web', '-n', namespace]);
  return bench.api.get(web(namespace));
}

async function expectAsDeployed(namespace, env = {}) {
  const live = await rolledOut(namespace);
  expect([envOf(live), live.spec.replicas]).toEqual([{ LOG_LEVEL: 'info', ...env }, 2]);
  return live;
}

// This page covers every namespace, so it comes first.
test('Helm 3 to Helm 4', async () => {
  const { past, follow } = reader('docs/helm.md', chartOf(web('billing')));
  await past(
    `${await programs.helm3()} install web ./chart -n billing --create-namespace`,
    'kubectl set image deploy/web web=nginx:hotfix -n billing',
    'kubectl set env deploy/web DEBUG=true -n billing',
  );
  await follow('Find', [1]);
  await follow('See', [1]);
  await follow('Fix', [0, 0]);
  await follow('Upgrade', [0, 0, 0]);
  expect(managersOf(await expectAsDeployed('billing'))).toEqual([
    'helm/Apply',
    'kube-controller-manager/Update',
  ]);
});

test('the README', async () => {
  const { past, follow } = reader('README.md', chartOf(web('shop')));
  await past(
    'helm install web ./chart -n shop --create-namespace',
    'kubectl scale deploy/web --replicas=5 -n shop',
    'kubectl set env deploy/web DEBUG=true -n shop',
  );
  await follow('An example', [1, 1, 0, 0]);
  await expectAsDeployed('shop');

  await createNamespace('legacy');
  await bench.api.create('helm', web('legacy', { OLD_DB: 'db1' }));
  await bench.api.apply(FLUX, web('legacy'));
  await follow('Audits', [0, 0]);
});

test('Argo CD and Flux', async () => {
  const files = { ...chartOf(web('blog', { OLD_DB: 'db1' })), ...overlayOf(web('wiki')) };
  const { cwd, login, past, follow } = reader('docs/gitops.md', files);
  const argo = await startArgoCd(bench.plane, bench.api);
  onTestFinished(() => argo.stop());
  Object.assign(login, await argo.serveApi());
  await past(`${await programs.helm3()} install web ./chart -n blog --create-namespace`);
  const app = await argo.createApplication('blog', 'blog', [web('blog')]);
  await app.sync();
  await past('kubectl delete secret -n blog -l owner=helm');
  await rolledOut('blog');
  await follow('See what', [1]);
  await follow('Remove', [0]);
  await app.sync();
  await follow('Check', [0, 0]);
  await expectAsDeployed('blog');

  await Promise.all(['wiki', 'flux-system'].map(createNamespace));
  await bench.api.create('helm', web('wiki', { OLD_DB: 'db1' }));
  await nextSecond();
  const checkout = await freshCheckout(bench, {}, { root: cwd, namespace: 'flux-system' });
  await checkout.deployWithFlux('wiki', { path: './overlays/prod', targetNamespace: 'wiki' });
  await follow('Hand', [0]);
  await checkout.reconcile('wiki');
  await follow('Check', [0, 0]);
  await expectAsDeployed('wiki');
});

test('kubectl in CI, and Terraform', async () => {
  const { cwd, past, follow } = reader('docs/pipelines.md', {
    ...overlayOf(web('mail')),
    'main.tf': `
      terraform {
        required_providers {
          kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }
        }
      }
      provider "kubernetes" { config_path = "${bench.plane.kubeconfig}" }
      resource "kubernetes_manifest" "web" { manifest = yamldecode(file("manifests/web.yaml")) }`,
    'manifests/web.yaml': web('search'),
  });
  await Promise.all(['mail', 'search'].map(createNamespace));
  writeFileSync(join(cwd, 'old.json'), JSON.stringify(web('mail', { OLD_DB: 'db1' }, 3)));
  await past('kubectl apply -f old.json');
  await follow('Check', [1]);
  await follow('Fix', [0, 0, 0]);
  await expectAsDeployed('mail');

  const plugins = join(await programs.openTofu(), '..', 'plugins');
  await past(
    `tofu init -plugin-dir=${plugins}`,
    'tofu apply -auto-approve',
    'kubectl set env deploy/web DEBUG=true -n search',
  );
  await rolledOut('search');
  await follow('See', [1]);
  await follow('Remove', [0, 0, 0]);
  await expectAsDeployed('search');
});

test('after a restore', async () => {
  const { follow } = reader('docs/restore.md', { 'rendered/web.yaml': web('orders') });
  await createNamespace('orders');
  const restored = web('orders', { OLD_DB: 'db1' });
  const labels = { 'velero.io/backup-name': 'nightly', 'velero.io/restore-name': 'nightly-1' };
  await bench.api.create('velero-server', { ...restored, metadata: { ...restored.metadata, labels } });
  await nextSecond();
  await bench.api.apply(FLUX, web('orders'));
  await follow('See', [1]);
  await follow('Fix', [0]);
  await bench.api.apply(FLUX, web('orders'));
  await follow('Check', [0, 0]);
  await expectAsDeployed('orders');
});

test('a gate in pull requests', async () => {
  const { cwd, login, past, follow } = reader('docs/pull-requests.md', chartOf(web('cart')));
  login.PATH = await pathWithRenderers();
  const files = {
    'app/settings.yaml': [configMap(undefined, 'settings', {})],
    'app/data.yaml': [claim(undefined, 'data')],
  };
  const checkout = await freshCheckout(bench, files, { root: cwd });
  await checkout.deployWithFlux('app');
  checkout.write({ 'app/data.yaml': null });
  await past(
    'helm install web ./chart -n cart --create-namespace',
    'kubectl set env deploy/web LOG_LEVEL=debug -n cart',
  );
  writeFileSync(join(cwd, 'chart/templates/web.yaml'), JSON.stringify(web('cart', { LOG_LEVEL: 'warn' })));
  await follow('Run', [1, 1]);
  await follow('fails', [0, 0]);
  await past('helm upgrade --install web ./chart -n cart');
  await expectAsDeployed('cart', { LOG_LEVEL: 'warn' });
});

test('what a deploy deletes', async () => {
  const dropped = {
    'chart/templates/old.yaml': service('ledger', 'old'),
    'chart/templates/data.yaml': claim('ledger', 'data'),
  };
  const { past, follow } = reader('docs/deletions.md', { ...chartOf(web('ledger')), ...dropped });
  await past('helm install web ./chart -n ledger --create-namespace', `rm ${Object.keys(dropped).join(' ')}`);
  await follow('deletes', [1, 0]);
  await follow('uninstall', [1]);
});

test('moving between deployers', async () => {
  const { past, follow } = reader('docs/moving.md', chartOf(web('move')));
  await past('helm install old ./chart -n move --create-namespace');
  await follow('Deploy', [0]);
  await follow('let go', [1, 0]);
  await follow('Finish', [0]);
});

test('taking stock', async () => {
  const stray = { 'chart/templates/stray.yaml': service('stock', 'stray') };
  const { past, follow } = reader('docs/inventory.md', { ...chartOf(web('stock')), ...stray });
  await past(
    'helm install web ./chart -n stock --create-namespace',
    'rm chart/templates/stray.yaml && kubectl annotate svc/stray -n stock helm.sh/resource-policy=keep',
    'helm upgrade web ./chart -n stock && kubectl annotate svc/stray -n stock helm.sh/resource-policy-',
    'kubectl create secret generic by-hand -n stock --from-literal=a=b',
  );
  await follow('who deploys', [0]);
  await follow('way out', [1]);
});

test('a nightly check', async () => {
  const { past, follow } = reader('docs/nightly.md', chartOf(web('news')));
  await past(
    'helm install web ./chart -n news --create-namespace',
    'kubectl set env deploy/web DEBUG=true -n news',
    'kubectl rollout status deploy/web -n news',
  );
  await follow('pipeline', [1, 0]);
});

test('undoing a run', async () => {
  const { past, follow } = reader('docs/undo.md', {
    'settings.json': configMap('payments', 'settings', { currency: 'EUR' }),
  });
  await createNamespace('payments');
  await past(
    'kubectl apply -f settings.json',
    `kubectl patch cm/settings -n payments -p '{"data": {"retries": "5"}}'`,
    'fieldmend fix -n payments --source settings.json --take-edits --yes',
  );
  const settings = async () => (await bench.api.get(configMap('payments', 'settings'))).data;
  expect(await settings()).toEqual({ currency: 'EUR' });

  const colleague = tempDir('home');
  await follow('Find', [0], colleague);
  await follow('Put', [0, 0], colleague);
  expect(await settings()).toEqual({ currency: 'EUR', retries: '5' });
  await follow('Keep', [0, 0, 0], colleague);
  expect(await settings()).toEqual({ currency: 'EUR' });
});
