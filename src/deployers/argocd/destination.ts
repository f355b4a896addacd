import type { Cluster } from '../../kube/index.js';
import { textAt } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';

const IN_CLUSTER = { name: 'in-cluster', server: 'https://kubernetes.default.svc' };

/** Argo CD's clusters: each one's name, and its API server's URL. */
export type Registry = ReadonlyMap<string, string>;

export function destinationOf(application: KubeObject): { server?: string; name?: string } {
  const part = (field: string) => textAt(application, 'spec', 'destination', field);
  return { server: part('server'), name: part('name') };
}

export function isByName(application: KubeObject): boolean {
  const { server, name = IN_CLUSTER.name } = destinationOf(application);
  return server === undefined && name !== IN_CLUSTER.name;
}

/** Whether telling where these Applications deploy takes Argo CD's list of clusters. */
export function needsRegistry(applications: KubeObject[], home: Cluster, isLocal: boolean): boolean {
  const isHome = ({ server = '' }) => origin(server) === origin(home.server);
  return applications.some(isByName) || (!isLocal && !applications.map(destinationOf).some(isHome));
}

/**
 * Tells the Applications that deploy to `home`. `isLocal` says that this Argo CD runs there.
 *
 * A kubeconfig often reaches a cluster at another URL than the hub does. Where no URL matches, the
 * cluster that has the context's name is taken, since `argocd cluster add` names it so.
 */
export function deployingTo(
  home: Pick<Cluster, 'server' | 'context'>,
  isLocal: boolean,
  registry: Registry,
  applications: KubeObject[],
): KubeObject[] {
  const serverOf = (name: string) =>
    registry.get(name) ?? (name === IN_CLUSTER.name ? IN_CLUSTER.server : `name:${name}`);
  const addressOf = (application: KubeObject) => {
    const { server, name = '' } = destinationOf(application);
    return origin(server ?? serverOf(name));
  };

  const inCluster = origin(IN_CLUSTER.server);
  const addresses = new Set([origin(home.server)]);
  const known = [...[...registry.values()].map(origin), ...applications.map(addressOf)];
  if (!isLocal && (!registry.has(home.context) || !known.some((address) => addresses.has(address)))) {
    addresses.add(origin(serverOf(home.context)));
  }
  if (isLocal) addresses.add(inCluster);
  else addresses.delete(inCluster);
  return applications.filter((application) => addresses.has(addressOf(application)));
}

/** One spelling of a server's URL. The path stays: Rancher tells its clusters apart by it. */
function origin(server: string): string {
  if (!/^https?:/i.test(server) || !URL.canParse(server)) return server;
  const url = new URL(server);
  const host = url.host.replace(/^(kubernetes\.default\.svc)\.cluster\.local/, '$1');
  return `${url.protocol}//${host}${url.pathname.replace(/\/+$/, '')}`;
}
