import { dirname } from 'node:path';
import { inNamespace } from '../model/object/namespace.js';
import type { KubeObject } from '../model/object/object.js';
import type { FileObject } from './read.js';

/** The destination namespaces of the apps that list an object of this manifest's kind and name. */
export type HomesOf = (manifest: KubeObject) => string[];

/**
 * Gives a namespace to the manifests that name none. One that a single app lists goes to that app's destination.
 * One that several apps list, or none, follows the other manifests of its file, or else of its folder, if they agree.
 */
export function placeManifests(files: FileObject[], homesOf: HomesOf): FileObject[] {
  const unplaced = files.filter(({ object }) => !object.metadata.namespace);
  const homes = new Map(unplaced.map((file) => [file, homesOf(file.object)]));

  /** The namespaces of the manifests that only one app lists, by file and by folder. */
  const certain = new Map<string, Set<string>>();
  const placesOf = ({ file }: FileObject) => [file, dirname(file)];
  for (const [file, [home, second]] of homes) {
    if (home === undefined || second !== undefined) continue;
    for (const place of placesOf(file))
      certain.set(place, (certain.get(place) ?? new Set<string>()).add(home));
  }

  function namespaceOf(file: FileObject, own: string[]): string | undefined {
    if (own.length === 1) return own[0];
    const around =
      placesOf(file)
        .map((place) => certain.get(place))
        .find(Boolean) ?? [];
    const [only, other] = [...around].filter((namespace) => own.length === 0 || own.includes(namespace));
    return other === undefined ? only : undefined;
  }

  return files.map((file) => {
    const own = homes.get(file);
    const namespace = own && namespaceOf(file, own);
    if (namespace === undefined) return file;
    return { ...file, object: inNamespace(file.object, namespace) };
  });
}
