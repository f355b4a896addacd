import { listAt, textAt, type Json, type JsonObject } from '../json/value.js';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** One item of `metadata.managedFields`, as the server sends it. */
export type ManagedFieldsEntry = {
  manager?: string;
  operation?: string;
  apiVersion?: string;
  subresource?: string;
  time?: string;
  fieldsType?: string;
  fieldsV1?: JsonObject;
};

export type ObjectMeta = {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: { kind: string; name: string; uid?: string; controller?: boolean }[];
  managedFields?: ManagedFieldsEntry[];
};

/** A whole object, or from a metadata-only list just these three keys. */
export type KubeObject = JsonObject & { apiVersion: string; kind: string; metadata: ObjectMeta };

export interface ObjectRef {
  apiVersion: string;
  kind: string;
  namespace?: string;
  name: string;
}

export type ObjectType = Pick<ObjectRef, 'apiVersion' | 'kind'>;

export function refOf({ apiVersion, kind, metadata: { namespace, name } }: KubeObject): ObjectRef {
  return namespace ? { apiVersion, kind, namespace, name } : { apiVersion, kind, name };
}

/** Only the keys that name the object. */
export function pickRef({ apiVersion, kind, namespace, name }: ObjectRef): ObjectRef {
  return { apiVersion, kind, namespace, name };
}

/** Empty for the core group. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
}

/** Identifies an object within one cluster, whatever version it is read at. */
export function objectKey({ apiVersion, kind, namespace, name }: ObjectRef): string {
  return `${groupOf(apiVersion)}/${kind}/${namespace ?? ''}/${name}`;
}

export function isSecret({ apiVersion, kind }: ObjectType): boolean {
  return kind === 'Secret' && groupOf(apiVersion) === '';
}

export function isControlled({ metadata }: KubeObject): boolean {
  return metadata.ownerReferences?.some(({ controller }) => controller) ?? false;
}

export function qualifiedKind({ kind, apiVersion }: ObjectType): string {
  const group = groupOf(apiVersion);
  return group ? `${kind}.${group}` : kind;
}

export function conditionOf(object: KubeObject, type: string): Json | undefined {
  return listAt(object, 'status', 'conditions').find((condition) => textAt(condition, 'type') === type);
}

/** An object that has nothing but its name, for the questions that need no more. */
export function stubOf({ apiVersion, kind, namespace, name }: ObjectRef): KubeObject {
  return { apiVersion, kind, metadata: { name, ...(namespace && { namespace }) } };
}

export const TEMPLATE_GENERATION = 'deprecated.daemonset.template.generation';

/** The object without its ownership and the server's own counters. A map that held only a counter stays, empty. */
export function contentOf(object: KubeObject): KubeObject {
  const { managedFields, resourceVersion, generation, ...metadata } = object.metadata;
  const { [TEMPLATE_GENERATION]: counter, ...annotations } = metadata.annotations ?? {};
  return { ...object, metadata: counter === undefined ? metadata : { ...metadata, annotations } };
}

export const CRD = 'CustomResourceDefinition.apiextensions.k8s.io';

export const isCrd = (type: ObjectType): boolean => qualifiedKind(type) === CRD;

/** Whether a label or an annotation has this value, in any letter case. */
export function hasMark(
  { metadata: { labels, annotations } }: KubeObject,
  key: string,
  value: string,
): boolean {
  return [labels?.[key], annotations?.[key]].some((each) => each?.toLowerCase() === value);
}
