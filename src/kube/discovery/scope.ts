import { UsageError } from '../../errors.js';
import type { Cluster } from '../cluster.js';
import { hasCode, isRequestError } from '../errors.js';
import { collectionPath, namespaceUid } from '../read/objects.js';
import { listPages, METADATA_LIST } from '../read/pages.js';
import { findType, type Discovery, type Gap, type ResourceType } from './discovery.js';
import { selectTypes } from './scope-types.js';

/** What the user asked for, in kubectl's terms. */
export interface Scope {
  args: string[];
  namespaces: string[];
  allNamespaces: boolean;
  selector?: string;
  excludeNamespaces: string[];
  excludeTypes: string[];
}

/** One list, or with a name one object. No two in a scope overlap. */
export interface Read {
  type: ResourceType;
  /** Absent for all namespaces, and for a cluster-scoped type. */
  namespace?: string;
  name?: string;
  /** For a name: it is no gap if there is no such object. */
  mayBeAbsent?: true;
  /** For a list: the names to keep of it. */
  only?: ReadonlySet<string>;
  /** For a list across all namespaces that stands in for one list in each of these. */
  among?: ReadonlySet<string>;
}

export interface ResolvedScope {
  types: ResourceType[];
  /** The discovery gaps that could hide something in this scope. `listScope` returns them too. */
  gaps: Gap[];
  reads: Read[];
  /** Absent for all namespaces. */
  namespaces?: string[];
  selector?: string;
  excludeNamespaces: string[];
  warnings: string[];
}

const NAMESPACE_NAME = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;
/** One list across the cluster beats a list in each namespace from this many on, unless most of it would be dropped. */
const MANY_NAMESPACES = 8;
const SMALLEST_SHARE = 1 / 20;
const LIST_NAMESPACES = '`kubectl get namespaces` lists them. Choose one with -n, or all with -A.';

/** Works out what to read. Whatever the user got wrong is a `UsageError`, before anything is listed. */
export async function resolveScope(
  cluster: Cluster,
  discovery: Discovery,
  scope: Scope,
): Promise<ResolvedScope> {
  const { allNamespaces, excludeNamespaces } = scope;
  const selector = scope.selector || undefined;
  const { selections, gaps } = selectTypes(discovery, scope);
  const asked = scope.namespaces.length > 0 ? [...new Set(scope.namespaces)] : [cluster.namespace];
  const namespaces = allNamespaces ? undefined : asked.filter((name) => !excludeNamespaces.includes(name));
  for (const name of [...(namespaces ?? []), ...excludeNamespaces]) {
    if (!NAMESPACE_NAME.test(name))
      throw new UsageError(`"${name}" cannot be a namespace's name.`, LIST_NAMESPACES);
  }

  const many = namespaces !== undefined && namespaces.length >= MANY_NAMESPACES;
  const existing = many ? await allNamespaceNames(cluster, discovery) : undefined;
  const among = many && namespaces.length >= (existing?.size ?? 0) * SMALLEST_SHARE && new Set(namespaces);
  const missingOf = async (names: string[]) =>
    existing ? names.filter((name) => !existing.has(name)) : missingNamespaces(cluster, names);

  const reads = selections.flatMap(({ type, names }): Read[] => {
    if (names && selector) {
      throw new UsageError('A selector cannot be combined with names.', 'Give either -l or the names.');
    }
    if (names && type.namespaced && allNamespaces) {
      throw new UsageError(
        'An object cannot be named across all namespaces.',
        'Replace -A with -n NAMESPACE.',
      );
    }
    if (among && type.namespaced && !names) return [{ type, among }];
    const places = (type.namespaced ? namespaces : undefined) ?? [undefined];
    return places.flatMap((namespace) => (names ?? [undefined]).map((name) => ({ type, namespace, name })));
  });

  const used = selections.some(({ type }) => type.namespaced) ? namespaces : undefined;
  // A namespace that does not exist lists as empty, so a typo would read as "all clean".
  const [unknown] = await missingOf(used ?? []);
  if (unknown)
    throw new UsageError(`Context "${cluster.context}" has no namespace "${unknown}".`, LIST_NAMESPACES);
  if (selector) await checkSelector(cluster, reads.flatMap(byNamespace), selector);
  // No error, since one command may serve clusters that differ.
  const warnings = (await missingOf(excludeNamespaces)).map(
    (name) =>
      `--exclude-namespace ${name} excludes nothing: context "${cluster.context}" has no such namespace.`,
  );
  const types = selections.map(({ type }) => type);
  return { types, gaps, reads, namespaces, selector, excludeNamespaces, warnings };
}

/** The reads that a read stands for, each within one namespace at most. */
export function byNamespace(read: Read): Read[] {
  return read.among ? [...read.among].map((namespace) => ({ type: read.type, namespace })) : [read];
}

/** Undefined for a user who may not list them. */
async function allNamespaceNames(cluster: Cluster, discovery: Discovery): Promise<Set<string> | undefined> {
  const type = findType(discovery, '', 'Namespace');
  if (!type) return undefined;
  const names = new Set<string>();
  try {
    for await (const page of listPages(cluster, type, { accept: METADATA_LIST }))
      for (const { metadata } of page) names.add(metadata.name);
    return names;
  } catch (error) {
    if (!isRequestError(error)) throw error;
    return undefined;
  }
}

async function missingNamespaces(cluster: Cluster, names: string[]): Promise<string[]> {
  const ifMissing = (name: string) =>
    namespaceUid(cluster, name).then(
      () => [],
      (error: unknown) => {
        if (!isRequestError(error)) throw error;
        // A confined user may not ask. Any other failure will show in the lists.
        return hasCode(error, 404) ? [name] : [];
      },
    );
  return (await Promise.all(names.map(ifMissing))).flat();
}

/** The server is the judge of its own syntax, but looks only at a request that the user may make. */
async function checkSelector(cluster: Cluster, reads: Read[], labelSelector: string): Promise<void> {
  for (const { type, namespace } of reads) {
    const path = collectionPath(type, namespace);
    // The field selector matches nothing, which spares the server a search for the first match.
    const query = { labelSelector, fieldSelector: 'metadata.name=-', limit: '1' };
    try {
      await cluster.request({ method: 'GET', path, query, accept: METADATA_LIST });
      return;
    } catch (error) {
      if (hasCode(error, 400) && !/field (label|selector)/.test(error.message)) {
        throw new UsageError(
          `The selector "${labelSelector}" is not valid: ${error.message}`,
          "Write it as for kubectl, such as -l 'app=web,tier in (a,b),!canary'.",
        );
      }
      if (!isRequestError(error)) throw error;
      if (!hasCode(error, 403)) return;
    }
  }
}
