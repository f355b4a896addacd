import {
  manifestsIn,
  type App,
  type Apps,
  type ReleaseName,
  type ReleaseRevision,
} from '../../deployers/index.js';
import { findType, type Discovery, type ResourceType } from '../../kube/index.js';
import { getIn } from '../../model/json/value.js';
import { groupOf, refOf, stubOf, type KubeObject, type ObjectRef } from '../../model/object/object.js';

/** An object that a manifest, a Helm release or an app names. It may not exist. */
export interface DeclaredObject {
  ref: ObjectRef;
  /** Absent where the cluster lacks the type. */
  type?: ResourceType;
  labels: Record<string, string>;
  /** Absent for a manifest that the user gave. */
  release?: ReleaseRevision;
  /** The app whose list names it, where there is no manifest. */
  app?: App;
  /** It is a Job that the cluster deletes once it has finished. */
  expires: boolean;
}

/** `namespace` is for a manifest that names none. */
export function declaredBy(manifest: KubeObject, discovery: Discovery, namespace?: string): DeclaredObject {
  const ref = refOf(manifest);
  const type = findType(discovery, groupOf(ref.apiVersion), ref.kind);
  return {
    ref: { ...ref, namespace: type?.namespaced === false ? undefined : (ref.namespace ?? namespace) },
    type,
    labels: manifest.metadata.labels ?? {},
    expires: ref.kind === 'Job' && getIn(manifest, 'spec', 'ttlSecondsAfterFinished') !== undefined,
  };
}

/** The objects of a release that has been read. One that is uninstalled, or in the middle of a change, has none. */
export function objectsOfRelease(
  release: ReleaseName,
  { releases }: Apps,
  discovery: Discovery,
): DeclaredObject[] {
  const { status = '', failed, deployed } = releases.get(release) ?? {};
  const revision = ['deployed', 'failed'].includes(status) ? (failed ?? deployed) : undefined;
  if (!revision) return [];
  return manifestsIn(revision).map((manifest) => ({
    ...declaredBy(manifest, discovery, revision.namespace),
    release: { namespace: release.namespace, name: release.name, revision: revision.number },
  }));
}

/** What the apps list. A list has no content, so any Job may have expired. */
export function objectsOfApps({ all }: Apps, discovery: Discovery): DeclaredObject[] {
  return all.flatMap(({ app }) =>
    app.deletion
      .objects('deploy')
      .map(stubOf)
      .filter((stub) => !app.notApplied?.(stub))
      .map((stub) => ({ ...declaredBy(stub, discovery), app, expires: stub.kind === 'Job' })),
  );
}
