import { getIn, textAt } from '../../model/json/value.js';
import { contextWords } from '../../model/object/names.js';
import { hasMark, type KubeObject } from '../../model/object/object.js';
import { appName, appTitle, type App, type AppKind } from '../apps/app.js';
import { hasEntryOf, type Deletion } from '../apps/deletion.js';
import { exemptionsFrom, ignoredExactly } from '../apps/ignore-rules.js';
import { RECONCILES, type Deployer } from '../deployer.js';
import {
  appInLabels,
  APPLIES_AS_FLUX,
  commonMetadataOf,
  FLUX,
  fluxIgnoreRules,
  fluxReport,
  fluxStandDown,
  fluxState,
  hasReconciled,
  inventoryOf,
  isLabelledFor,
  isSuspended,
  KUBECTL_TAKEOVER,
  loadFluxApps,
  nextReconcile,
  objectsInInventory,
} from './flux.js';
import { passesThroughGoType } from './zero-values.js';

const FORCE = 'kustomize.toolkit.fluxcd.io/force';
const PRUNE = 'kustomize.toolkit.fluxcd.io/prune';
const SSA = 'kustomize.toolkit.fluxcd.io/ssa';
const RECONCILE = 'kustomize.toolkit.fluxcd.io/reconcile';

const kustomizations: AppKind = {
  ...FLUX,
  group: 'kustomize.toolkit.fluxcd.io',
  kind: 'Kustomization',
  shortNames: ['ks'],
  load: (home) => loadFluxApps(kustomizations, home, kustomizationApp),
  renderer: async (site) => (await import('./render.js')).fluxRenderer(site),
};

export const kustomizeController: Deployer = {
  ...RECONCILES,
  manager: 'kustomize-controller',
  marks: /^kustomize\.toolkit\.fluxcd\.io\/name(space)?$/,
  atWork: (type) => /^kustomize\.toolkit\.fluxcd\.io\//.test(type) && ['kustomize-controller'],
  optOuts: [
    [SSA, ['merge', 'ignore', 'ifnotpresent']],
    [RECONCILE, ['disabled']],
  ],
  passesOver: (manifest, live) =>
    hasMark(manifest, SSA, 'ifnotpresent') ||
    [manifest, live].some((each) => hasMark(each, SSA, 'ignore') || hasMark(each, RECONCILE, 'disabled')),
  ...APPLIES_AS_FLUX,
  dropsUnknownFields: passesThroughGoType,
  overwrites(manifest, live, { app }) {
    const forces =
      app?.recreates === true || [manifest, live].some((each) => hasMark(each, FORCE, 'enabled'));
    return { recreates: forces ? 'if-invalid' : undefined };
  },
  takeover: { ...KUBECTL_TAKEOVER, isOff: (object) => hasMark(object, SSA, 'merge') },
  apps: kustomizations,
  appNamedBy: (object) => appInLabels(kustomizations.group, object),
  keepMarkOn,
};

export function kustomizationApp(kustomization: KubeObject, context: string): App {
  const report = fluxReport(kustomization, context, nextReconcile(kustomization));
  const rules = fluxIgnoreRules(kustomization, 'spec', 'ignore');
  const { name, namespace } = appName(kustomization);
  const path = textAt(kustomization, 'spec', 'path') ?? '.';
  const render = ['flux', 'build', 'kustomization', name, '-n', namespace, '--path', path];
  const adds = commonMetadataOf(kustomization);
  const deletes = prunes(kustomization) || deletesWhenDeleted(kustomization);
  return {
    ...appName(kustomization),
    ...fluxState(kustomization, context, { render: [...render, ...contextWords(context)] }),
    members: inventoryOf(kustomization),
    object: kustomization,
    as: (object) => kustomizationApp(object, context),
    isSettled: hasReconciled(kustomization),
    standDown: fluxStandDown(
      kustomization,
      {
        suspend: true,
        prune: false,
        ...(textAt(kustomization, 'spec', 'deletionPolicy') && { deletionPolicy: 'Orphan' }),
      },
      !deletes,
    ),
    deletion: deletionBy(kustomization),
    threat: deletes
      ? 'it will take the object back, or delete it once either of them leaves the source. Set spec.prune: false and spec.deletionPolicy: Orphan, then remove it from the source.'
      : 'it will take the object back. Remove it from the source.',
    destination: textAt(kustomization, 'spec', 'targetNamespace'),
    adds: () => adds,
    reconciles: () => !isSuspended(kustomization),
    recreates: getIn(kustomization, 'spec', 'force') === true,
    keepsLive: (object) => (rules.length > 0 ? ignoredExactly(rules, object) : undefined),
    report: () => report,
    exemptions: (object) => exemptionsFrom(rules, object),
  };
}

const prunes = (kustomization: KubeObject) => getIn(kustomization, 'spec', 'prune') === true;

/** With `Delete` or `WaitForTermination`, deleting a Kustomization deletes its objects even under `prune: false`. */
function deletesWhenDeleted(kustomization: KubeObject): boolean {
  const policy = textAt(kustomization, 'spec', 'deletionPolicy') ?? 'MirrorPrune';
  return policy === 'MirrorPrune' ? prunes(kustomization) : policy !== 'Orphan';
}

const KEEP_MARKS = [
  [PRUNE, 'disabled'],
  [RECONCILE, 'disabled'],
  [SSA, 'ignore'],
] as const;

function keepMarkOn(live: KubeObject): string | undefined {
  return KEEP_MARKS.find(([key, value]) => hasMark(live, key, value))?.join(': ');
}

function deletionBy(kustomization: KubeObject): Deletion {
  const title = appTitle(appName(kustomization));
  return {
    objects: () => objectsInInventory(kustomization),
    whyItStays(live, occasion) {
      if (occasion === 'deploy' && !prunes(kustomization)) return `${title} does not prune.`;
      if (occasion === 'removal' && isSuspended(kustomization)) return `${title} is suspended.`;
      if (occasion === 'removal' && !deletesWhenDeleted(kustomization))
        return `${title} is set to leave its objects when it is deleted.`;
      if (!isLabelledFor(kustomization, live)) return `Its labels no longer name ${title}.`;
      const mark = keepMarkOn(live);
      return mark && `It is marked ${mark}.`;
    },
    keepMark: () => `${PRUNE}=disabled`,
    hasDeployed: (live) =>
      isLabelledFor(kustomization, live) && hasEntryOf(live, kustomizeController.manager),
  };
}
