import { getIn } from '../../model/json/index.js';
import type { KubeObject } from '../../model/object/index.js';
import { appName, type App, type AppKind } from '../app.js';
import { exemptionsFrom } from '../ignore-rules.js';
import { FLUX, fluxIgnoreRules, fluxReport, inventoryOf, loadFluxApps, nextReconcile } from './flux.js';

export const kustomizeController: AppKind = {
  manager: 'kustomize-controller',
  ...FLUX,
  group: 'kustomize.toolkit.fluxcd.io',
  kind: 'Kustomization',
  shortNames: ['ks'],
  load: (home) => loadFluxApps(kustomizeController, home, kustomizationApp),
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
