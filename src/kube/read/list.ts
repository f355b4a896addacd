import { setMaxListeners } from 'node:events';
import pMap from 'p-map';
import { isJournalSecret } from '../../model/object/journal-secret.js';
import type { KubeObject } from '../../model/object/object.js';
import type { Cluster } from '../cluster.js';
import { apiVersionOf, typeName, type Gap, type ResourceType } from '../discovery/discovery.js';
import { byNamespace, type Read, type ResolvedScope } from '../discovery/scope.js';
import { ApiError, hasCode, isRequestError } from '../errors.js';
import { METADATA_ONLY, objectPath } from './objects.js';
import { listPages, METADATA_LIST, type ListOptions } from './pages.js';

export type Visit = (object: KubeObject, type: ResourceType) => void | Promise<void>;

/** Each list holds two pages at most, so this bounds memory. */
const PARALLEL_LISTS = 8;

/**
 * Visits the metadata of every object in scope, once, in no fixed order. Returns all that could not be read,
 * the scope's own gaps included. Once `signal` aborts, it visits no more and returns the gaps so far.
 */
export async function listScope(
  cluster: Cluster,
  scope: ResolvedScope,
  visit: Visit,
  signal?: AbortSignal,
): Promise<Gap[]> {
  const done = new AbortController();
  const stopped = AbortSignal.any(signal ? [signal, done.signal] : [done.signal]);
  setMaxListeners(0, stopped);

  const refused: Read[] = [];

  async function visitRead(read: Read): Promise<Gap[]> {
    const gaps: Gap[] = [];
    for await (const page of readOrReport(cluster, read, scope.selector, stopped, gaps, refused)) {
      for (const object of page) {
        if (stopped.aborted) return gaps;
        if (read.only?.has(object.metadata.name) === false) continue;
        if (read.among?.has(object.metadata.namespace ?? '') === false) continue;
        if (isExcluded(object, scope.excludeNamespaces) || isJournalSecret(object)) continue;
        const visiting = visit(object, read.type);
        if (visiting) await visiting;
      }
    }
    return gaps;
  }

  try {
    const gaps = await pMap(scope.reads, visitRead, { concurrency: PARALLEL_LISTS });
    const narrowGaps = await pMap(refused.flatMap(byNamespace), visitRead, { concurrency: PARALLEL_LISTS });
    return [...scope.gaps, ...gaps.flat(), ...narrowGaps.flat()];
  } finally {
    done.abort();
  }
}

/** Whole objects, of one namespace or of all. Rejects as `Cluster.request` does. */
export async function listObjects(
  cluster: Cluster,
  type: ResourceType,
  options: ListOptions = {},
): Promise<KubeObject[]> {
  const pages: KubeObject[][] = [];
  for await (const page of listPages(cluster, type, options)) pages.push(page);
  return pages.flat();
}

/** Yields what can be read, and adds the rest to `gaps`, or to `refused` if each namespace is still worth a try. */
async function* readOrReport(
  cluster: Cluster,
  read: Read,
  selector: string | undefined,
  signal: AbortSignal,
  gaps: Gap[],
  refused: Read[] = [],
): AsyncGenerator<KubeObject[]> {
  const { type, namespace, name } = read;
  let started = false;
  try {
    const pages =
      name === undefined
        ? listPages(cluster, type, { namespace, selector, signal, accept: METADATA_LIST })
        : [[await readMetadata(cluster, read, name, signal)]];
    for await (const page of pages) {
      started = true;
      yield page;
    }
  } catch (error) {
    if (!isRequestError(error)) throw error;
    if (signal.aborted) return;
    if (read.among && hasCode(error, 403) && !started) {
      refused.push(read);
      return;
    }
    const missing = name !== undefined && hasCode(error, 404);
    if (missing && read.mayBeAbsent) return;
    const gap = {
      resource: typeName(type) + (name === undefined ? '' : `/${name}`),
      message: missing ? 'not found' : error.message,
    };
    if (namespace && !gap.message.includes(`"${namespace}"`)) gap.message += ` in namespace "${namespace}"`;
    gaps.push(gap);

    // A user who may not list across namespaces can often still read the context's own.
    if (hasCode(error, 403) && type.namespaced && !namespace && !started) {
      const ownGaps: Gap[] = [];
      yield* readOrReport(cluster, { type, namespace: cluster.namespace }, selector, signal, ownGaps);
      if (ownGaps.length === 0) gap.message += `; only namespace "${cluster.namespace}" was read`;
    }
  }
}

async function readMetadata(
  cluster: Cluster,
  { type, namespace }: Read,
  name: string,
  signal: AbortSignal,
): Promise<KubeObject> {
  const identity = { apiVersion: apiVersionOf(type), kind: type.kind };
  const path = objectPath(type, { ...identity, namespace, name });
  try {
    const object = await cluster.request({ method: 'GET', path, accept: METADATA_ONLY, signal });
    return { ...(object as KubeObject), ...identity };
  } catch (error) {
    if (!hasCode(error, 403)) throw error;
    // An auditor may hold only the right to list.
    for await (const page of listPages(cluster, type, { namespace, signal, accept: METADATA_LIST })) {
      const object = page.find(({ metadata }) => metadata.name === name);
      if (object) return object;
    }
    throw new ApiError({ code: 404, reason: 'NotFound', message: 'not found' });
  }
}

function isExcluded({ apiVersion, kind, metadata }: KubeObject, namespaces: string[]): boolean {
  const namespace = kind === 'Namespace' && apiVersion === 'v1' ? metadata.name : metadata.namespace;
  return namespace !== undefined && namespaces.includes(namespace);
}
