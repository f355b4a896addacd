import { accessSync, constants, existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import envPaths from 'env-paths';
import { lock } from 'proper-lockfile';
import { ENVTEST_VERSION, envtestRelease, installEnvtest } from './envtest.js';
import { mustRun, removeDir, run } from './processes.js';

export const DEFAULT_KUBERNETES = '1.34.3';

const INSTALLED_MARK = '.installed';
const CONDA_CLIENTS = ['micromamba', 'mamba', 'conda'];

export function findOnPath(name, path = process.env.PATH ?? '') {
  return path
    .split(delimiter)
    .filter(Boolean)
    .map((dir) => join(dir, name))
    .find(isProgram);
}

/**
 * Finds or installs `{ etcd, apiServer, kubectl }`. A `version`, by default FIELDMEND_TEST_KUBERNETES, is met
 * exactly; with neither, whatever is installed already will do.
 */
export async function kubernetesTools({ version, env = process.env, envtest = envtestRelease() } = {}) {
  const wanted = (version || env.FIELDMEND_TEST_KUBERNETES)?.replace(/^v/, '') || undefined;
  if (env.KUBEBUILDER_ASSETS && !programsIn(env.KUBEBUILDER_ASSETS)) {
    throw new Error(`KUBEBUILDER_ASSETS (${env.KUBEBUILDER_ASSETS}) lacks etcd, kube-apiserver or kubectl`);
  }
  for (const path of [env.KUBEBUILDER_ASSETS, env.PATH]) {
    const tools = path && programsIn(path);
    if (tools && (!wanted || (await versionOf(tools.apiServer)) === wanted)) return tools;
  }

  const release = wanted ?? DEFAULT_KUBERNETES;
  const sources = [
    condaSource([`kubernetes-server=${release}`, `kubernetes-client=${release}`, 'etcd'], env),
  ];
  if (envtest && (!wanted || wanted === ENVTEST_VERSION)) {
    sources.push({
      name: `envtest-${ENVTEST_VERSION}`,
      install: (prefix) => installEnvtest(envtest, prefix),
    });
  }
  return programsIn(await provide(sources, env));
}

/** The bin folder of a cached environment of conda-forge packages, such as `['kubernetes-helm=3.19.0']`. */
export function condaTools(specs, { env = process.env } = {}) {
  return provide([condaSource(specs, env)], env);
}

/** One program of one conda-forge package: `condaTool('argocd-cli=3.4.3', 'argocd')`. */
export async function condaTool(spec, program, options) {
  const path = join(await condaTools([spec], options), program);
  if (!isProgram(path)) throw new Error(`conda-forge's ${spec} has no program named ${program}`);
  return path;
}

function condaSource(specs, env) {
  return {
    name: specs.join('_').replace(/[^\w.]+/g, '-'),
    async install(prefix) {
      const client = CONDA_CLIENTS.map((name) => findOnPath(name, env.PATH ?? '')).find(Boolean);
      if (!client) throw new Error(`none of ${CONDA_CLIENTS.join(', ')} is on PATH`);
      const args = ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', '--override-channels', ...specs];
      await mustRun(client, args, { env });
    },
  };
}

/** The bin folder of the first source that is cached, or else of the first that installs. */
async function provide(sources, env) {
  const cache = env.FIELDMEND_TEST_CACHE || join(envPaths('fieldmend', { suffix: '' }).cache, 'tools');
  const cached = sources.find(({ name }) => existsSync(join(cache, name, INSTALLED_MARK)));
  if (cached) return join(cache, cached.name, 'bin');

  mkdirSync(cache, { recursive: true });
  const failures = [];
  for (const { name, install } of sources) {
    try {
      await installOnce(join(cache, name), install);
      return join(cache, name, 'bin');
    } catch (error) {
      failures.push(`- ${name}: ${error.message}`);
    }
  }
  throw new Error(`Could not install the programs needed; see docs/contributing.md.\n${failures.join('\n')}`);
}

// A conda environment cannot be moved into place, so it is built where it stays, under a lock.
async function installOnce(prefix, install) {
  const retries = { retries: 1800, factor: 1, minTimeout: 500 };
  const unlock = await lock(prefix, { realpath: false, stale: 60_000, retries });
  try {
    if (existsSync(join(prefix, INSTALLED_MARK))) return;
    console.error(`Installing into ${prefix} (only once)`);
    removeDir(prefix);
    await install(prefix);
    writeFileSync(join(prefix, INSTALLED_MARK), '');
  } catch (error) {
    removeDir(prefix);
    throw error;
  } finally {
    await unlock();
  }
}

function programsIn(path) {
  const apiServer = findOnPath('kube-apiserver', path);
  const etcd = findOnPath('etcd', path);
  // The kubectl beside the server is the one most likely to match it.
  const kubectl = apiServer && findOnPath('kubectl', [join(apiServer, '..'), path].join(delimiter));
  return apiServer && etcd && kubectl ? { etcd, apiServer, kubectl } : undefined;
}

async function versionOf(apiServer) {
  const { stdout } = await run(apiServer, ['--version']);
  return /\d+\.\d+\.\d+/.exec(stdout)?.[0];
}

function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
