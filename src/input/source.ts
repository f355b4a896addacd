import { join } from 'node:path';
import { UsageError } from '../errors.js';
import { groupBy } from '../model/group.js';
import { getField, getIn, isObject, jsonEqual, type Json } from '../model/json/value.js';
import { getOrAdd } from '../model/memo.js';
import { isSecret, objectKey, refOf, type KubeObject, type ObjectRef } from '../model/object/object.js';
import { placeManifests, type HomesOf } from './placement.js';
import { placeOf, readObjects, type FileObject } from './read.js';

/** The rendered manifests that the controller will apply. */
export interface Source {
  find(live: KubeObject): KubeObject | undefined;
  /** Where a chart renders the object several times, the copies before the one that `find` gives. */
  earlierCopies?: (live: KubeObject) => KubeObject[];
  /** What a second render makes of one of these manifests. Absent where that would be the same. */
  renderAgain?: (manifest: KubeObject) => Promise<KubeObject | undefined>;
  /** What two renders make of it in which the chart's `lookup` finds nothing. */
  renderTwiceAsNew?: (manifest: KubeObject) => Promise<(KubeObject | undefined)[]>;
  /** The chart's file that Helm has rendered the object's manifest from. */
  templateOf?: (live: KubeObject) => string | undefined;
  /** The manifests whose values are encrypted or masked. They cannot be compared, and are deployed all the same. */
  unreadable?: KubeObject[];
  /** Absent where they can only be looked up. */
  manifests?: KubeObject[];
  /** One line for each kind of manifest that was left out, for the user to see. */
  warnings?: string[];
  /** The source with a namespace given to each manifest that names none, where its app or release shows which. */
  placed?(findHomes: () => Promise<HomesOf>): Promise<Source>;
}

const renderWith = (command: string) =>
  `Pipe in the output of \`${command}\`, and give - in place of the folder.`;
const RENDER_KUSTOMIZATION = renderWith('kustomize build FOLDER');
const RECIPES = new Map([
  ['kustomization.yaml', RENDER_KUSTOMIZATION],
  ['kustomization.yml', RENDER_KUSTOMIZATION],
  ['Kustomization', RENDER_KUSTOMIZATION],
  ['Chart.yaml', renderWith('helm template RELEASE FOLDER')],
]);

export interface LoadedSource extends Source {
  manifests: KubeObject[];
  isEmpty: boolean;
}

export interface SourceOptions {
  /** How messages name where the manifests come from. */
  flag?: string;
  /** Manifests that name no namespace will be given one, so until then two may share a name. */
  willBePlaced?: boolean;
  /** They are just what a program will send. None is masked, and several may be for one object: the last is applied last. */
  areAsSent?: boolean;
  /** Their deployer knows no hooks, and applies them like the others. */
  hasNoHooks?: boolean;
}

export async function loadSource(paths: string[], options: SourceOptions = {}): Promise<LoadedSource> {
  const generated: string[] = [];
  const objects = readObjects(paths, {
    checkFolder: refuseUnrendered,
    onGenerated: (name) => generated.push(name),
  });
  const source = await sourceOf(objects, options);
  source.warnings?.push(...leftOutAsGenerated(generated));
  if (source.isEmpty) {
    throw new UsageError(
      `${options.flag ?? '--source'} ${paths.join(', ')} holds no objects`,
      'Check that the command which renders the manifests succeeded.',
    );
  }
  return source;
}

export async function sourceOf(
  objects: AsyncIterable<FileObject> | FileObject[],
  { flag = '--source', willBePlaced, areAsSent, hasNoHooks }: SourceOptions,
): Promise<LoadedSource> {
  const hooks: FileObject[] = [];
  const encrypted: FileObject[] = [];
  const usable: FileObject[] = [];
  for await (const manifest of objects) {
    if (!hasNoHooks && isHook(manifest.object)) hooks.push(manifest);
    else if (!areAsSent && hidesValues(manifest.object)) encrypted.push(manifest);
    else usable.push(manifest);
  }
  const warnings = [
    ...leftOut(hooks.map(nameOf), 'hooks, which are run once and not kept in line with their manifests'),
    ...leftOut(
      encrypted.map(nameOf),
      'manifests whose values SOPS has encrypted or flux build or argocd has masked',
    ),
  ];
  // A chart may render an object twice. Among any other files, two manifests for one object are a mistake.
  const mayBeCopy = (each: FileObject) => areAsSent === true || each.template !== undefined;
  const copies = [
    ...groupBy(usable, (each) =>
      mayBeCopy(each) ? `${each.file} ${objectKey(refOf(each.object))}` : each,
    ).values(),
  ];
  const source = new IndexedSource(
    copies.flatMap((each) => each.slice(-1)),
    {
      flag,
      warnings,
      unreadable: encrypted.map(({ object }) => object),
      copies: copies.filter(({ length }) => length > 1),
    },
  );
  if (!willBePlaced) source.index();
  return source;
}

/** By group, kind and name, and then by namespace, which is '' where a manifest omits it. */
type Index = Map<string, Map<string, FileObject>>;

class IndexedSource implements LoadedSource {
  private known?: Index;

  readonly warnings: string[];
  readonly unreadable: KubeObject[];

  constructor(
    private readonly files: FileObject[],
    private readonly rest: {
      flag: string;
      warnings: string[];
      unreadable: KubeObject[];
      copies: FileObject[][];
    },
  ) {
    this.warnings = rest.warnings;
    this.unreadable = rest.unreadable;
  }

  get isEmpty(): boolean {
    return this.files.length + this.warnings.length === 0;
  }

  get manifests(): KubeObject[] {
    return [...this.index().values()].flatMap((byNamespace) =>
      [...byNamespace.values()].map(({ object }) => object),
    );
  }

  readonly find = (live: KubeObject): KubeObject | undefined => {
    const found = lookUp(this.index(), refOf(live));
    if (found?.object.metadata.uid && found.object.metadata.uid === live.metadata.uid) {
      throw new UsageError(
        `${placeOf(found)}: ${nameOf(found)} has the live object's uid, so it is a dump and not a manifest`,
        'Give the manifests as they are rendered for a deploy. To scan a dump, use `fieldmend scan -f`.',
        true,
      );
    }
    return found?.object;
  };

  readonly earlierCopies = (live: KubeObject): KubeObject[] => {
    const found = lookUp(this.index(), refOf(live));
    const isFound = (each?: FileObject) =>
      each?.file === found?.file &&
      each?.line === found?.line &&
      each?.object.metadata.name === live.metadata.name;
    const copies = this.rest.copies.find((each) => isFound(each.at(-1))) ?? [];
    return copies.slice(0, -1).map(({ object }) => object);
  };

  readonly templateOf = (live: KubeObject) => lookUp(this.index(), refOf(live))?.template;

  async placed(findHomes: () => Promise<HomesOf>): Promise<Source> {
    if (this.files.every(({ object }) => object.metadata.namespace)) return this;
    return new IndexedSource(placeManifests(this.files, await findHomes()), this.rest);
  }

  /** Throws if two manifests of one object differ. */
  index(): Index {
    if (this.known) return this.known;
    const index: Index = new Map();
    for (const file of this.files) add(index, file, this.rest.flag);
    return (this.known = index);
  }
}

function lookUp(manifests: Index, ref: ObjectRef): FileObject | undefined {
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
    const first = getOrAdd(matched, manifest, () => namespace);
    if (first === namespace) return;
    throw new UsageError(
      `--source gives ${object.kind}/${name} no namespace, and there is one in both "${first}" and "${namespace}"`,
      'Run one namespace at a time with -n, or render the manifests with their namespace.',
    );
  };
}

function add(manifests: Index, manifest: FileObject, origin: string): void {
  const ref = refOf(manifest.object);
  const byNamespace = manifests.get(keyInAnyNamespace(ref)) ?? new Map<string, FileObject>();
  const earlier = byNamespace.get(ref.namespace ?? '');
  if (earlier) requireSame(earlier, manifest, origin);
  manifests.set(keyInAnyNamespace(ref), byNamespace.set(ref.namespace ?? '', manifest));
}

function keyInAnyNamespace(ref: ObjectRef): string {
  return objectKey({ ...ref, namespace: '' });
}

function withoutNamespace(manifest: FileObject): FileObject {
  const { namespace, ...metadata } = manifest.object.metadata;
  return { ...manifest, object: { ...manifest.object, metadata } };
}

function requireSame(a: FileObject, b: FileObject, origin = '--source'): void {
  if (jsonEqual(a.object, b.object)) return;
  throw new UsageError(
    `${origin} has two different manifests for ${nameOf(a)}, at ${placeOf(a)} and ${placeOf(b)}`,
    'Give only what is deployed to this cluster: one overlay, or one release.',
  );
}

function refuseUnrendered(folder: string, names: string[]): void {
  for (const name of names) {
    const suggestion = RECIPES.get(name);
    if (suggestion === undefined) continue;
    throw new UsageError(
      `${join(folder, name)} shows that the files in ${folder} are not what gets deployed`,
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

/** What `flux build` puts in place of an encrypted value, or that value itself. */
const SOPS_MARK = /\*\*SOPS\*\*|ENC\[AES256_GCM,/;
const ARGOCD_MASK = /^\+{4,}$/;

/** With false values in it, a manifest would give a false forecast. */
export function hidesValues(object: KubeObject): boolean {
  if (getIn(object, 'sops', 'mac') !== undefined) return true;
  if (!isSecret(object)) return false;
  const decoded = stringsIn(object.data).map((value) => Buffer.from(value, 'base64').toString());
  const values = [...stringsIn(object.stringData), ...stringsIn(object.data), ...decoded];
  return values.some((value) => SOPS_MARK.test(value) || ARGOCD_MASK.test(value));
}

function stringsIn(map: Json | undefined): string[] {
  return isObject(map) ? Object.values(map).filter((value) => typeof value === 'string') : [];
}

export function leftOutAsGenerated(names: string[]): string[] {
  return leftOut(names, 'manifests that have only a generateName, which match no live object');
}

function leftOut(names: string[], what: string): string[] {
  if (names.length === 0) return [];
  const more = names.length > 3 ? ` and ${names.length - 3} more` : '';
  return [`fieldmend leaves out ${what}: ${names.slice(0, 3).join(', ')}${more}`];
}

function nameOf({ object }: FileObject): string {
  return `${object.kind}/${object.metadata.name}`;
}
