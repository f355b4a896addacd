import { isObject } from '../../model/json/value.js';
import type { Cluster } from '../cluster.js';
import { ConnectionError, hasCode, isRequestError } from '../errors.js';
import { firstContactError } from './first-contact.js';

export interface ResourceType {
  /** Empty for the core group. */
  group: string;
  /** The most preferred version that serves this resource. */
  version: string;
  /** Every version that serves it, most preferred first. */
  versions: string[];
  kind: string;
  plural: string;
  singular: string;
  shortNames: string[];
  categories: string[];
  namespaced: boolean;
  verbs: string[];
}

/** Something that could not be read, which makes a run incomplete. */
export interface Gap {
  resource: string;
  message: string;
}

export interface Discovery {
  /** In the server's order of priority, the core group first. */
  types: ResourceType[];
  /** Each names a `group/version` whose types are unknown. */
  gaps: Gap[];
}

type Names = Partial<Pick<ResourceType, 'shortNames' | 'categories' | 'verbs'>>;

interface AggregatedResource extends Names {
  resource: string;
  singularResource?: string;
  responseKind?: { kind?: string };
  scope: string;
}

interface LegacyResource extends Names {
  name: string;
  singularName?: string;
  kind: string;
  namespaced: boolean;
}

/** `/api` or `/apis`: `items` in the aggregated form, else `versions` or `groups`. */
interface Root {
  items?: {
    metadata?: { name?: string };
    versions?: { version: string; freshness?: string; resources?: AggregatedResource[] }[];
  }[];
  versions?: string[];
  groups?: { name: string; versions: { version: string }[]; preferredVersion?: { version: string } }[];
}

/** `resources` is missing where it takes a request of its own. */
interface GroupVersion {
  group: string;
  version: string;
  resources?: LegacyResource[];
  stale?: boolean;
}

const AGGREGATED = ['v2', 'v2beta1']
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .concat('application/json')
  .join(',');

/** Every type the cluster serves. This is first contact: a server that cannot be used is a `UsageError`. */
export async function discover(cluster: Cluster): Promise<Discovery> {
  const roots = await Promise.all([readRoot(cluster, '/api'), readRoot(cluster, '/apis')]).catch(
    (error: unknown) => {
      throw isRequestError(error) ? firstContactError(cluster, error) : error;
    },
  );
  const gaps: Gap[] = [];
  const served = await Promise.all(
    roots.flatMap(groupVersionsOf).map(async (entry) => {
      const unknown = (cause: string) => {
        gaps.push({ resource: apiVersionOf(entry), message: `its types could not be discovered: ${cause}` });
        return { ...entry, resources: [] };
      };
      if (entry.stale) return unknown('its API service does not answer (see `kubectl get apiservices`)');
      try {
        return { ...entry, resources: entry.resources ?? (await readResources(cluster, entry)) };
      } catch (error) {
        if (!isRequestError(error)) throw error;
        return unknown(error.message);
      }
    }),
  );
  return { types: mergeVersions(served), gaps: gaps.sort((a, b) => a.resource.localeCompare(b.resource)) };
}

export function findType({ types }: Discovery, group: string, kind: string): ResourceType | undefined {
  const matches = types.filter((type) => type.group === group && type.kind === kind);
  return matches.find((type) => type.verbs.includes('patch')) ?? matches[0];
}

/** `deployments.apps`, or for the core group just `secrets`. */
export function typeName({ plural, group }: Pick<ResourceType, 'plural' | 'group'>): string {
  return group ? `${plural}.${group}` : plural;
}

export function apiVersionOf(type: Pick<ResourceType, 'group' | 'version'>, version = type.version): string {
  return type.group ? `${type.group}/${version}` : version;
}

export function apiPath(apiVersion: string): string {
  const encoded = apiVersion.split('/').map(encodeURIComponent).join('/');
  return apiVersion.includes('/') ? `/apis/${encoded}` : `/api/${encoded}`;
}

async function readRoot(cluster: Cluster, path: string): Promise<Root> {
  const root = await cluster.request({ method: 'GET', path, accept: AGGREGATED }).catch((error: unknown) => {
    if (hasCode(error, 406)) return cluster.request({ method: 'GET', path });
    throw error;
  });
  if (!isObject(root) || ![root.items, root.versions, root.groups].some(Array.isArray)) {
    throw new ConnectionError(`${path} lists no API versions`, false, 'garbled');
  }
  return root;
}

function groupVersionsOf({ items, versions, groups }: Root): GroupVersion[] {
  const aggregated = (items ?? []).flatMap((item) =>
    (item.versions ?? []).map(({ version, freshness, resources = [] }) => ({
      group: item.metadata?.name ?? '',
      version,
      resources: resources.map(toLegacy),
      stale: freshness === 'Stale',
    })),
  );
  const core = (versions ?? []).map((version) => ({ group: '', version }));
  const named = (groups ?? []).flatMap(({ name, versions, preferredVersion }) => {
    const ordered = [...(preferredVersion ? [preferredVersion] : []), ...versions].map(
      ({ version }) => version,
    );
    return [...new Set(ordered)].map((version) => ({ group: name, version }));
  });
  return [...aggregated, ...core, ...named];
}

function toLegacy(aggregated: AggregatedResource): LegacyResource {
  const { resource: name, singularResource: singularName, responseKind, scope, ...names } = aggregated;
  return { ...names, name, singularName, kind: responseKind?.kind ?? '', namespaced: scope === 'Namespaced' };
}

async function readResources(cluster: Cluster, entry: GroupVersion): Promise<LegacyResource[]> {
  const list = await cluster.request({ method: 'GET', path: apiPath(apiVersionOf(entry)) });
  return (list as { resources?: LegacyResource[] } | null)?.resources ?? [];
}

function mergeVersions(served: GroupVersion[]): ResourceType[] {
  const types = new Map<string, ResourceType>();
  for (const { group, version, resources = [] } of served) {
    for (const { name: plural, kind, namespaced, ...resource } of resources) {
      const isSubresource = plural.includes('/') || !kind;
      if (isSubresource) continue;
      const name = typeName({ plural, group });
      const { shortNames = [], categories = [], verbs = [] } = resource;
      const names = {
        kind,
        plural,
        singular: resource.singularName || kind.toLowerCase(),
        shortNames,
        categories,
      };
      const type = types.get(name) ?? { group, version, versions: [], ...names, namespaced, verbs };
      type.versions.push(version);
      types.set(name, type);
    }
  }
  return [...types.values()];
}
