import pMap from 'p-map';
import { findType, hasCode, isRequestError, listObjects, orUndefined } from '../../kube/index.js';
import type { KubeObject } from '../../model/object/object.js';
import type { AppGap, AppKind, Site } from './app.js';

const PARALLEL_LISTS = 4;

export interface AppList {
  objects: KubeObject[];
  gap?: AppGap;
}

/** A controller's apps in one cluster, or as many of them as the user may list. */
export async function readApps(controller: AppKind, site: Site): Promise<AppList> {
  const { cluster, discovery } = site;
  const { group, kind } = controller;
  const where = cluster.context ? `context ${cluster.context}` : 'this cluster';
  const type = findType(discovery, group, kind);
  if (!type) {
    const broken = discovery.gaps.some(({ resource }) => resource.startsWith(`${group}/`));
    const gap = broken
      ? { cause: `${group} does not answer in ${where}`, remedy: 'Try again once it does.', unreadable: true }
      : { cause: `${where} has no ${kind} CRD`, remedy: controller.whenAbsent, absent: true };
    return { objects: [], gap };
  }

  try {
    return { objects: await listObjects(cluster, type) };
  } catch (error) {
    if (!isRequestError(error)) throw error;
    if (!hasCode(error, 403)) {
      const cause = `they could not be listed in ${where} (${error.message})`;
      return { objects: [], gap: { cause, remedy: 'Try again.', unreadable: true } };
    }
  }

  const namespaces = [...new Set([cluster.namespace, ...(site.namespaces ?? []), controller.namespace])];
  const lists = await pMap(
    namespaces,
    (namespace) => orUndefined(listObjects(cluster, type, { namespace })),
    {
      concurrency: PARALLEL_LISTS,
    },
  );
  const readable = namespaces.filter((_, index) => lists[index]);
  const except = readable.length > 0 ? `, except in ${readable.join(', ')}` : '';
  return {
    objects: lists.flatMap((list) => list ?? []),
    gap: {
      cause: `listing them is forbidden in ${where}${except}`,
      remedy: `Ask for the right to list ${type.plural}.${group}.`,
      unreadable: true,
    },
  };
}
