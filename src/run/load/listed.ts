import {
  apiVersionOf,
  isRequestError,
  listPages,
  type Cluster,
  type Read,
  type ResourceType,
} from '../../kube/index.js';
import { groupBy } from '../../model/group.js';
import { objectKey, refOf, type KubeObject, type ObjectRef } from '../../model/object/object.js';
import type { ObjectResult } from '../result.js';

/** From this many objects of one type in one namespace, a list is cheaper than reading each. */
export const WORTH_LISTING = 20;
/** Unless it holds this many times as many others. */
const MOST_WASTE = 10;

/** An object that deserves a closer look than its metadata allows. */
export interface Candidate {
  /** Absent where the cluster lacks the type. */
  type?: ResourceType;
  /** What is known of it so far. */
  result: ObjectResult;
}

/** An object's content. Undefined where it is to be read by itself, and null where a whole list lacks it. */
export type Listed = KubeObject | null | undefined;

/**
 * Every candidate once, with its content where a list is the cheaper way to get that. Lists are read a page at a time,
 * as the caller asks for more, so that memory does not grow with the cluster. `candidates` is emptied to the same end.
 */
export async function* withContent<Each extends Candidate>(
  cluster: Cluster,
  candidates: Each[],
  acrossNamespaces: boolean,
): AsyncGenerator<[Each, Listed]> {
  const namespaceOf = ({ result }: Candidate) => (acrossNamespaces ? undefined : result.namespace);
  const groups = groupBy(
    candidates.splice(0),
    (each) => `${each.result.apiVersion} ${each.result.kind} ${namespaceOf(each) ?? ''}`,
  );
  for (const group of groups.values()) {
    const [first] = group;
    const isWorthIt =
      first?.type && apiVersionOf(first.type) === first.result.apiVersion && group.length >= WORTH_LISTING;
    const waiting = groupBy(group.splice(0), ({ result }) => objectKey(result));
    const isComplete =
      isWorthIt &&
      first.type &&
      (yield* fromList(listPages(cluster, first.type, { namespace: namespaceOf(first) }), waiting));
    for (const candidate of [...waiting.values()].flat()) yield [candidate, isComplete ? null : undefined];
  }
}

/** Takes out of `waiting` what the list has. Returns false if it gives up: on a list that fails, or is mostly other objects. */
async function* fromList<Each>(
  pages: AsyncIterable<KubeObject[]>,
  waiting: Map<string, Each[]>,
): AsyncGenerator<[Each, Listed], boolean> {
  let allowance = waiting.size * MOST_WASTE;
  try {
    for await (const page of pages) {
      if (allowance < 0) return false;
      for (const listed of page) {
        const key = objectKey(refOf(listed));
        for (const candidate of waiting.get(key) ?? []) yield [candidate, listed];
        waiting.delete(key);
      }
      allowance -= page.length;
      if (waiting.size === 0) break;
    }
    return true;
  } catch (error) {
    if (!isRequestError(error)) throw error;
    return false;
  }
}

/** The requests that find these objects: a list where there are many of a kind, and else one for each. */
export function readsOf(objects: { ref: ObjectRef; type?: ResourceType }[]): Read[] {
  const groups = groupBy(objects, ({ ref }) => objectKey({ ...ref, name: '' }));
  return [...groups.values()].flatMap((group): Read[] => {
    const { type, ref: { namespace } = {} } = group[0] ?? {};
    const names = group.map(({ ref }) => ref.name);
    if (!type) return [];
    return names.length < WORTH_LISTING
      ? names.map((name) => ({ type, namespace, name, mayBeAbsent: true }))
      : [{ type, namespace, only: new Set(names) }];
  });
}
