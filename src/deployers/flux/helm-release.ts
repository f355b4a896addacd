import { createHash } from 'node:crypto';
import { listAt, textAt } from '../../model/json/lenient.js';
import type { KubeObject } from '../../model/object/object.js';
import { appName, appTitle, type App, type AppKind } from '../app.js';
import type { Deployer } from '../deployer.js';
import { exemptionsFrom, skipping } from '../ignore-rules.js';
import { releaseKey } from '../membership.js';
import {
  FLUX,
  fluxIgnoreRules,
  fluxReport,
  inventoryOf,
  isSuspended,
  loadFluxApps,
  nextReconcile,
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
  marks: /^(helm\.toolkit\.fluxcd\.io\/name(space)?$|meta\.helm\.sh\/|app\.kubernetes\.io\/managed-by$)/,
  worksOn: {
    managers: ['helm-controller'],
    kinds: /^(helm\.toolkit\.fluxcd\.io\/|source\.toolkit\.fluxcd\.io\/HelmChart$)/,
  },
  clientSide: {
    managers: ['helm-controller'],
    cure: 'set spec.upgrade.serverSideApply: enabled in the HelmRelease (helm-controller 1.5 or later) and upgrade',
  },
  apps: helmReleases,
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

  const clientSide =
    textAt(release, 'spec', 'upgrade', 'serverSideApply') === 'disabled'
      ? skipping(
          'client-side',
          `Set spec.upgrade.serverSideApply: enabled in ${appTitle(name)}, and upgrade.`,
        )
      : undefined;

  return {
    ...name,
    members: inventory.length > 0 ? inventory : [releaseKey(name.namespace, name.name, releaseName(release))],
    threat:
      'an upgrade will take the object back, and an uninstall will delete it. ' +
      'Give it helm.sh/resource-policy: keep in the chart and upgrade, before you remove it or the release.',
    report: (object) => (correctsDrift(object) ? onDrift : atUpgrade),
    exemptions: (object) => clientSide ?? exemptionsFrom(rules, object),
  };
}

/** The Helm release's name as last recorded, or else as helm-controller derives it. */
function releaseName(release: KubeObject): string {
  const targetNamespace = textAt(release, 'spec', 'targetNamespace');
  const name =
    textAt(listAt(release, 'status', 'history')[0], 'name') ??
    textAt(release, 'spec', 'releaseName') ??
    (targetNamespace ? `${targetNamespace}-${release.metadata.name}` : release.metadata.name);
  if (name.length <= MAX_RELEASE_NAME) return name;
  return `${name.slice(0, 40)}-${createHash('sha256').update(name).digest('hex').slice(0, 12)}`;
}
