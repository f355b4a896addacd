import { join } from 'node:path';
import { UsageError } from '../errors.js';
import { getField, getIn, isObject, jsonEqual, type Json } from '../model/json/value.js';
import { isSecret, objectKey, refOf, type KubeObject, type ObjectRef } from '../model/object/object.js';
import { placeOf, readObjects, type FileObject } from './read.js';

/** The rendered manifests that the controller will apply. */
export interface Source {
  find(live: KubeObject): KubeObject | undefined;
  /** One line for each kind of manifest that was left out, for the user to see. */
  warnings?: string[];
}

const RENDER_KUSTOMIZATION = 'Render it first: kustomize build FOLDER | fieldmend migrate --source -';
const RECIPES = new Map([
  ['kustomization.yaml', RENDER_KUSTOMIZATION],
  ['kustomization.yml', RENDER_KUSTOMIZATION],
  ['Kustomization', RENDER_KUSTOMIZATION],
  ['Chart.yaml', 'Render it first: helm template RELEASE FOLDER | fieldmend migrate --source -'],
]);

export async function loadSource(paths: string[]): Promise<Source> {
  // By group, kind and name, and then by namespace, which is '' where a manifest omits it.
  const manifests = new Map<string, Map<string, FileObject>>();
  const hooks: FileObject[] = [];
  const encrypted: FileObject[] = [];

  for await (const manifest of readObjects(paths, { checkFolder: refuseUnrendered })) {
    if (isHelmHook(manifest.object)) hooks.push(manifest);
    else if (hidesValues(manifest.object)) encrypted.push(manifest);
    else add(manifests, manifest);
  }
  if (manifests.size + hooks.length + encrypted.length === 0) {
    throw new UsageError(
      `--source ${paths.join(', ')} holds no objects`,
      'Check that the command which renders the manifests succeeded.',
    );
  }

  return {
    warnings: [
      ...leftOut(hooks, 'Helm hooks, which a release does not apply'),
      ...leftOut(encrypted, 'manifests whose values SOPS has encrypted or flux build has masked'),
    ],
    find(live) {
      const ref = refOf(live);
      const candidates = manifests.get(keyInAnyNamespace(ref));
      if (ref.namespace) return (candidates?.get(ref.namespace) ?? candidates?.get(''))?.object;
      // Kustomize gives a namespace to every kind that it does not know to be cluster-scoped.
      const [first, ...others] = [...(candidates?.values() ?? [])].map(withoutNamespace);
      if (first) for (const other of others) requireSame(first, other);
      return first?.object;
    },
  };
}

/** Returns a check of one cluster's objects: a manifest that names no namespace may stand for only one of them. */
export function oneNamespaceCheck(source: Source | undefined): (object: KubeObject) => void {
  const matched = new Map<KubeObject, string>();
  return (object) => {
    const { namespace, name } = object.metadata;
    const manifest = source?.find(object);
    if (!namespace || !manifest || manifest.metadata.namespace) return;
    const first = matched.get(manifest) ?? namespace;
    matched.set(manifest, first);
    if (first === namespace) return;
    throw new UsageError(
      `--source gives ${object.kind}/${name} no namespace, and there is one in both "${first}" and "${namespace}"`,
      'Run one namespace at a time with -n, or render the manifests with their namespace.',
    );
  };
}

function add(manifests: Map<string, Map<string, FileObject>>, manifest: FileObject): void {
  const ref = refOf(manifest.object);
  const byNamespace = manifests.get(keyInAnyNamespace(ref)) ?? new Map<string, FileObject>();
  const earlier = byNamespace.get(ref.namespace ?? '');
  if (earlier) requireSame(earlier, manifest);
  manifests.set(keyInAnyNamespace(ref), byNamespace.set(ref.namespace ?? '', manifest));
}

function keyInAnyNamespace(ref: ObjectRef): string {
  return objectKey({ ...ref, namespace: '' });
}

function withoutNamespace(manifest: FileObject): FileObject {
  const { namespace, ...metadata } = manifest.object.metadata;
  return { ...manifest, object: { ...manifest.object, metadata } };
}

function requireSame(a: FileObject, b: FileObject): void {
  if (jsonEqual(a.object, b.object)) return;
  throw new UsageError(
    `--source has two different manifests for ${nameOf(a)}, at ${placeOf(a)} and ${placeOf(b)}`,
    'Give only what the controller applies to this cluster: one overlay, or one release.',
  );
}

function refuseUnrendered(folder: string, names: string[]): void {
  for (const name of names) {
    const suggestion = RECIPES.get(name);
    if (suggestion === undefined) continue;
    throw new UsageError(
      `${join(folder, name)} shows that the files in ${folder} are not what the controller applies`,
      suggestion,
    );
  }
}

/** A hook is created at one step of a release and not kept in line with it, and may share a name with an object that is. */
function isHelmHook({ metadata }: KubeObject): boolean {
  return getField(metadata.annotations, 'helm.sh/hook') !== undefined;
}

const SOPS_MASK = '**SOPS**';

/** With false values in it, a manifest would give a false forecast. */
function hidesValues(object: KubeObject): boolean {
  if (getIn(object, 'sops', 'mac') !== undefined) return true;
  if (!isSecret(object)) return false;
  const decoded = stringsIn(object.data).map((value) => Buffer.from(value, 'base64').toString());
  return [...stringsIn(object.stringData), ...decoded].some((value) => value.includes(SOPS_MASK));
}

function stringsIn(map: Json | undefined): string[] {
  return isObject(map) ? Object.values(map).filter((value) => typeof value === 'string') : [];
}

function leftOut(manifests: FileObject[], what: string): string[] {
  if (manifests.length === 0) return [];
  const more = manifests.length > 3 ? ` and ${manifests.length - 3} more` : '';
  return [`--source leaves out ${what}: ${manifests.slice(0, 3).map(nameOf).join(', ')}${more}`];
}

function nameOf({ object }: FileObject): string {
  return `${object.kind}/${object.metadata.name}`;
}
