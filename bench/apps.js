// `diff --repo` of many Kustomizations, beside a shell loop that only renders them.
import { dirname, delimiter } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { folderWith } from '../test/support/files.js';
import { configMap, deployment, FLUX } from '../test/support/objects.js';
import { mustRun } from '../test/support/processes.js';
import { CLI, cliEnvironment } from '../test/support/run-cli.js';
import { condaTool } from '../test/support/tools.js';
import { compare, figures, lastOutput, row, timeProcess, times } from './measure.js';

const APPS = 200;
const URL = 'https://git.example.com/team/apps';

const objectsOf = (namespace) =>
  Array.from({ length: 10 }, (_, index) =>
    index % 2 ? deployment(namespace, `web-${index}`) : configMap(namespace, `settings-${index}`, { a: '1' }),
  );

export async function measureApps({ server, api, runs }) {
  const PATH = dirname(await condaTool('flux=2.8.8', 'flux')) + delimiter + process.env.PATH;
  const env = cliEnvironment({ kubeconfig: server.kubeconfig, env: { PATH } });
  const names = Array.from({ length: APPS }, (_, index) => `app-${index}`);
  const root = folderWith(
    Object.fromEntries(
      names.flatMap((name) => objectsOf(name).map((each, index) => [`${name}/${index}.yaml`, each])),
    ),
  );
  await mustRun('sh', ['-c', `git init -q && git remote add origin ${URL}`], { cwd: root, env });

  for (const document of parseAllDocuments((await mustRun('flux', ['install', '--export'], { env })).stdout))
    if (document.get('kind') === 'CustomResourceDefinition') await api.installCrd(document.toJS());
  await api.create('flux', {
    apiVersion: 'source.toolkit.fluxcd.io/v1',
    kind: 'GitRepository',
    metadata: { name: 'git', namespace: 'default' },
    spec: { interval: '1m', url: URL },
  });
  for (const name of names) await deployApp(api, name);

  const loop = `cd ${root} && for app in *; do flux build kustomization $app -n default --path $app; done`;
  const { own, theirs } = await compare(runs, {
    async own() {
      const result = await timeProcess(process.execPath, [CLI, 'diff', '--repo', root, '-o', 'json'], env);
      const { bases, summary } = JSON.parse(lastOutput());
      if (bases.source !== APPS * 10 || summary.different !== APPS)
        throw new Error(`diff found ${JSON.stringify(summary)}`);
      return result;
    },
    theirs: () => timeProcess('sh', ['-ec', loop], env),
  });
  console.log(`Comparing ${APPS} Kustomizations of 10 objects with a checkout`);
  row('fieldmend diff --repo', figures(own));
  row('a shell loop of flux build', figures(theirs));
  row("diff's time against the loop's", times(own.seconds / theirs.seconds));
}

/** As Flux would leave it, with one hand edit. */
async function deployApp(api, name) {
  await api.create('flux', { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  const labels = {
    'kustomize.toolkit.fluxcd.io/name': name,
    'kustomize.toolkit.fluxcd.io/namespace': 'default',
  };
  const objects = await Promise.all(
    objectsOf(name).map((each) => api.apply(FLUX, { ...each, metadata: { ...each.metadata, labels } })),
  );
  await api.patch('kubectl-edit', objects[0], { data: { a: '2' } });
  const app = await api.create('flux', {
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    metadata: { name, namespace: 'default' },
    spec: { interval: '10m', path: name, prune: true, sourceRef: { kind: 'GitRepository', name: 'git' } },
  });
  const entries = objects.map(({ kind, metadata }) => ({
    v: 'v1',
    id: [name, metadata.name, kind === 'Deployment' ? 'apps' : '', kind].join('_'),
  }));
  await api.patch(FLUX, app, { status: { inventory: { entries } } }, { subresource: 'status' });
}
