// A Git checkout, and apps that deploy from it. Flux's CLI and CRDs are real, and a forced apply plays its controller.
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseAllDocuments } from 'yaml';
import { APPLICATION, IN_CLUSTER, KUSTOMIZATION } from '../deployers/manifests.js';
import { commitAll } from '../support/git.js';
import { FLUX } from '../support/objects.js';
import { mustRun, tempDir } from '../support/processes.js';
import { cliEnvironment, runCli } from '../support/run-cli.js';
import { pathWithRenderers } from './argocd-server.js';
import { asYaml } from './deploys.js';

const manifestsIn = (text) => parseAllDocuments(text).flatMap((document) => document.toJS() ?? []);

export async function installFluxCrds({ api, flux }) {
  for (const manifest of manifestsIn(await flux(['install', '--export'])))
    if (manifest.kind === 'CustomResourceDefinition') await api.installCrd(manifest);
}

/** `login` is the environment in which `argocd` reaches its server. */
export async function freshCheckout(
  { api, plane },
  files,
  { login = {}, root = tempDir('checkout'), namespace = '' } = {},
) {
  namespace ||= await api.freshNamespace('apps');
  const { kubeconfig } = plane;
  const own = { PATH: await pathWithRenderers(), ...login };
  const env = cliEnvironment({ kubeconfig, env: own });
  const git = async (...args) => (await mustRun('git', args, { cwd: root, env })).stdout.trim();

  /** A list is manifests, and null deletes. */
  function write(changes) {
    for (const [path, content] of Object.entries(changes)) {
      const file = join(root, path);
      if (content === null) rmSync(file, { recursive: true });
      else {
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, Array.isArray(content) ? asYaml(content) : content);
      }
    }
  }

  async function commit(changes = {}) {
    write(changes);
    await commitAll(git);
  }

  await git('init', '--quiet', '--initial-branch=main');
  await git('remote', 'add', 'origin', `git@git.example.com:team/${namespace}.git`);
  await git('remote', 'add', 'mirror', pathToFileURL(root).href);
  await commit(files);

  const gitRepository = (spec = {}, name = 'git') => ({
    apiVersion: 'source.toolkit.fluxcd.io/v1',
    kind: 'GitRepository',
    metadata: { name, namespace },
    spec: {
      interval: '1m',
      url: `https://git.example.com/team/${namespace}`,
      ref: { branch: 'main' },
      ...spec,
    },
  });

  const kustomization = (name, spec = {}) => ({
    ...KUSTOMIZATION,
    metadata: { name, namespace },
    spec: {
      interval: '10m',
      path: `./${name}`,
      prune: true,
      targetNamespace: namespace,
      sourceRef: { kind: 'GitRepository', name: 'git' },
      ...spec,
    },
  });

  /** Applies what `flux build` prints, and prunes nothing. */
  async function reconcile(name) {
    const app = await api.get(kustomization(name));
    const copy = tempDir('artifact');
    cpSync(root, copy, { recursive: true });
    const args = [
      'build',
      'kustomization',
      name,
      '-n',
      app.metadata.namespace,
      '--path',
      join(copy, app.spec.path),
    ];
    const entries = [];
    for (const manifest of manifestsIn((await mustRun('flux', args, { env })).stdout)) {
      const { apiVersion, kind, metadata } = await api.apply(FLUX, manifest);
      const [v, group = ''] = apiVersion.split('/').reverse();
      entries.push({ v, id: [metadata.namespace, metadata.name, group, kind].join('_') });
    }
    const revision = `main@sha1:${await git('rev-parse', 'HEAD')}`;
    const status = { lastAppliedRevision: revision, lastAttemptedRevision: revision, inventory: { entries } };
    await api.patch(FLUX, app, { status }, { subresource: 'status' });
  }

  return {
    root,
    namespace,
    git,
    write,
    commit,
    gitRepository,
    kustomization,
    reconcile,

    async deployWithFlux(name, spec?) {
      await api.get(gitRepository()).catch(() => api.create('flux', gitRepository()));
      await api.create('flux', kustomization(name, spec));
      await reconcile(name);
    },

    /** Its name is `NAMESPACE-PATH`. */
    application: (path, source = {}, spec = {}) => ({
      ...APPLICATION,
      metadata: { name: `${namespace}-${path}`, namespace: 'argocd' },
      spec: {
        project: 'default',
        source: { repoURL: pathToFileURL(root).href, path, targetRevision: 'main', ...source },
        destination: { server: IN_CLUSTER, namespace },
        syncPolicy: { syncOptions: ['ServerSideApply=true'] },
        ...spec,
      },
    }),

    /** Runs in the checkout. Resolves to the JSON report, with the exit `code` and all that was printed as `text`. */
    async fieldmend(line, more = {}) {
      const words = line.replaceAll('NS', namespace).split(' ');
      const isJson = !words.includes('-o');
      const { code, stdout, stderr } = await runCli([...words, ...(isJson ? ['-o', 'json'] : [])], {
        kubeconfig,
        cwd: root,
        env: { ...own, ...more },
      });
      return { ...(isJson && stdout ? JSON.parse(stdout) : {}), code, stdout, text: stdout + stderr };
    },
  };
}

export const statusesIn = ({ objects }) =>
  Object.fromEntries(objects.map(({ name, status }) => [name, status]));

/** Each difference that needs attention, as `NAME KIND PATH`. */
export const driftIn = ({ objects }) =>
  objects.flatMap(({ name, differences = [] }) =>
    differences.filter(({ attention }) => attention).map(({ kind, path }) => `${name} ${kind} ${path}`),
  );
