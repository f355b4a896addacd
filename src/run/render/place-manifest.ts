import { NotRendered } from '../../deployers/index.js';
import { defines } from '../../forecast/index.js';
import { findType } from '../../kube/index.js';
import { textAt } from '../../model/json/value.js';
import { inNamespace } from '../../model/object/namespace.js';
import { groupOf, isCrd, type KubeObject } from '../../model/object/object.js';
import type { Session } from '../session.js';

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
  return namespace ? inNamespace(manifest, namespace) : { ...manifest, metadata };
}
