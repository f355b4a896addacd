import { getField, getIn, isObject, type Json } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';
import type { Cluster } from '../cluster.js';
import { apiVersionOf, type ResourceType } from '../discovery/discovery.js';
import { ConnectionError, hasCode } from '../errors.js';
import { collectionPath } from './objects.js';

export const METADATA_LIST =
  'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json';

const PAGE_SIZE = 500;
const MAX_RESTARTS = 3;

export interface ListOptions {
  namespace?: string;
  selector?: string;
  accept?: string;
  signal?: AbortSignal;
}

interface Page {
  metadata?: { continue?: string };
  items?: KubeObject[] | null;
}

/** A list, page by page, each object once. The next page is on its way while the caller works on this one. */
export async function* listPages(
  cluster: Cluster,
  type: ResourceType,
  { namespace, selector, accept, signal }: ListOptions,
): AsyncGenerator<KubeObject[]> {
  const path = collectionPath(type, namespace);
  const apiVersion = apiVersionOf(type);
  let restarts = 0;

  async function fetchPage(token: string | undefined, expiries = 0): Promise<Page> {
    const query = { limit: String(PAGE_SIZE), labelSelector: selector, continue: token };
    try {
      const page = await cluster.request({ method: 'GET', path, query, accept, signal });
      if (!isList(page)) throw new ConnectionError('the answer is not a list', false, 'garbled');
      // As from a cache or proxy that drops the query.
      if (token && getIn(page, 'metadata', 'continue') === token) {
        throw new ConnectionError('the same page of the list came twice', false, 'garbled');
      }
      return page as Page;
    } catch (error) {
      if (!token || !hasCode(error, 410)) throw error;
      // The server usually offers a token that goes on from the same object; without one, start over.
      if (error.continueToken && expiries < MAX_RESTARTS) return fetchPage(error.continueToken, expiries + 1);
      if (++restarts > MAX_RESTARTS) throw error;
      return fetchPage(undefined);
    }
  }

  const seen = new Set<string>();
  let next: Promise<Page> | undefined = fetchPage(undefined);
  while (next) {
    const page: Page = await next;
    next = page.metadata?.continue ? fetchPage(page.metadata.continue) : undefined;
    // Its failure is met at the `await` above, or not at all if the caller stops first.
    next?.catch(() => undefined);
    // Let the request leave before the caller takes the thread.
    if (next) await new Promise(setImmediate);

    const fresh: KubeObject[] = [];
    for (const object of page.items ?? []) {
      const key = `${object.metadata.namespace ?? ''}/${object.metadata.name}`;
      if (seen.has(key)) continue;
      seen.add(key);
      object.apiVersion = apiVersion;
      object.kind = type.kind;
      fresh.push(object);
    }
    yield fresh;
  }
}

/** An empty list has `items: null`. An answer with no items at all must not read as "all clean". */
function isList(page: Json): boolean {
  const items = getField(page, 'items');
  if (Array.isArray(items)) return items.every((item) => isObject(getField(item, 'metadata')));
  return items === null || (items === undefined && getField(page, 'metadata') !== undefined);
}
