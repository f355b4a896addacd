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

/** The ConfigMaps and Secrets that the object's pods read, each as `Kind/name`. */
export function configReadBy(object: KubeObject): Set<string> {
  const read = new Set<string>();
  const add = (kind: string, name: string | undefined) => name && read.add(`${kind}/${name}`);
  for (const pod of [podOf(object), ...customPodTemplates(object)]) {
    for (const container of containersOf(pod)) {
      for (const source of listAt(container, 'envFrom')) {
        add('ConfigMap', textAt(source, 'configMapRef', 'name'));
        add('Secret', textAt(source, 'secretRef', 'name'));
      }
      for (const variable of listAt(container, 'env')) {
        add('ConfigMap', textAt(variable, 'valueFrom', 'configMapKeyRef', 'name'));
        add('Secret', textAt(variable, 'valueFrom', 'secretKeyRef', 'name'));
      }
    }
    for (const volume of listAt(pod, 'spec', 'volumes')) {
      for (const source of [volume, ...listAt(volume, 'projected', 'sources')]) {
        const secret = getField(source, 'secret');
        add('ConfigMap', textAt(source, 'configMap', 'name'));
        add('Secret', textAt(secret, 'secretName') ?? textAt(secret, 'name'));
      }
    }
  }
  return read;
}
