import { apiVersionOf, isRequestError, listPages, type Cluster } from '../../kube/index.js';
import { groupBy } from '../../model/group.js';
import { objectKey, refOf, type KubeObject } from '../../model/object/object.js';
import { MOST_WASTE, WORTH_LISTING } from '../load/listed.js';
import type { Candidate } from './diff-object.js';

export interface Listed {
  candidate: Candidate;
  /** Absent where the object is to be read by itself. */
  listed?: KubeObject;
}

/**
 * Every candidate once, with its content where a list is the cheaper way to get that. Lists are read a page at a time,
 * as the caller asks for more, so that memory does not grow with the cluster.
 */
export async function* withContent(
  cluster: Cluster,
  candidates: readonly Candidate[],
  acrossNamespaces: boolean,
): AsyncGenerator<Listed> {
  const namespaceOf = ({ report }: Candidate) => (acrossNamespaces ? undefined : report.namespace);
  const groups = groupBy(
    candidates,
    (each) => `${each.report.apiVersion} ${each.report.kind} ${namespaceOf(each) ?? ''}`,
  );
  for (const group of groups.values()) {
    const waiting = new Map(group.map((candidate) => [objectKey(candidate.report), candidate]));
    const [first] = group;
    if (first && group.length >= WORTH_LISTING) yield* fromList(cluster, first, namespaceOf(first), waiting);
    for (const candidate of waiting.values()) yield { candidate };
  }
}

/** Takes out of `waiting` what the list has. It gives up on a list that fails, or that is mostly other objects. */
async function* fromList(
  cluster: Cluster,
  { type, report }: Candidate,
  namespace: string | undefined,
  waiting: Map<string, Candidate>,
): AsyncGenerator<Listed> {
  if (!type || apiVersionOf(type) !== report.apiVersion) return;
  let allowance = waiting.size * MOST_WASTE;
  try {
    for await (const page of listPages(cluster, type, { namespace })) {
      for (const listed of page) {
        const key = objectKey(refOf(listed));
        const candidate = waiting.get(key);
        if (waiting.delete(key) && candidate) yield { candidate, listed };
      }
      allowance -= page.length;
      if (waiting.size === 0 || allowance < 0) return;
    }
  } catch (error) {
    if (!isRequestError(error)) throw error;
  }
}
