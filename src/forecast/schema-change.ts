import type { Placement } from '../model/fieldset/edit.js';
import { field, namesInPath, namesInText, type Path } from '../model/fieldset/path.js';
import {
  getField,
  getIn,
  isObject,
  jsonEqual,
  listAt,
  textAt,
  type Json,
  type JsonObject,
} from '../model/json/value.js';
import { groupOf, type KubeObject, type ObjectType } from '../model/object/object.js';
import type { Refused } from './dry-runs.js';

/** What a change of a CRD's schema means for one manifest. List items are named by their position. */
export interface SchemaChange {
  /** Its values that only the coming schema has a field for. */
  gained: Placement[];
  /** Its fields that the coming schema lacks. */
  lost: Path[];
  /** Its values whose rules differ, each with the coming schema for it. */
  changed: (Placement & { schema: JsonObject })[];
}

/** These say nothing of the value itself. */
const NO_RULES = [
  'properties',
  'items',
  'additionalProperties',
  'description',
  'default',
  'example',
  'title',
];
const NOT_IN_SCHEMAS = ['apiVersion', 'kind', 'metadata', 'status'];
const ANYTHING = { 'x-kubernetes-preserve-unknown-fields': true };

/** The schema that a CRD has for an API version. */
export function schemaIn(crd: KubeObject | undefined, apiVersion: string): Json | undefined {
  const version = listAt(crd, 'spec', 'versions').find((each) =>
    apiVersion.endsWith(`/${textAt(each, 'name') ?? ''}`),
  );
  return getIn(version, 'schema', 'openAPIV3Schema');
}

export function defines({ spec }: KubeObject, { apiVersion, kind }: ObjectType): boolean {
  return textAt(spec, 'group') === groupOf(apiVersion) && textAt(spec, 'names', 'kind') === kind;
}

/** `now` is absent for a CRD that is new. */
export function schemaChangeFor(manifest: Json, now: Json | undefined, coming: Json): SchemaChange {
  const change: SchemaChange = { gained: [], lost: [], changed: [] };
  function visit(value: Json, path: Path, old: Json | undefined, schema: Json | undefined): void {
    if (!isObject(schema) || jsonEqual(old, schema)) return;
    if (value !== null && !jsonEqual(rulesOf(old), rulesOf(schema)))
      change.changed.push({ path, value, schema });
    if (Array.isArray(value))
      value.forEach((item, index) =>
        visit(item, [...path, `i:${index}`], getField(old, 'items'), schema.items),
      );
    const isResource = path.length === 0 || schema['x-kubernetes-embedded-resource'] === true;
    for (const [name, part] of Object.entries(isObject(value) ? value : {})) {
      if (isResource && NOT_IN_SCHEMAS.includes(name)) continue;
      const [was, is, partPath] = [
        schemaOfField(old, name),
        schemaOfField(schema, name),
        [...path, field(name)],
      ];
      if (!is && part !== null && (was ?? !old)) change.lost.push(partPath);
      if (is && old && !was) change.gained.push({ path: partPath, value: part });
      visit(part, partPath, was, is);
    }
  }
  visit(manifest, [], now, coming);
  return change;
}

function rulesOf(schema: Json | undefined): JsonObject {
  return Object.fromEntries(
    Object.entries(isObject(schema) ? schema : {}).filter(([key]) => !NO_RULES.includes(key)),
  );
}

function schemaOfField(schema: Json | undefined, name: string): Json | undefined {
  const others = getField(schema, 'additionalProperties');
  const keepsUnknown = others === true || getField(schema, 'x-kubernetes-preserve-unknown-fields') === true;
  return (
    getIn(schema, 'properties', name) ?? (isObject(others) ? others : keepsUnknown ? ANYTHING : undefined)
  );
}

/** Whether the server's refusal is only about values whose rules are about to change. */
export function isAboutChangedRules(
  { causes = [], message, code }: Refused,
  { changed }: SchemaChange,
): boolean {
  if (code !== 422 && code !== 500) return false;
  // An apply that does not fit the schema has no causes, and names its fields in the message.
  const named = code === 500 ? Array.from(message.matchAll(/\s(\.\S+): /g), ([, path = '']) => path) : causes;
  const isChanged = (cause: string) =>
    changed.some(({ path, value }) => {
      const [names, own] = [cause === '<nil>' ? [] : namesInText(cause), namesInPath(path)];
      // A field that is required and absent is named beneath the map whose rule that is.
      const isAbsent = names.length === own.length + 1 && isObject(value) && !((names.at(-1) ?? '') in value);
      return (names.length === own.length || isAbsent) && own.every((name, depth) => name === names[depth]);
    });
  // `<nil>` stands for the object's top, and for the remark that some rules were not run.
  const fields = named.filter((cause) => cause !== '<nil>');
  return named.length > 0 && (fields.length > 0 ? fields : named).every(isChanged);
}

/** The outermost fields that one schema has, and the coming one lacks. */
export function fieldsLost(now: Json | undefined, coming: Json | undefined, path = ''): string[] {
  if (!isObject(now) || jsonEqual(coming, ANYTHING)) return [];
  return [
    ...Object.entries(isObject(now.properties) ? now.properties : {}).flatMap(([name, part]) => {
      const kept = schemaOfField(coming, name);
      return kept ? fieldsLost(part, kept, `${path}.${name}`) : [`${path}.${name}`];
    }),
    ...fieldsLost(now.items, getField(coming, 'items'), `${path}[*]`),
    ...fieldsLost(now.additionalProperties, getField(coming, 'additionalProperties'), `${path}.*`),
  ];
}
