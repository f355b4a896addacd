import { stringifyJson, tryParseJson } from '../json/text.js';
import { isObject, type Json, type JsonObject } from '../json/value.js';
import { memoized } from '../memo.js';

/**
 * One step of a path, spelled as in fieldsV1: `f:name`, `k:{"name":"web"}`, `v:"item"` or `i:0`.
 * Always canonical, so that equal steps are equal strings.
 */
export type Element = string;
export type Path = readonly Element[];

export type Step =
  | { type: 'field'; name: string }
  | { type: 'keys'; keys: JsonObject }
  | { type: 'value'; value: Json }
  | { type: 'index'; index: number };

export class FieldSetError extends Error {
  override readonly name = 'FieldSetError';
}

// A string that is made anew has to be hashed anew, and these two are the keys of most lookups.
export const field = memoized((name: string): Element => `f:${name}`);
const nameIn = memoized((element: Element) => element.slice(2));

export const fieldPath = (...names: string[]): Path => names.map(field);
export const keyedItem = (keys: JsonObject): Element => `k:${sortedJson(keys)}`;
export const valueItem = (value: Json): Element => `v:${sortedJson(value)}`;

export const isItem = (element: Element | undefined): boolean => element !== undefined && element[0] !== 'f';
export const fieldName = (element: Element | undefined): string | undefined =>
  element?.[0] === 'f' ? nameIn(element) : undefined;

export const parseElement = memoized((element: string): Step => {
  const body = element.slice(2);
  const prefix = element.slice(0, 2);
  if (prefix === 'f:') return { type: 'field', name: body };
  if (prefix === 'i:' && /^\d+$/.test(body)) return { type: 'index', index: Number(body) };
  const value = prefix === 'k:' || prefix === 'v:' ? tryParseJson(body) : undefined;
  if (prefix === 'k:' && isObject(value)) return { type: 'keys', keys: value };
  if (prefix === 'v:' && value !== undefined) return { type: 'value', value };
  throw new FieldSetError(`${JSON.stringify(element)} is not a fieldsV1 key`);
});

/** Clients and server versions differ in key order and escaping. */
export function canonicalElement(element: string): Element {
  return element[0] === 'f' && element[1] === ':' ? element : canonicalItem(element);
}

const canonicalItem = memoized((element: string): Element => {
  const step = parseElement(element);
  if (step.type === 'keys') return keyedItem(step.keys);
  return step.type === 'value' ? valueItem(step.value) : element;
});

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((element, index) => element === path[index]);
}

/** As the API server writes a path in a conflict message: `.spec.containers[name="web"].image`. */
export function formatPath(path: Path): string {
  return path.map(formatElement).join('');
}

export function formatElement(element: Element): string {
  const step = parseElement(element);
  switch (step.type) {
    case 'field':
      return `.${step.name}`;
    case 'index':
      return `[${step.index}]`;
    case 'value':
      return `[=${stringifyJson(step.value)}]`;
    case 'keys':
      return `[${Object.entries(step.keys)
        .map(([name, value]) => `${name}=${stringifyJson(value)}`)
        .join(',')}]`;
  }
}

function sortedJson(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(sortedJson).join(',')}]`;
  if (!isObject(value)) return stringifyJson(value);
  const members = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${members.map(([name, item]) => `${JSON.stringify(name)}:${sortedJson(item)}`).join(',')}}`;
}

/** The field names in a path as the server writes it, such as `spec.ports[1].name`. */
export const namesInText = (text: string): string[] => text.replace(/^\.|\[[^\]]*\]/g, '').split('.');

export const namesInPath = (path: Path): string[] => path.flatMap((element) => fieldName(element) ?? []);
