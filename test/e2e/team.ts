// Several machines that work on one namespace, and keep their journals in it.
import { onTestFinished } from 'vitest';
import { backdateRuns, journalsIn } from '../support/journals.js';
import { adopted, configMap, deployment, envOf } from '../support/objects.js';
import { tempDir, waitFor } from '../support/processes.js';
import { startProxy } from '../support/proxy.js';
import { spawnCli } from '../support/run-cli.js';
import { reportHealthy } from '../support/sandbox.js';
import { api, fieldmend, server } from '../support/shared-server.js';

export const [WHOLE, PRUNED] = [['KEEP', 'OLD'], ['KEEP']];

/** A machine has a data folder of its own. Its commands print JSON, except through `text`. */
function machineWith(env) {
  const options = { home: tempDir('home'), env, kubeconfig: server.kubeconfig };
  return {
    home: options.home,
    text: (...args) => fieldmend(args, options),
    run: (...args) => fieldmend([...args, '-o', 'json'], options),
    spawn(...args) {
      const started = spawnCli([...args, '-o', 'json'], options);
      onTestFinished(() => void started.child.kill('SIGKILL'));
      return started;
    },
    /** From now on it goes through a proxy with this hook. */
    async proxy(hook?) {
      const proxy = await startProxy(server, hook);
      onTestFinished(() => proxy.stop());
      options.kubeconfig = proxy.kubeconfig;
      return proxy;
    },
  };
}

export async function team() {
  const namespace = await api.freshNamespace('team');
  const env = journalsIn(namespace);
  const [laptop, runner] = [machineWith(env), machineWith(env)];
  const now = (type, ...flags) => ['migrate', type, '-n', namespace, '--now', '--yes', ...flags];

  return {
    namespace,
    laptop,
    runner,
    now,

    /** A ConfigMap with a key `old` that Git lacks. */
    async staleConfig(name, old = `was ${name}`) {
      const git = configMap(namespace, name, { keep: '1' });
      const reconcile = await adopted(api, configMap(namespace, name, { keep: '1', old }), git);
      return { git, reconcile, data: async () => (await api.get(git)).data };
    },

    /** A healthy Deployment with a variable OLD that Git lacks. After a change it is healthy only once it is told so. */
    async staleWorkload(name, { container = {}, within = namespace } = {}) {
      const git = deployment(within, name, { env: PRUNED, container });
      const reconcile = await adopted(api, deployment(within, name, { env: WHOLE, container }), git);
      await reportHealthy(git);
      const variables = async () => envOf(await api.get(git));
      return { git, reconcile, variables, recover: () => reportHealthy(git) };
    },

    /** Starts `--now` on the runner, and resolves once it is waiting for the workload's health. */
    async startWatching(workload, type, ...flags) {
      const started = runner.spawn(...now(type, ...flags));
      await waitFor('the deletion', async () => !(await workload.variables()).includes('OLD'));
      await waitFor('the health check', async () => {
        const { managedFields } = (await api.get(workload.git)).metadata;
        return managedFields.every(({ manager }) => manager !== 'fieldmend-now');
      });
      return started;
    },

    async kill({ child, result }, silentForMs?) {
      child.kill('SIGKILL');
      await result;
      await backdateRuns(api, namespace, runner.home, silentForMs);
    },
  };
}
