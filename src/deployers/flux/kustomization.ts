import { getIn } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';
import { appName, type App, type AppKind } from '../app.js';
import type { Deployer } from '../deployer.js';
import { exemptionsFrom } from '../ignore-rules.js';
import {
  FLUX,
  fluxIgnoreRules,
  fluxReport,
  inventoryOf,
  KUBECTL_TAKEOVER,
  loadFluxApps,
  nextReconcile,
} from './flux.js';

const kustomizations: AppKind = {
  ...FLUX,
  group: 'kustomize.toolkit.fluxcd.io',
  kind: 'Kustomization',
  shortNames: ['ks'],
  load: (home) => loadFluxApps(kustomizations, home, kustomizationApp),
};

export const kustomizeController: Deployer = {
  manager: 'kustomize-controller',
  marks: /^kustomize\.toolkit\.fluxcd\.io\/name(space)?$/,
  worksOn: { managers: ['kustomize-controller'], kinds: /^kustomize\.toolkit\.fluxcd\.io\// },
  optOuts: [
    ['kustomize.toolkit.fluxcd.io/ssa', ['merge', 'ignore', 'ifnotpresent']],
    ['kustomize.toolkit.fluxcd.io/reconcile', ['disabled']],
  ],
  takeover: KUBECTL_TAKEOVER,
  apps: kustomizations,
};

export function kustomizationApp(kustomization: KubeObject, context: string): App {
  const report = fluxReport(kustomization, context, nextReconcile(kustomization));
  const rules = fluxIgnoreRules(kustomization, 'spec', 'ignore');
  return {
    ...appName(kustomization),
    members: inventoryOf(kustomization),
    threat:
      getIn(kustomization, 'spec', 'prune') === true
        ? 'it will take the object back, or delete it once it leaves the source. Set spec.prune: false, then remove it from the source.'
        : 'it will take the object back. Remove it from the source.',
    report: () => report,
    exemptions: (object) => exemptionsFrom(rules, object),
  };
}
