import { qualifiedKind, type ObjectRef } from './object.js';

export function nameOfObject({ kind, namespace, name }: ObjectRef): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

/** How a command line names one object. */
export function objectWords(ref: ObjectRef): string[] {
  return [typeAndName(ref), ...(ref.namespace ? ['-n', ref.namespace] : [])];
}

export function typeAndName(ref: ObjectRef): string {
  return `${qualifiedKind(ref).toLowerCase()}/${ref.name}`;
}

/** `TYPE/[NAMESPACE/]NAME`, which names an object in one word. */
export function fullName(ref: ObjectRef): string {
  return [qualifiedKind(ref).toLowerCase(), ...(ref.namespace ? [ref.namespace] : []), ref.name].join('/');
}

/** By namespace, kind and name. */
export function compareRefs(a: ObjectRef, b: ObjectRef): number {
  return (
    compare(a.namespace, b.namespace) ||
    compare(a.kind, b.kind) ||
    compare(a.name, b.name) ||
    compare(a.apiVersion, b.apiVersion)
  );
}

function compare(a = '', b = ''): number {
  return a < b ? -1 : Number(a > b);
}

/** How a command line names a context. A pod's own has no name. */
export const contextWords = (context: string | undefined): string[] =>
  context ? ['--context', context] : [];
