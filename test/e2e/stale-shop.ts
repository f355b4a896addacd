import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { runCommand } from '../support/in-process.js';
import { tempDir } from '../support/processes.js';
import { startProxy } from '../support/proxy.js';
import { spawnCli } from '../support/run-cli.js';
import { startWebhook } from '../support/webhook.js';

export const FLUX = 'kustomize-controller';
export const KUBECTL = 'kubectl-client-side-apply';

export const configMap = (namespace, name, data) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, namespace },
  data,
});

export const deployment = (namespace, name, env) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name, namespace },
  spec: {
    selector: { matchLabels: { app: name } },
    template: {
      metadata: { labels: { app: name } },
      spec: {
        containers: [{ name: 'app', image: 'app:1', env: env.map((key) => ({ name: key, value: '1' })) }],
      },
    },
  },
});

/** Deploys `old` with kubectl, then has Flux apply `current`. */
export async function deployTwice(api, old, current) {
  await api.clientSideApply(KUBECTL, old);
  return api.apply(FLUX, current);
}

/** Each object's status by its name, or why it was deferred. */
export const outcomes = ({ json }) =>
  Object.fromEntries(json.objects.map(({ name, status, deferred }) => [name, deferred ?? status]));

export const reportOn = ({ json }, name) => json.objects.find((object) => object.name === name);

export const managersOf = ({ metadata }) =>
  (metadata.managedFields ?? []).map(({ manager }) => manager).sort();

export const exited = (code, { code: actual, stdout, stderr }) => expect(actual, stdout + stderr).toBe(code);

/** The whole lines of a journal, parsed without the product's reader. */
export function journalLines(path) {
  const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}

/** A fresh namespace of ConfigMaps, each with a key `old` that only kubectl owns, and ways to work on it. */
export async function staleShop({ server, api }, names, namespace?) {
  if (namespace)
    await api.create('test-setup', { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  else namespace = await api.freshNamespace();
  const home = tempDir('home');
  const inGit = (name) => configMap(namespace, name, { current: '1' });
  const deploy = (name) =>
    deployTwice(api, configMap(namespace, name, { current: '1', old: name }), inGit(name));
  const created = await Promise.all(names.map(deploy));
  const options = () => ({ home, kubeconfig: shop.kubeconfig });

  const shop = {
    namespace,
    home,
    kubeconfig: server.kubeconfig,
    journal: join(home, 'run.jsonl'),
    original: Object.fromEntries(created.map((object) => [object.metadata.name, object])),
    inGit,
    deploy,
    get: (name) => api.get(inGit(name)),
    reconcile: (name) => api.apply(FLUX, inGit(name)),
    run: (...args) => runCommand(args, options()),
    spawn: (...args) => spawnCli(args, options()),
    migrateArgs: () => ['migrate', 'cm', '-n', namespace, '--yes', '--journal', shop.journal, '-o', 'json'],
    migrate: (...flags) => shop.run(...shop.migrateArgs(), ...flags),

    file(name, content) {
      writeFileSync(join(home, name), typeof content === 'string' ? content : JSON.stringify(content));
      return join(home, name);
    },

    /** From now on the CLI goes through a proxy with this hook. */
    async proxy(hook) {
      const proxy = await startProxy(server, hook);
      onTestFinished(() => proxy.stop());
      shop.kubeconfig = proxy.kubeconfig;
      return proxy;
    },

    async webhook(settings) {
      const webhook = await startWebhook(api, { namespace, ...settings });
      onTestFinished(() => webhook.goDown());
      return webhook;
    },

    /** The names of the objects that kubectl no longer has an entry in. */
    async migrated() {
      const objects = await Promise.all(names.map(shop.get));
      return names.filter((_, index) => !managersOf(objects[index]).includes(KUBECTL));
    },

    async expectUnwritten(...which) {
      for (const name of which) expect(await shop.get(name)).toEqual(shop.original[name]);
    },

    async expectOriginalEntries(...which) {
      for (const name of which)
        expect((await shop.get(name)).metadata.managedFields).toEqual(
          shop.original[name].metadata.managedFields,
        );
    },

    /** What must hold however a run ended: its writes are in the journal, a rerun finishes, and undo reverses both. */
    async expectRecovery() {
      const announced = journalLines(shop.journal).map(({ name }) => name);
      expect(announced).toEqual(expect.arrayContaining(await shop.migrated()));
      exited(0, await shop.migrate());
      expect(await shop.migrated()).toEqual(names);
      exited(0, await shop.run('undo', '--yes'));
      await shop.expectOriginalEntries(...names);
    },
  };
  return shop;
}

export const isWriteTo = (name, request) => request.isWrite && request.path.endsWith(`/${name}`);

/** A test of requests that passes only the first to satisfy `test`. */
export function first(test) {
  let seen = false;
  return (request) => !seen && (seen = test(request));
}
