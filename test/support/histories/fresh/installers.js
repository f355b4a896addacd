// Each installs a batch's manifests: `record.git` is the YAML, and `record.meaning` what kubectl reads it as.
import { folderWith } from '../../files.js';
import { mustRun } from '../../processes.js';
import { releaseRecord } from '../../releases.js';
import { cliEnvironment } from '../../run-cli.js';
import { DEPLOYERS } from '../deployers.js';

export const yamlOf = (records) => records.map(({ git }) => git).join('');

export async function runProgram({ cluster, namespace }, program, args) {
  const env = cliEnvironment({ kubeconfig: cluster.server.kubeconfig });
  return (await mustRun(program, [...args, '-n', namespace], { env })).stdout;
}

const played = (name) => ({
  isServerSide: !DEPLOYERS[name].isClientSide,
  install: (_, records) => Promise.all(records.map(({ object, meaning }) => object.deploy(name, meaning))),
});

/** Its record holds the YAML as it was written. */
const playedHelm = (name, method) => ({
  isServerSide: method === 'ssa',
  install: ({ cluster, namespace }, records) =>
    Promise.all(
      records.map(async ({ object, meaning, git }) => {
        await object[method === 'ssa' ? 'apply' : 'create']('helm', DEPLOYERS[name].mark(object, meaning));
        const more = { manifest: git };
        await cluster.api.create('Helm', releaseRecord(namespace, object.ref.name, [], { method, more }));
      }),
    ),
});

const kubectl = (to, ...flags) => ({
  to,
  isServerSide: flags.includes('--server-side'),
  isStrict: true,
  install: (batch) =>
    runProgram(batch, batch.cluster.server.kubectl, ['apply', '-f', batch.pathOf('git.yaml'), ...flags]),
});

export const INSTALLERS = {
  'kubectl-client-side': kubectl('kubectl-client-side-apply'),
  'kubectl-server-side': kubectl('kubectl', '--server-side'),
  'argo-client-side': played('argo-client-side'),
  'argo-server-side': played('argo-server-side'),
  flux: played('flux'),
  'helm-3': playedHelm('helm-3', 'csa'),
  'helm-4': playedHelm('helm-4', 'ssa'),
};

/** `find` resolves to the program. The whole batch is one release. */
export const realHelm = (find, isServerSide) => ({
  isServerSide,
  isStrict: true,
  async install(batch, records) {
    const chart = folderWith({
      'Chart.yaml': 'apiVersion: v2\nname: fresh\nversion: 1.0.0\n',
      'templates/all.yaml': yamlOf(records),
    });
    await runProgram(batch, await find(), ['install', 'fresh', chart]);
  },
});
