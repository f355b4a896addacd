import {
  apiVersionOf,
  isRequestError,
  listPages,
  type Cluster,
  type ResourceType,
} from '../../kube/index.js';
import { groupBy } from '../../model/group.js';
import type { KubeObject } from '../../model/object/object.js';
import type { Candidate } from '../migrate/prepare.js';

/** From this many objects of one type in one namespace, a list is cheaper than reading each. */
export const WORTH_LISTING = 20;
/** Unless it holds this many times as many others. */
export const MOST_WASTE = 10;

/** The named objects, whole, from one list. Undefined where each is to be read by itself. */
export async function listNamed(
  cluster: Cluster,
  type: ResourceType,
  namespace: string | undefined,
  names: ReadonlySet<string>,
): Promise<Map<string, KubeObject> | undefined> {
  if (names.size < WORTH_LISTING) return undefined;
  const found = new Map<string, KubeObject>();
  let seen = 0;
  try {
    for await (const page of listPages(cluster, type, { namespace })) {
      if (seen > names.size * MOST_WASTE) return undefined;
      seen += page.length;
      for (const object of page) if (names.has(object.metadata.name)) found.set(object.metadata.name, object);
    }
    return found;
  } catch (error) {
    if (!isRequestError(error)) throw error;
    return undefined;
  }
}

/**
 * Hands out each candidate whole, once, from a list that is made when the first of its group is asked for.
 * One that has changed since gets a 409 on its next dry run or write, and is read again.
 */
export function listedCandidates(
  cluster: Cluster,
  candidates: readonly Candidate[],
): (candidate: Candidate) => Promise<KubeObject | undefined> {
  const keyOf = ({ report }: Candidate) => `${report.apiVersion} ${report.kind} ${report.namespace ?? ''}`;
  const groups = groupBy(candidates, keyOf);
  const lists = new Map<string, ReturnType<typeof listNamed>>();
  return async (candidate) => {
    const { type, report } = candidate;
    if (apiVersionOf(type) !== report.apiVersion) return undefined;
    const key = keyOf(candidate);
    if (!lists.has(key)) {
      const names = new Set(groups.get(key)?.map((each) => each.report.name));
      lists.set(key, listNamed(cluster, type, report.namespace, names));
    }
    const objects = await lists.get(key);
    const object = objects?.get(report.name);
    objects?.delete(report.name);
    return object;
  };
}
