import { clusterId, orUndefined, type Cluster } from '../../kube/index.js';
import type { KubeObject } from '../../model/object/object.js';
import { appName, type AppGap, type AppKind, type Loaded, type Site } from '../apps/app.js';
import { readApps } from '../apps/read-apps.js';
import { applicationApp, controlNamespace } from './application.js';
import { readClusters, readSettings } from './config.js';
import { deployingTo, destinationOf, isByName, needsRegistry, type Registry } from './destination.js';
import { isAutomated } from './sync.js';

const USE_HUB = 'If Argo CD runs in another cluster, name its context with --controller-context.';
const DESTINATIONS_SHOWN = 5;
const NO_CLUSTERS: Registry = new Map();

export const argoApplications: AppKind = {
  title: 'Argo CD',
  group: 'argoproj.io',
  kind: 'Application',
  shortNames: ['app', 'apps'],
  namespace: 'argocd',
  whenAbsent: USE_HUB,
  whenRemote: "Name that cluster with --context, and Argo CD's with --controller-context.",
  renderer: async (site, apps) => (await import('./render.js')).argoRenderer(site, apps),

  async load(home, hub) {
    if (!hub) return loadFrom(home, home.cluster, true);
    if (await isSameCluster(home.cluster, hub.cluster)) {
      return loadFrom({ ...hub, namespaces: home.namespaces }, home.cluster, true);
    }
    // A cluster that a hub deploys to can run an Argo CD of its own as well.
    const [remote, local] = await Promise.all([
      loadFrom(hub, home.cluster, false),
      loadFrom(home, home.cluster, true),
    ]);
    // Two contexts of one cluster can pass for two clusters, where one may not read kube-system.
    const uids = new Set(remote.apps.map(({ uid }) => uid));
    const more = local.apps.filter(({ uid }) => !uids.has(uid));
    return { ...remote, apps: [...remote.apps, ...more] };
  },
};

async function isSameCluster(a: Cluster, b: Cluster): Promise<boolean> {
  const [first, second] = await Promise.all([orUndefined(clusterId(a)), orUndefined(clusterId(b))]);
  return first !== undefined && first === second;
}

/** The Applications in `site` that deploy to `home`. */
async function loadFrom(site: Site, home: Cluster, isLocal: boolean): Promise<Loaded> {
  const { objects, gap } = await readApps(argoApplications, site);
  const loaded: Loaded = { apps: [], elsewhere: [], gap };

  // One cluster can hold several installations, each with its own settings and clusters.
  for (const namespace of new Set(objects.map(controlNamespace))) {
    const all = objects.filter((object) => controlNamespace(object) === namespace);
    const isNeeded = needsRegistry(all, home, isLocal) || all.some(isAutomated);
    const { registry, paused } =
      (isNeeded
        ? await readClusters(site.cluster, namespace)
        : { registry: NO_CLUSTERS, paused: undefined }) ?? {};
    const here = new Set(deployingTo(home, isLocal, registry ?? NO_CLUSTERS, all));
    const others = all.filter((object) => !here.has(object));
    loaded.elsewhere.push(...others.map(appName));
    if (!registry && others.some(isByName)) loaded.gap ??= unresolvedNames(namespace);
    if (here.size === 0) continue;

    const settings = await readSettings(site.cluster, namespace);
    for (const object of here) {
      const { server, name } = destinationOf(object);
      const isPaused = paused?.has(server ?? name ?? '');
      loaded.apps.push(
        applicationApp(object, settings, { hub: site.cluster.context, home: home.context, isPaused }),
      );
    }
  }
  if (loaded.apps.length === 0) loaded.gap ??= noneDeployHere(site.cluster, home, isLocal, objects);
  return loaded;
}

function unresolvedNames(namespace: string): AppGap {
  return {
    cause: `some name their destination, and the cluster Secrets in ${namespace} that resolve names cannot be read`,
    remedy:
      "Ask for the right to list them, or give this cluster's context the name that Argo CD has for it.",
    unreadable: true,
  };
}

function noneDeployHere(site: Cluster, home: Cluster, isLocal: boolean, applications: KubeObject[]): AppGap {
  if (isLocal) return { cause: 'no Application in this cluster deploys to it', remedy: USE_HUB };
  const destinations = [
    ...new Set(applications.map(destinationOf).flatMap((to) => to.server ?? to.name ?? [])),
  ];
  const shown = destinations.sort().slice(0, DESTINATIONS_SHOWN).join(', ');
  const more = destinations.length > DESTINATIONS_SHOWN ? ' and others' : '';
  return {
    cause:
      `no Application in context ${site.context} deploys to ${home.server} or to a cluster named ${home.context}` +
      (shown && `, only to ${shown}${more}`),
    remedy:
      'If the hub reaches this cluster at another URL, give its context the name that `argocd cluster list` shows for it.',
  };
}
