import { textAt, type Json } from '../../model/json/value.js';
import { parseLabelSelector, type LabelTest } from '../../model/object/label-selector.js';
import { groupOf, type KubeObject } from '../../model/object/object.js';

/**
 * The `target` of a Flux ignore rule. Its `version` is not compared: Flux means the version in Git,
 * which need not be the one an object is read at. A part that cannot be parsed selects everything.
 */
export function fluxSelector(target: Json | undefined): (object: KubeObject) => boolean {
  const group = pattern(textAt(target, 'group'));
  const kind = pattern(textAt(target, 'kind'));
  const namespace = pattern(textAt(target, 'namespace'));
  const name = pattern(textAt(target, 'name'));
  const labels = labelSelector(textAt(target, 'labelSelector'));
  const annotations = labelSelector(textAt(target, 'annotationSelector'));
  return (object) =>
    kind.test(object.kind) &&
    group.test(groupOf(object.apiVersion)) &&
    namespace.test(object.metadata.namespace ?? '') &&
    name.test(object.metadata.name) &&
    labels(object.metadata.labels ?? {}) &&
    annotations(object.metadata.annotations ?? {});
}

const ANYTHING = /^/;

function pattern(source: string | undefined): RegExp {
  // Go matches in linear time. Here a repeated group, written by any tenant, could hang a scan.
  if (source === undefined || /\)[*+{]/.test(source)) return ANYTHING;
  try {
    // The `u` flag rejects Go's own syntax, which would otherwise be misread.
    return new RegExp(`^(?:${source})$`, 'u');
  } catch {
    return ANYTHING;
  }
}

function labelSelector(selector = ''): LabelTest {
  return parseLabelSelector(selector) ?? (() => true);
}
