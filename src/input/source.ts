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

export interface LoadedSource extends Source {
  manifests: KubeObject[];
}

/** `flag` is how messages name the paths. */
export async function loadSource(paths: string[], flag = '--source'): Promise<LoadedSource> {
  // By group, kind and name, and then by namespace, which is '' where a manifest omits it.
  const manifests = new Map<string, Map<string, FileObject>>();
  const hooks: FileObject[] = [];
  const encrypted: FileObject[] = [];

  for await (const manifest of readObjects(paths, { checkFolder: refuseUnrendered })) {
    if (isHook(manifest.object)) hooks.push(manifest);
    else if (hidesValues(manifest.object)) encrypted.push(manifest);
    else add(manifests, manifest);
  }
  if (manifests.size + hooks.length + encrypted.length === 0) {
    throw new UsageError(
      `${flag} ${paths.join(', ')} holds no objects`,
      'Check that the command which renders the manifests succeeded.',
    );
  }

  return {
    manifests: [...manifests.values()].flatMap((byNamespace) =>
      [...byNamespace.values()].map(({ object }) => object),
    ),
    warnings: [
      ...leftOut(hooks, 'hooks, which are run once and not kept in line with their manifests'),
      ...leftOut(encrypted, 'manifests whose values SOPS has encrypted or flux build or argocd has masked'),
    ],
    find(live) {
      const found = lookUp(manifests, refOf(live));
      if (found?.object.metadata.uid && found.object.metadata.uid === live.metadata.uid) {
        throw new UsageError(
          `${placeOf(found)}: ${nameOf(found)} has the live object's uid, so it is a dump and not a manifest`,
          'Give the manifests as they are rendered from Git. To scan a dump, use `fieldmend scan -f`.',
          true,
        );
      }
      return found?.object;
    },
  };
}

function lookUp(manifests: Map<string, Map<string, FileObject>>, ref: ObjectRef): FileObject | undefined {
  const candidates = manifests.get(keyInAnyNamespace(ref));
  if (ref.namespace) return candidates?.get(ref.namespace) ?? candidates?.get('');
  // Kustomize gives a namespace to every kind that it does not know to be cluster-scoped.
  const [first, ...others] = [...(candidates?.values() ?? [])].map(withoutNamespace);
  if (first) for (const other of others) requireSame(first, other);
  return first;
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
function isHook({ metadata }: KubeObject): boolean {
  return ['helm.sh/hook', 'argocd.argoproj.io/hook'].some(
    (key) => getField(metadata.annotations, key) !== undefined,
  );
}

const SOPS_MASK = '**SOPS**';
const ARGOCD_MASK = /^\+{4,}$/;

/** With false values in it, a manifest would give a false forecast. */
function hidesValues(object: KubeObject): boolean {
  if (getIn(object, 'sops', 'mac') !== undefined) return true;
  if (!isSecret(object)) return false;
  const decoded = stringsIn(object.data).map((value) => Buffer.from(value, 'base64').toString());
  const values = [...stringsIn(object.stringData), ...stringsIn(object.data), ...decoded];
  return values.some((value) => value.includes(SOPS_MASK) || ARGOCD_MASK.test(value));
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
