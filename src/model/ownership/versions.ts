import { field, type Path } from '../fieldset/path.js';
import { resolves } from '../fieldset/resolve.js';
import { leavesOf } from '../fieldset/set.js';
import { groupOf, type KubeObject } from '../object/object.js';
import { normalize, type Entry } from './entry.js';

/** The API versions of one type, each written in full: `example.com/v1`. */
export interface Versions {
  served: string[];
  /** The storage version where it is known and served, else the one that discovery prefers. */
  main: string;
  /** Every version that a CRD still has, served or not. Absent for other types. */
  defined?: string[];
}

const BUILT_IN_GROUPS = new Set([
  ...['', 'apps', 'autoscaling', 'batch', 'extensions', 'policy'],
  ...[
    'admissionregistration',
    'apiextensions',
    'apiregistration',
    'certificates',
    'coordination',
    'discovery',
    'events',
    'flowcontrol.apiserver',
    'internal.apiserver',
    'networking',
    'node',
    'rbac.authorization',
    'resource',
    'scheduling',
    'storage',
    'storagemigration',
  ].map((name) => `${name}.k8s.io`),
]);

export function isBuiltIn(apiVersion: string): boolean {
  return BUILT_IN_GROUPS.has(groupOf(apiVersion));
}

/** One entry at such a version makes every apply fail, and any other write wipe all entries. */
export function isRemoved(apiVersion: string, versions: Versions | undefined): boolean {
  return versions?.defined?.includes(apiVersion) === false;
}

/** By Kubernetes' own order: v1alpha1, v1beta1, v2beta1, v1, v2. */
export function isOlder(a: string, b: string): boolean {
  const [rankA, rankB] = [rank(a), rank(b)];
  const differing = rankA.findIndex((part, index) => part !== rankB[index]);
  return (rankA[differing] ?? 0) < (rankB[differing] ?? 0);
}

export function relabel(entries: readonly Entry[], to: string, moves: (entry: Entry) => boolean): Entry[] {
  return normalize(entries.map((entry) => (moves(entry) ? { ...entry, apiVersion: to } : entry)));
}

function rank(apiVersion: string): number[] {
  const match = /(?:^|\/)v(\d+)(?:(alpha|beta)(\d+))?$/.exec(apiVersion);
  if (!match) return [-1, 0, 0];
  const [, major, stage, minor = '0'] = match;
  return [['alpha', 'beta', undefined].indexOf(stage), Number(major), Number(minor)];
}

/**
 * A pruned map that the schema does not name takes everything in it, whoever owns that.
 * managedFields do not show which maps those are, but built-in types and metadata have none.
 */
export function mayBeSchemaless(apiVersion: string, path: Path): boolean {
  return !isBuiltIn(apiVersion) && path[0] !== field('metadata');
}

/** Whether everything that the entry owns has the same path at the version `object` was read at. */
export function carriesOver(entry: Entry, object: KubeObject): boolean {
  return leavesOf(entry.fields).every((path) => resolves(object, path));
}

/** An entry that may own, under another path, what looks unowned at this version. */
export function entryWithOtherPaths(live: KubeObject, entries: readonly Entry[]): Entry | undefined {
  return entries.find(
    (entry) =>
      entry.apiVersion !== live.apiVersion && entry.subresource !== 'status' && !carriesOver(entry, live),
  );
}

/** Built in, but with their Go types outside client-go. */
const EXTENSION_GROUPS = ['apiextensions.k8s.io', 'apiregistration.k8s.io'];

/** Whether clients such as kubectl, Helm and Flux have a Go type for objects of this API version. */
export function hasGoType(apiVersion: string): boolean {
  return isBuiltIn(apiVersion) && !EXTENSION_GROUPS.includes(groupOf(apiVersion));
}
