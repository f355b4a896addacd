import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { APPLICATION, IN_CLUSTER } from '../deployers/manifests.js';
import { commitAll } from '../support/git.js';
import { crdOf } from '../support/objects.js';
import { freePorts, mustRun, startDaemon, tempDir, waitFor } from '../support/processes.js';
import { cliEnvironment } from '../support/run-cli.js';
import { programs } from './programs.js';

const NAMESPACE = 'argocd';
const PATIENCE = { timeout: 180_000, interval: 250 };

/** A PATH that has argocd and flux, and what they render with. */
export async function pathWithRenderers() {
  const folders = [];
  for (const name of ['argocd', 'flux', 'helm3', 'kustomize']) folders.push(dirname(await programs[name]()));
  return [...folders, process.env.PATH].join(delimiter);
}

/** Runs Argo CD's application controller, repo server and Redis against a test server. */
export async function startArgoCd(plane, api) {
  const [argocd, redisServer] = [await programs.argocd(), await programs.redis()];
  await install(api);

  const dir = tempDir('argocd');
  const folders = ['TLS_DATA_PATH', 'SSH_DATA_PATH', 'GPG_DATA_PATH', 'PLUGINSOCKFILEPATH'];
  const env = cliEnvironment({
    kubeconfig: plane.kubeconfig,
    env: {
      TMPDIR: dir,
      PATH: await pathWithRenderers(),
      ARGOCD_FAKE_IN_CLUSTER: 'true',
      ARGOCD_GPG_ENABLED: 'false',
      ...Object.fromEntries(folders.map((name) => [`ARGOCD_${name}`, tempDir('argocd')])),
    },
  });
  const launch = (name, program, args) =>
    startDaemon(program, args, {
      cwd: dir,
      env: { ...env, ARGOCD_BINARY_NAME: name },
      logFile: join(dir, `${name}.log`),
    });

  const [redis, repo, repoMetrics, commit, metrics] = await freePorts(5);
  const daemons = [
    launch('redis', redisServer, ['--bind', '127.0.0.1', '--port', `${redis}`, '--save', '']),
    launch('argocd-repo-server', argocd, [
      '--address=127.0.0.1',
      `--port=${repo}`,
      '--metrics-address=127.0.0.1',
      `--metrics-port=${repoMetrics}`,
      `--redis=127.0.0.1:${redis}`,
      '--disable-tls',
    ]),
    launch('argocd-application-controller', argocd, [
      `--namespace=${NAMESPACE}`,
      `--redis=127.0.0.1:${redis}`,
      `--repo-server=127.0.0.1:${repo}`,
      '--repo-server-plaintext',
      `--commit-server=127.0.0.1:${commit}`,
      // The controller has no setting for the address of this port.
      `--metrics-port=${metrics}`,
    ]),
  ];

  /** Starts an API server, and resolves to the environment in which `argocd` uses it. */
  async function serveApi({ namespace = NAMESPACE, needsLogin = false } = {}) {
    if (namespace !== NAMESPACE) await installSettings(api, namespace);
    const [port, ownMetrics] = await freePorts(2);
    daemons.push(
      launch('argocd-server', argocd, [
        `--namespace=${namespace}`,
        '--address=127.0.0.1',
        `--port=${port}`,
        '--metrics-address=127.0.0.1',
        `--metrics-port=${ownMetrics}`,
        `--redis=127.0.0.1:${redis}`,
        `--repo-server=127.0.0.1:${repo}`,
        '--repo-server-plaintext',
        '--insecure',
        `--disable-auth=${!needsLogin}`,
      ]),
    );
    const isUp = () =>
      fetch(`http://127.0.0.1:${port}/healthz`).then(
        ({ ok }) => ok,
        () => false,
      );
    await waitFor("Argo CD's API server", isUp, PATIENCE);
    return { PATH: env.PATH, ARGOCD_SERVER: `127.0.0.1:${port}`, ARGOCD_OPTS: '--plaintext' };
  }

  return {
    serveApi,
    /** For an Application that exists. */
    application: (name) => applicationNamed({ api, daemons }, name),
    createApplication: (name, namespace, manifests, spec = {}) =>
      createApplication({ api, daemons }, name, namespace, manifests, spec),
    stop: () => Promise.all(daemons.map((daemon) => daemon.stop())),
  };
}

async function install(api) {
  for (const kind of ['Application', 'AppProject', 'ApplicationSet']) {
    await api.installCrd(crdOf({ ...APPLICATION, kind }));
  }
  await installSettings(api, NAMESPACE);
}

async function installSettings(api, namespace) {
  const metadata = (name) => ({
    name,
    namespace,
    labels: { 'app.kubernetes.io/part-of': 'argocd' },
  });
  const anywhere = {
    sourceRepos: ['*'],
    destinations: [{ server: '*', namespace: '*' }],
    clusterResourceWhitelist: [{ group: '*', kind: '*' }],
  };
  for (const manifest of [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: metadata('argocd-cm') },
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: metadata('argocd-secret'),
      stringData: { 'server.secretkey': 'test' },
    },
    { ...APPLICATION, kind: 'AppProject', metadata: metadata('default'), spec: anywhere },
  ]) {
    await api.create('test-setup', manifest);
  }
}

async function createRepository(manifests) {
  const dir = tempDir('git');
  mkdirSync(join(dir, 'app'));
  const git = (...args) => mustRun('git', args, { cwd: dir, env: cliEnvironment() });
  await git('init', '--quiet');
  async function commit(contents) {
    for (const name of readdirSync(join(dir, 'app'))) rmSync(join(dir, 'app', name));
    contents.forEach((manifest, index) => {
      writeFileSync(join(dir, 'app', `${index}.json`), JSON.stringify(manifest));
    });
    await commitAll(git);
  }
  await commit(manifests);
  return { repoURL: pathToFileURL(dir).href, commit };
}

async function createApplication({ api, daemons }, name, namespace, manifests, spec) {
  const ref = { ...APPLICATION, metadata: { name, namespace: NAMESPACE } };
  const { repoURL, commit } = await createRepository(manifests);
  const source = { repoURL, path: 'app', targetRevision: 'HEAD' };
  const destination = { server: IN_CLUSTER, namespace };
  await api.create('test-setup', { ...ref, spec: { project: 'default', source, destination, ...spec } });
  return { ...applicationNamed({ api, daemons }, name), commit, repoURL };
}

function applicationNamed({ api, daemons }, name) {
  const ref = { ...APPLICATION, metadata: { name, namespace: NAMESPACE } };

  const until = (what, check) =>
    waitFor(
      `Application ${name} ${what}`,
      async () => {
        for (const daemon of daemons) daemon.assertRunning();
        const application = await api.get(ref);
        return check(application) && application;
      },
      PATIENCE,
    );

  /** Resolves to `Synced` or `OutOfSync`, freshly compared, or to `Unknown` for manifests that cannot be. */
  async function refresh() {
    const annotation = 'argocd.argoproj.io/refresh';
    return waitFor(
      `Application ${name} to be compared`,
      async () => {
        await api.patch('test-setup', ref, { metadata: { annotations: { [annotation]: 'normal' } } });
        const { status } = await until(
          'to be refreshed',
          ({ metadata }) => !metadata.annotations?.[annotation],
        );
        // It is also Unknown while the repo server is still starting.
        const isAtFault = status.conditions?.some(({ message }) => /calculat\w+ .*diff/.test(message));
        return (status.sync.status !== 'Unknown' || isAtFault) && status.sync.status;
      },
      PATIENCE,
    );
  }

  /** Like `argocd app sync`: the options given replace those of the sync policy. */
  async function sync(options?) {
    const syncOptions = options ?? (await api.get(ref)).spec.syncPolicy?.syncOptions;
    await syncBy(() => api.patch('test-setup', ref, { operation: { sync: { syncOptions } } }));
  }

  /** Waits for the sync that `begin` starts, and resolves to its operation. */
  async function syncBy(begin) {
    await refresh();
    await api.patch('test-setup', ref, { status: { operationState: null } });
    await begin();
    const isDone = ({ operation, status }) => !operation && status.operationState?.finishedAt;
    const { phase, message, operation } = (await until('to sync', isDone)).status.operationState;
    if (phase !== 'Succeeded') throw new Error(`The sync of ${name} ended as ${phase}: ${message}`);
    return operation;
  }

  /** One refresh can still report on the state before a write that has only just happened. */
  const refreshUntil = (what, check) => waitFor(what, async () => check(await refresh()), { interval: 1000 });

  return { ref, refresh, refreshUntil, sync, syncBy };
}
