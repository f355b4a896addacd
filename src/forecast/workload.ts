import { getField, getIn, isObject, listAt, textAt, type Json } from '../model/json/value.js';
import { qualifiedKind, type KubeObject } from '../model/object/object.js';
import { containersOf, podOf } from '../model/object/pods.js';
import { isBuiltIn } from '../model/ownership/versions.js';

/** An Argo Rollout may borrow its pod template from a Deployment, and then has none of its own. */
const ARGO_ROLLOUT = 'Rollout.argoproj.io';

/** Whether the object is a custom resource that runs pods from a template. */
export function isCustomWorkload(object: KubeObject): boolean {
  return qualifiedKind(object) === ARGO_ROLLOUT || customPodTemplates(object).length > 0;
}

/**
 * The pod templates in a custom resource's spec, at any depth. Lists are not searched, because policies such as
 * Kyverno's keep patterns there that only look like templates.
 */
export function customPodTemplates(object: KubeObject): Json[] {
  const search = (value: Json | undefined): Json[] =>
    Object.entries(isObject(value) ? value : {}).flatMap(([name, part]) =>
      /template(spec)?$/i.test(name) && Array.isArray(getIn(part, 'spec', 'containers'))
        ? [part]
        : search(part),
    );
  return isBuiltIn(object.apiVersion) ? [] : search(object.spec);
}

/** An object that a workload names. */
export interface Reference {
  /** `Kind/name` */
  id: string;
  /** Its pods start without it. */
  isOptional: boolean;
}

/** What the object's pods name: in its own namespace, or for the whole cluster. */
export function referencesOf(object: KubeObject): Reference[] {
  const found: Reference[] = [];
  function add(kind: string, source: Json | undefined, key = 'name'): void {
    const name = textAt(source, key);
    if (name) found.push({ id: `${kind}/${name}`, isOptional: getField(source, 'optional') === true });
  }
  if (object.kind === 'StatefulSet') add('Service', object.spec, 'serviceName');
  for (const pod of [podOf(object), ...customPodTemplates(object)]) {
    const spec = getField(pod, 'spec');
    add('ServiceAccount', spec, 'serviceAccountName');
    add('PriorityClass', spec, 'priorityClassName');
    add('RuntimeClass', spec, 'runtimeClassName');
    for (const secret of listAt(spec, 'imagePullSecrets')) add('Secret', secret);
    for (const container of containersOf(pod)) {
      for (const source of listAt(container, 'envFrom')) {
        add('ConfigMap', getField(source, 'configMapRef'));
        add('Secret', getField(source, 'secretRef'));
      }
      for (const variable of listAt(container, 'env')) {
        add('ConfigMap', getIn(variable, 'valueFrom', 'configMapKeyRef'));
        add('Secret', getIn(variable, 'valueFrom', 'secretKeyRef'));
      }
    }
    for (const volume of listAt(spec, 'volumes')) {
      add('PersistentVolumeClaim', getField(volume, 'persistentVolumeClaim'), 'claimName');
      add('Secret', getField(volume, 'secret'), 'secretName');
      for (const source of [volume, ...listAt(volume, 'projected', 'sources')]) {
        add('ConfigMap', getField(source, 'configMap'));
        add('Secret', getField(source, 'secret'));
      }
    }
  }
  return found;
}

/** The ConfigMaps and Secrets that the object's pods read, each as `Kind/name`. */
export function configReadBy(object: KubeObject): Set<string> {
  return new Set(
    referencesOf(object)
      .map(({ id }) => id)
      .filter((id) => /^(ConfigMap|Secret)\//.test(id)),
  );
}
