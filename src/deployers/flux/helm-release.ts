import { createHash } from 'node:crypto';
import type { Skip } from '../../compare/index.js';
import { getIn, listAt, textAt } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';
import { appName, appTitle, type App, type AppKind } from '../apps/app.js';
import { exemptionsFrom } from '../apps/ignore-rules.js';
import { releaseKey } from '../apps/membership.js';
import type { Deployer } from '../deployer.js';
import { DELETES_AS_HELM, helmsKeepMarkOn } from '../helm/deletion.js';
import { isOutsideRelease, recordedInRelease } from '../helm/recorded.js';
import {
  appInLabels,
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
  loadFluxApps,
  nextReconcile,
  objectsInInventory,
} from './flux.js';

const DRIFT_DETECTION = 'helm.toolkit.fluxcd.io/driftDetection';
const MAX_RELEASE_NAME = 53;

const helmReleases: AppKind = {
  ...FLUX,
  group: 'helm.toolkit.fluxcd.io',
  kind: 'HelmRelease',
  shortNames: ['hr'],
  load: (home) => loadFluxApps(helmReleases, home, helmReleaseApp),
};

export const helmController: Deployer = {
  manager: 'helm-controller',
  isController: true,
  forces: true,
  prunes: 'at-next-deploy',
  nextApply: "the HelmRelease's next upgrade",
  marks: /^(helm\.toolkit\.fluxcd\.io\/name(space)?$|meta\.helm\.sh\/|app\.kubernetes\.io\/managed-by$)/,
  atWork: (type) =>
    /^(helm\.toolkit\.fluxcd\.io\/|source\.toolkit\.fluxcd\.io\/HelmChart$)/.test(type) && [
      'helm-controller',
    ],
  clientSide: {
    managers: ['helm-controller'],
    cure: 'set spec.upgrade.serverSideApply: enabled in the HelmRelease (helm-controller 1.5 or later) and upgrade',
  },
  usesRelease: true,
  tracks: ({ metadata }) => metadata.labels?.['helm.toolkit.fluxcd.io/name'] !== undefined,
  recorded: recordedInRelease,
  overwrites: (_manifest, _live, { app }) => ({ replaces: app?.replaces }),
  apps: helmReleases,
  appNamedBy: (object) => appInLabels(helmReleases.group, object),
  keepMarkOn: helmsKeepMarkOn,
};

export function helmReleaseApp(release: KubeObject, context: string): App {
  const name = appName(release);
  const inventory = inventoryOf(release);
  const mode = textAt(release, 'spec', 'driftDetection', 'mode') ?? 'disabled';
  const rules = mode === 'disabled' ? [] : fluxIgnoreRules(release, 'spec', 'driftDetection', 'ignore');

  const reportOf = (prune: string) => fluxReport(release, context, prune, ['--force']);
  const atUpgrade = reportOf(`at its next upgrade${isSuspended(release) ? ' (it is suspended)' : ''}`);
  const onDrift = reportOf(`${nextReconcile(release)}; labels and annotations at its next upgrade`);
  const correctsDrift = ({ metadata: { labels, annotations } }: KubeObject) =>
    mode === 'enabled' &&
    labels?.[DRIFT_DETECTION] !== 'disabled' &&
    annotations?.[DRIFT_DETECTION] !== 'disabled';

  const method = textAt(release, 'spec', 'upgrade', 'serverSideApply');
  const clientSide: Skip = {
    reason: 'client-side',
    hint: `Set spec.upgrade.serverSideApply: enabled in ${appTitle(name)}, and upgrade.`,
  };
  const storageNamespace =
    textAt(release, 'status', 'storageNamespace') ??
    textAt(release, 'spec', 'storageNamespace') ??
    name.namespace;

  return {
    ...name,
    ...fluxState(release, context, { scope: ['--app', `helmrelease/${name.namespace}/${name.name}`] }),
    // Being Ready says that the last upgrade went through, not that nothing has drifted since.
    inSyncAt: undefined,
    release: { namespace: storageNamespace, name: releaseName(release) },
    destination: textAt(release, 'spec', 'targetNamespace') ?? name.namespace,
    deletion: {
      ...DELETES_AS_HELM,
      objects: () => objectsInInventory(release),
      hasDeployed: (live) => isLabelledFor(release, live),
    },
    object: release,
    as: (object) => helmReleaseApp(object, context),
    isSettled: hasReconciled(release),
    makesUnlisted: isOutsideRelease,
    standDown: fluxStandDown(release, { suspend: true }, true),
    keepsRelease: isSuspended(release) ? `${appTitle(name)} is suspended.` : undefined,
    reinstallsFor: (next) => !isSuspended(next) && changesTarget(release, next),
    replaces: getIn(release, 'spec', 'upgrade', 'force') === true,
    adds: () => commonMetadataOf(release),
    reconciles: (object) => correctsDrift(object) && !isSuspended(release),
    isServerSide: () => method === 'enabled',
    members: inventory.length > 0 ? inventory : [releaseKey(name.namespace, name.name, releaseName(release))],
    threat:
      'an upgrade will take the object back, and an uninstall will delete it. ' +
      'Give it helm.sh/resource-policy: keep in the chart and upgrade, before you remove it or the release.',
    report: (object) => (correctsDrift(object) ? onDrift : atUpgrade),
    exemptions: (object) => exemptionsFrom(rules, object, method === 'disabled' ? clientSide : undefined),
  };
}

/** helm-controller cannot move a release to another name, namespace or chart, so it uninstalls it. */
function changesTarget(now: KubeObject, next: KubeObject): boolean {
  const targetOf = (release: KubeObject) => [
    derivedName(release),
    ...['targetNamespace', 'storageNamespace'].map(
      (name) => textAt(release, 'spec', name) ?? now.metadata.namespace,
    ),
  ];
  // The name of a chart in a Git repository or an OCI artifact is known only once that is fetched.
  const [was, is] = [now, next].map((release) => {
    const chart = getIn(release, 'spec', 'chart', 'spec');
    return textAt(chart, 'sourceRef', 'kind') === 'HelmRepository' ? textAt(chart, 'chart') : undefined;
  });
  return (
    targetOf(now).join() !== targetOf(next).join() || (was !== undefined && is !== undefined && was !== is)
  );
}

/** The Helm release's name as last recorded, or else as helm-controller derives it. */
function releaseName(release: KubeObject): string {
  return textAt(listAt(release, 'status', 'history')[0], 'name') ?? derivedName(release);
}

function derivedName(release: KubeObject): string {
  const targetNamespace = textAt(release, 'spec', 'targetNamespace');
  const name =
    textAt(release, 'spec', 'releaseName') ??
    (targetNamespace ? `${targetNamespace}-${release.metadata.name}` : release.metadata.name);
  if (name.length <= MAX_RELEASE_NAME) return name;
  return `${name.slice(0, 40)}-${createHash('sha256').update(name).digest('hex').slice(0, 12)}`;
}
