import { NotRendered } from '../../deployers/index.js';
import { defines } from '../../forecast/index.js';
import type { Source } from '../../input/index.js';
import { findType } from '../../kube/index.js';
import { groupBy } from '../../model/group.js';
import { textAt } from '../../model/json/value.js';
import { groupOf, isCrd, objectKey, refOf, type KubeObject } from '../../model/object/object.js';
import type { RenderedApp } from '../load/rendered-apps.js';
import type { Session } from '../session.js';

interface Entry {
  manifest: KubeObject;
  of: RenderedApp;
}

/** The apps' manifests as one source. Each belongs to its app, so two apps may have different ones for one object. */
export function sourceOfApps(apps: RenderedApp[], warnings: string[]): Source {
  const entries = groupBy(
    apps.flatMap((of) => of.manifests.map((manifest): Entry => ({ manifest, of }))),
    ({ manifest }) => objectKey(refOf(manifest)),
  );

  /** Of several apps, the one that has deployed the object last. Of one app's copies, the last. */
  function entryFor(live: KubeObject): Entry | undefined {
    const all = entries.get(objectKey(refOf(live))) ?? [];
    if (all.length < 2) return all[0];
    return (
      all.findLast(({ of }) => of.lister.hasDeployed(live)) ??
      all.findLast(({ of }) => of.lister.has(live)) ??
      all.at(-1)
    );
  }

  return {
    find: (live) => entryFor(live)?.manifest,
    manifests: [...entries.values()].flatMap((all) => all.at(-1)?.manifest ?? []),
    unreadable: apps.flatMap(({ unreadable }) => unreadable),
    warnings,
  };
}

/** The manifest in the namespace that it is deployed to. A type that the cluster lacks may come with the same manifests. */
export function placeManifest(
  manifest: KubeObject,
  destination: string | undefined,
  { discovery }: Session,
  all: KubeObject[],
): KubeObject {
  const { namespace: own, ...metadata } = manifest.metadata;
  const type = findType(discovery, groupOf(manifest.apiVersion), manifest.kind);
  const isNamespaced =
    type?.namespaced ??
    textAt(
      all.find((each) => isCrd(each) && defines(each, manifest)),
      'spec',
      'scope',
    ) !== 'Cluster';
  const namespace = isNamespaced ? own || destination : undefined;
  if (type?.namespaced && !namespace)
    throw new NotRendered(`${manifest.kind}/${metadata.name} has no namespace, and the app gives it none`);
  return { ...manifest, metadata: namespace ? { ...metadata, namespace } : metadata };
}
