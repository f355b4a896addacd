import { canonicalElement, FieldSetError } from '../model/fieldset/path.js';
import { getField, isObject, setField, type Json, type JsonObject } from '../model/json/value.js';
import type { KubeObject } from '../model/object/object.js';
import { DUMP_AGAIN, Malformed } from './parse/malformed.js';

const METADATA_STRINGS = ['namespace', 'uid', 'resourceVersion', 'deletionTimestamp'];
const ENTRY_STRINGS = ['manager', 'operation', 'apiVersion', 'subresource', 'time', 'fieldsType'];
const QUOTE_IT = 'Put the value in quotes: YAML reads 1.0, yes and off as numbers and booleans.';

export const isName = (value: Json | undefined): value is string => typeof value === 'string' && value !== '';

/** Checks all that the type `KubeObject` promises. As on the server, a null stands for an absent field. */
export function toKubeObject(value: JsonObject, line: number): KubeObject {
  const wrong = (path: string, expected: string, suggestion = DUMP_AGAIN) =>
    new Malformed(line, `in the object that starts here, ${path} must be ${expected}`, suggestion);

  const optional = (parent: JsonObject, name: string): Json | undefined => {
    if (parent[name] === null) Reflect.deleteProperty(parent, name);
    return parent[name];
  };
  const checkStrings = (parent: JsonObject, names: string[], path: string) => {
    for (const name of names) {
      if (typeof (optional(parent, name) ?? '') !== 'string')
        throw wrong(`${path}.${name}`, 'a string', QUOTE_IT);
    }
  };

  const { metadata } = value;
  if (!isObject(metadata)) throw wrong('metadata', 'a map with a name');
  if (!isName(metadata.name)) {
    throw wrong('metadata.name', 'a string that is not empty', metadata.name ? QUOTE_IT : DUMP_AGAIN);
  }
  checkStrings(metadata, METADATA_STRINGS, 'metadata');
  // A template whose value is unset renders an empty namespace, which every deployer reads as none.
  if (metadata.namespace === '') delete metadata.namespace;

  for (const name of ['labels', 'annotations']) {
    const map = optional(metadata, name) ?? {};
    if (!isObject(map)) throw wrong(`metadata.${name}`, 'a map');
    for (const [key, item] of Object.entries(map)) {
      if (item === null) setField(map, key, '');
      else if (typeof item !== 'string') throw wrong(`each value of metadata.${name}`, 'a string', QUOTE_IT);
    }
  }

  const entries = optional(metadata, 'managedFields') ?? [];
  if (!Array.isArray(entries)) throw wrong('metadata.managedFields', 'a list');
  for (const [index, entry] of entries.entries()) {
    const path = `metadata.managedFields[${index}]`;
    if (!isObject(entry)) throw wrong(path, 'a map');
    checkStrings(entry, ENTRY_STRINGS, path);
    if (entry.operation !== 'Apply' && entry.operation !== 'Update') {
      throw wrong(`${path}.operation`, 'Apply or Update');
    }
    if (!isFieldSet(optional(entry, 'fieldsV1') ?? {})) {
      throw wrong(`${path}.fieldsV1`, 'nested maps whose keys are ".", f:NAME, k:{JSON}, v:JSON or i:INDEX');
    }
  }
  return value as KubeObject;
}

function isFieldSet(value: Json | undefined): boolean {
  return isObject(value) && Object.keys(value).every((key) => isKey(key) && isFieldSet(getField(value, key)));
}

function isKey(key: string): boolean {
  try {
    return key === '.' || canonicalElement(key) !== '';
  } catch (error) {
    // A RangeError is JSON inside the key that is nested beyond the stack.
    if (error instanceof FieldSetError || error instanceof RangeError) return false;
    throw error;
  }
}
