// The real programs that deploy a generated release. Each gives, for one namespace:
// - `deploy(manifests)`, which resolves to `{ failed, output }`;
// - `words(manifests, command, { isComplete })`, the words with which fieldmend is told of that deploy.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../processes.js';

const asYaml = (manifests) => manifests.map((each) => `---\n${JSON.stringify(each)}\n`).join('');

function manifestFile({ folder }, manifests) {
  writeFileSync(join(folder, 'manifests.yaml'), asYaml(manifests));
  return join(folder, 'manifests.yaml');
}

function chart({ folder }, manifests) {
  const dir = join(folder, 'chart');
  mkdirSync(join(dir, 'templates'), { recursive: true });
  writeFileSync(join(dir, 'Chart.yaml'), 'apiVersion: v2\nname: web\nversion: 1.0.0\n');
  writeFileSync(join(dir, 'templates', 'all.yaml'), asYaml(manifests));
  return dir;
}

const byCommand = (commandOf) => (place) => ({
  words: (manifests) => ['--', ...commandOf(place, manifests), '-n', place.namespace],
  async deploy(manifests) {
    const [program, ...args] = commandOf(place, manifests);
    const { code, stdout, stderr } = await run(program, [...args, '-n', place.namespace], { env: place.env });
    return { failed: code !== 0, output: stdout + stderr };
  },
});

const helm = (name, ...flags) =>
  byCommand((place, manifests) => [
    ...[place.programs[name], 'upgrade', '--install', place.release ?? 'web', chart(place, manifests)],
    ...['--take-ownership', '--disable-openapi-validation', '--history-max=0', ...flags],
  ]);

const kubectl = (...flags) =>
  byCommand((place, manifests) => [
    place.programs.kubectl,
    'apply',
    '-f',
    manifestFile(place, manifests),
    ...flags,
  ]);

const argoCd = (syncOptions) => (place) => {
  const { namespace, argo } = place;
  let [application, committed] = [];
  return {
    words: (manifests, command, { isComplete }) => [
      ...(isComplete ? ['--app', `application/argocd/${namespace}`, '--complete'] : []),
      ...(command === 'check' ? [] : ['--source']),
      ...[manifestFile(place, manifests), '-n', namespace],
    ],
    settle: () => application.refresh(),
    async deploy(manifests) {
      if (application && committed !== asYaml(manifests)) await application.commit(manifests);
      application ??= await argo.createApplication(namespace, namespace, manifests, {
        syncPolicy: { syncOptions },
      });
      committed = asYaml(manifests);
      return application.sync().then(
        () => ({ failed: false, output: '' }),
        (error) => ({ failed: true, output: error.message }),
      );
    },
  };
};

/**
 * `formers` may have deployed the release before it. With `takesHotfixes`, a `kubectl apply` is not its own deploy.
 * With `keepsList`, it knows which objects it has deployed.
 */
export const DEPLOYERS = {
  helm3: {
    at: helm('helm3'),
    manager: 'helm',
    keepsList: true,
    isClientSide: true,
    takesHotfixes: true,
    formers: ['kubectl'],
  },
  helm4: {
    at: helm('helm4', '--server-side=true'),
    manager: 'helm',
    keepsList: true,
    takesHotfixes: true,
    formers: ['kubectl', 'helm3'],
  },
  kubectl: { at: kubectl(), manager: 'kubectl-client-side-apply', isClientSide: true, formers: [undefined] },
  'kubectl-server-side': { at: kubectl('--server-side'), manager: 'kubectl', formers: ['kubectl'] },
  argocd: {
    at: argoCd([]),
    manager: 'argocd-controller',
    keepsList: true,
    isClientSide: true,
    formers: ['helm3'],
  },
  'argocd-server-side': {
    at: argoCd(['ServerSideApply=true']),
    manager: 'argocd-controller',
    keepsList: true,
    forces: true,
    formers: ['helm3'],
  },
};
