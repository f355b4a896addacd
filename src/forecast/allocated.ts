import { withValue } from '../model/fieldset/edit.js';
import { field, fieldName, fieldPath, type Path } from '../model/fieldset/path.js';
import { resolve, resolves } from '../model/fieldset/resolve.js';
import { getField, isObject, jsonEqual, type Json } from '../model/json/value.js';
import type { KubeObject } from '../model/object/object.js';

/** Stands for a value that the server draws at random, so that a dry run cannot tell it. */
export const ALLOCATED = '(allocated)';

const ALLOCATED_FIELDS = ['nodePort', 'healthCheckNodePort', 'clusterIP', 'clusterIPs'];

/** A Service's node ports and addresses. Nobody owns those that the server chose, and they are no orphans. */
export function isAllocated({ apiVersion, kind }: KubeObject, path: Path): boolean {
  const isService = apiVersion === 'v1' && kind === 'Service';
  return isService && path[0] === field('spec') && ALLOCATED_FIELDS.includes(fieldName(path.at(-1)) ?? '');
}

/** The server's `answer`, with ALLOCATED for what it has drawn: values that were neither `sent` nor `live`. */
export function maskAllocations(answer: KubeObject, sent: KubeObject, live: KubeObject): KubeObject {
  const held = allocationsIn(live).map((path) => resolve(live, path));
  return allocationsIn(answer)
    .filter((path) => !resolves(sent, path) && !held.some((old) => jsonEqual(old, resolve(answer, path))))
    .reduce((masked, path) => withValue(masked, path, ALLOCATED) as KubeObject, answer);
}

/** Deep equality, except that ALLOCATED stands for any value. */
export function fulfils(actual: Json | undefined, expected: Json | undefined): boolean {
  if (expected === ALLOCATED) return actual !== undefined;
  if (Array.isArray(actual) && Array.isArray(expected))
    return actual.length === expected.length && actual.every((item, index) => fulfils(item, expected[index]));
  if (!isObject(actual) || !isObject(expected)) return jsonEqual(actual, expected);
  const names = Object.keys({ ...actual, ...expected });
  return names.every((name) => fulfils(getField(actual, name), getField(expected, name)));
}

/** Where a Service has addresses and node ports. Ports are named by their position. */
export function allocationsIn(object: KubeObject): Path[] {
  const ports = resolve(object, fieldPath('spec', 'ports'));
  const nodePorts = (Array.isArray(ports) ? ports : []).map((_, index) => [
    ...fieldPath('spec', 'ports'),
    `i:${index}`,
    field('nodePort'),
  ]);
  return [...nodePorts, ...ALLOCATED_FIELDS.map((name) => fieldPath('spec', name))].filter(
    (path) => isAllocated(object, path) && resolves(object, path),
  );
}
