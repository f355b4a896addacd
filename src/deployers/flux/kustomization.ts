import { getIn, textAt } from '../../model/json/value.js';
import { contextWords } from '../../model/object/names.js';
import type { KubeObject } from '../../model/object/object.js';
import { appName, type App, type AppKind } from '../apps/app.js';
import { exemptionsFrom } from '../apps/ignore-rules.js';
import { RECONCILES, type Deployer } from '../deployer.js';
import {
  commonMetadataOf,
  FLUX,
  fluxIgnoreRules,
  fluxReport,
  fluxState,
  inventoryOf,
  isSuspended,
  KUBECTL_TAKEOVER,
  loadFluxApps,
  nextReconcile,
} from './flux.js';
import { asFluxSends, passesThroughGoType } from './zero-values.js';

const FORCE = 'kustomize.toolkit.fluxcd.io/force';

const kustomizations: AppKind = {
  ...FLUX,
  group: 'kustomize.toolkit.fluxcd.io',
  kind: 'Kustomization',
  shortNames: ['ks'],
  load: (home) => loadFluxApps(kustomizations, home, kustomizationApp),
};

export const kustomizeController: Deployer = {
  ...RECONCILES,
  manager: 'kustomize-controller',
  marks: /^kustomize\.toolkit\.fluxcd\.io\/name(space)?$/,
  atWork: (type) => /^kustomize\.toolkit\.fluxcd\.io\//.test(type) && ['kustomize-controller'],
  optOuts: [
    ['kustomize.toolkit.fluxcd.io/ssa', ['merge', 'ignore', 'ifnotpresent']],
    ['kustomize.toolkit.fluxcd.io/reconcile', ['disabled']],
  ],
  sends: asFluxSends,
  dropsUnknownFields: passesThroughGoType,
  overwrites: ({ metadata: { labels, annotations } }) => ({
    recreates: [labels?.[FORCE], annotations?.[FORCE]].some((value) => value?.toLowerCase() === 'enabled'),
  }),
  takeover: KUBECTL_TAKEOVER,
  apps: kustomizations,
};

export function kustomizationApp(kustomization: KubeObject, context: string): App {
  const report = fluxReport(kustomization, context, nextReconcile(kustomization));
  const rules = fluxIgnoreRules(kustomization, 'spec', 'ignore');
  const { name, namespace } = appName(kustomization);
  const path = textAt(kustomization, 'spec', 'path') ?? '.';
  const render = ['flux', 'build', 'kustomization', name, '-n', namespace, '--path', path];
  const adds = commonMetadataOf(kustomization);
  // With `Delete` or `WaitForTermination`, deleting a Kustomization deletes its objects even under `prune: false`.
  const policy = textAt(kustomization, 'spec', 'deletionPolicy') ?? 'MirrorPrune';
  const deletes =
    getIn(kustomization, 'spec', 'prune') === true || !['MirrorPrune', 'Orphan'].includes(policy);
  return {
    ...appName(kustomization),
    ...fluxState(kustomization, context, { render: [...render, ...contextWords(context)] }),
    members: inventoryOf(kustomization),
    threat: deletes
      ? 'it will take the object back, or delete it once either of them leaves the source. Set spec.prune: false and spec.deletionPolicy: Orphan, then remove it from the source.'
      : 'it will take the object back. Remove it from the source.',
    destination: textAt(kustomization, 'spec', 'targetNamespace'),
    adds: () => adds,
    reconciles: () => !isSuspended(kustomization),
    recreates: () => getIn(kustomization, 'spec', 'force') === true,
    report: () => report,
    exemptions: (object) => exemptionsFrom(rules, object),
  };
}
