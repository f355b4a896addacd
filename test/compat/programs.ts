import { join } from 'node:path';
import { condaTool, condaTools, DEFAULT_KUBERNETES } from '../support/tools.js';

/**
 * Each resolves to a program's path, after installing it from conda-forge the first time. docs/contributing.md lists
 * these versions.
 */
export const programs = {
  argocd: () => condaTool('argocd-cli=3.4.3', 'argocd'),
  redis: () => condaTool('redis-server', 'redis-server'),
  flux: () => condaTool('flux=2.8.8', 'flux'),
  kustomize: () => condaTool('kustomize=5.8.1', 'kustomize'),
  controllerManager: async () =>
    join(
      await condaTools([
        `kubernetes-server=${DEFAULT_KUBERNETES}`,
        `kubernetes-client=${DEFAULT_KUBERNETES}`,
        'etcd',
      ]),
      'kube-controller-manager',
    ),
  /** Its `bin` folder. The provider is in `plugins` beside that. */
  openTofu: () => condaTools(['opentofu=1.11.5', 'terraform-provider-kubernetes=3.1.0']),
  helm3: () => condaTool('kubernetes-helm=3.19.0', 'helm'),
  helm4: () => condaTool('kubernetes-helm=4.2.0', 'helm'),
};
