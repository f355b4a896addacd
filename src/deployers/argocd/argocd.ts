import type { Deployer } from '../deployer.js';
import { skipping } from '../ignore-rules.js';
import { ARGOCD_MANAGER, NO_MIGRATION, syncOptions } from './application.js';
import { argoApplications } from './applications.js';

const CLIENT_SIDE_MANAGERS = [ARGOCD_MANAGER, 'argocd-application-controller'];

export const argoCd: Deployer = {
  manager: ARGOCD_MANAGER,
  marks: /^argocd\.argoproj\.io\/(tracking|installation)-id$/,
  worksOn: { managers: [...CLIENT_SIDE_MANAGERS, 'argocd'], kinds: /^argoproj\.io\/Application$/ },
  clientSide: {
    managers: CLIENT_SIDE_MANAGERS,
    cure: "add ServerSideApply=true to the Argo CD Application's spec.syncPolicy.syncOptions and sync",
  },
  objectOptions(object) {
    const options = syncOptions(object);
    const clientSide = options.find(
      (option) => option === 'Replace=true' || option === 'ServerSideApply=false',
    );
    const hint = `Argo CD does not apply it server-side. Remove ${clientSide ?? ''} from its argocd.argoproj.io/sync-options annotation, and sync with ServerSideApply=true.`;
    if (clientSide) return skipping('client-side', hint);
    return { managers: options.includes(NO_MIGRATION) ? ['kubectl-client-side-apply'] : [], paths: [] };
  },
  apps: argoApplications,
};
