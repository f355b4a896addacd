import type { KubeObject } from './object.js';

export const TEMPLATE_GENERATION = 'deprecated.daemonset.template.generation';

/** The object without its ownership and the server's own counters. A map that held only a counter stays, empty. */
export function contentOf(object: KubeObject): KubeObject {
  const { managedFields, resourceVersion, generation, ...metadata } = object.metadata;
  const { [TEMPLATE_GENERATION]: counter, ...annotations } = metadata.annotations ?? {};
  return { ...object, metadata: counter === undefined ? metadata : { ...metadata, annotations } };
}
