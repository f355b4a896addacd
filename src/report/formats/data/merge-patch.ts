import { fieldName, isItem, parseElement, type Path } from '../../../model/fieldset/path.js';
import { itemMatcher } from '../../../model/fieldset/resolve.js';
import { getField, isObject, setField, type Json } from '../../../model/json/value.js';
import type { ObjectRef } from '../../../model/object/object.js';
import type { ChangeReport } from '../../model.js';

/** A live value that is not in Git. With `to`, Git has another. */
export type Loss = Pick<ChangeReport, 'path' | 'elements' | 'to'> & { from: Json };

const POD_LISTS =
  'containers initContainers env ports volumeMounts volumeDevices volumes hostAliases imagePullSecrets'.split(
    ' ',
  );

/**
 * Kustomize merges a list only where its built-in schema says how. Any other, a custom resource's among them,
 * it replaces whole, so that a patch with one item would delete the rest.
 */
const MERGED_LISTS: [RegExp, string[]][] = [
  [/^(apps\/v1 (Deployment|StatefulSet|DaemonSet)|batch\/v1 (Cron)?Job)$/, POD_LISTS],
  [/^v1 Service$/, ['ports']],
  [/^v1 ServiceAccount$/, ['secrets']],
  [/^admissionregistration\.k8s\.io\/v1 (Mutating|Validating)WebhookConfiguration$/, ['webhooks']],
];

/** Whether Kustomize would put exactly this value back from a strategic-merge patch. */
export function canMerge({ apiVersion, kind }: ObjectRef, { elements, from }: Loss): boolean {
  if (hasDirective(from)) return false;
  const merged = MERGED_LISTS.find(([types]) => types.test(`${apiVersion} ${kind}`))?.[1] ?? [];
  return elements.every((element, index) => {
    if (!isItem(element)) return !fieldName(element)?.startsWith('$');
    const list = fieldName(elements[index - 1]) ?? '';
    if (!element.startsWith('k:') || !merged.includes(list)) return false;
    // Kustomize silently drops a patch to a port number whose `protocol` the manifest leaves to its default.
    return list !== 'ports' || (index === elements.length - 1 && getField(from, 'protocol') === 'TCP');
  });
}

/** In a merge patch `null` and keys such as `$patch` are orders, not data. */
function hasDirective(value: Json): boolean {
  if (typeof value !== 'object' || value === null) return value === null;
  return Object.entries(value).some(([name, item]) => name.startsWith('$') || hasDirective(item));
}

export function mergePatch({ apiVersion, kind, namespace, name }: ObjectRef, losses: Loss[]): Json {
  const identity: Json = { apiVersion, kind, metadata: namespace ? { name, namespace } : { name } };
  return losses.reduce<Json>((patch, { elements, from }) => put(patch, elements, from), identity);
}

/** `parent` with `value` at `path`, and whatever leads there. */
function put(parent: Json | undefined, [element, ...rest]: Path, value: Json): Json {
  if (element === undefined) return isObject(parent) && isObject(value) ? { ...parent, ...value } : value;
  const step = parseElement(element);
  if (step.type === 'field') {
    const map = isObject(parent) ? { ...parent } : {};
    setField(map, step.name, put(getField(map, step.name), rest, value));
    return map;
  }
  const list = Array.isArray(parent) ? parent : [];
  if (step.type !== 'keys') return [...list, value];
  const index = list.findIndex(itemMatcher(element));
  return index < 0 ? [...list, put(step.keys, rest, value)] : list.with(index, put(list[index], rest, value));
}
