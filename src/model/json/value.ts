/** Integers beyond 2^53 are `bigint`, so that no content is ever rounded. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Field names are arbitrary strings, so `constructor` and `__proto__` must not reach the prototype. */
export function getField(value: Json | undefined, name: string): Json | undefined {
  return isObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;
}

export function setField(object: JsonObject, name: string, value: Json): void {
  Object.defineProperty(object, name, { value, enumerable: true, writable: true, configurable: true });
}

export function getIn(value: Json | undefined, ...names: string[]): Json | undefined {
  return names.reduce(getField, value);
}

export function isEmptyCollection(value: Json | undefined): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length === 0;
}

/** Deep equality; the order of an object's keys does not count. */
export function jsonEqual(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => jsonEqual(item, b[index]));
  }
  if (!isObject(a) || !isObject(b)) return false;
  const names = Object.keys(a);
  return (
    names.length === Object.keys(b).length && names.every((name) => jsonEqual(a[name], getField(b, name)))
  );
}

/** The names under which two objects hold different values, or only one holds any. Those of `a` come first. */
export function differingFields(a: JsonObject, b: JsonObject): string[] {
  return [
    ...Object.keys(a).filter((name) => !jsonEqual(a[name], getField(b, name))),
    ...Object.keys(b).filter((name) => !Object.hasOwn(a, name)),
  ];
}

// A controller's objects are read without their schema: a field of the wrong type counts as absent.

export function textAt(value: Json | undefined, ...names: string[]): string | undefined {
  const found = getIn(value, ...names);
  return typeof found === 'string' && found !== '' ? found : undefined;
}

export function listAt(value: Json | undefined, ...names: string[]): Json[] {
  const found = getIn(value, ...names);
  return Array.isArray(found) ? found : [];
}

export function textsAt(value: Json | undefined, ...names: string[]): string[] {
  return listAt(value, ...names).filter((item) => typeof item === 'string');
}
