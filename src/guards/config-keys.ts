import { groupBy } from '../model/group.js';
import { getField, getIn, listAt, textAt, type Json } from '../model/json/value.js';
import { weaklyMemoized } from '../model/memo.js';
import type { KubeObject } from '../model/object/object.js';
import { containersOf, podOf, variablesNamedIn } from '../model/object/pods.js';

interface KeyUse {
  configMap: string;
  key: string;
}

/** The keys that these workloads' pods ask for by name, for each ConfigMap. A namespace's list is searched once. */
export const keysNamedBy = weaklyMemoized((workloads: readonly KubeObject[]) =>
  groupBy(workloads.map(podOf).flatMap(findKeys), ({ configMap }) => configMap),
);

function findKeys(pod: Json | undefined): KeyUse[] {
  const keys: KeyUse[] = [];
  const add = (map: Json | undefined, key: string | undefined) => {
    const configMap = textAt(map, 'name');
    if (configMap && key) keys.push({ configMap, key });
  };
  const containers = containersOf(pod);
  for (const variable of containers.flatMap((container) => listAt(container, 'env'))) {
    const reference = getIn(variable, 'valueFrom', 'configMapKeyRef');
    add(reference, textAt(reference, 'key'));
  }
  for (const container of containers) {
    for (const source of listAt(container, 'envFrom')) {
      const prefix = textAt(source, 'prefix') ?? '';
      for (const name of variablesNamedIn(container).filter((each) => each.startsWith(prefix)))
        add(getField(source, 'configMapRef'), name.slice(prefix.length));
    }
  }
  const mounts = containers.flatMap((container) => listAt(container, 'volumeMounts'));
  for (const volume of listAt(pod, 'spec', 'volumes')) {
    const subPaths = mounts
      .filter((mount) => textAt(mount, 'name') === textAt(volume, 'name'))
      .map((mount) => textAt(mount, 'subPath'));
    for (const source of [volume, ...listAt(volume, 'projected', 'sources')]) {
      const map = getField(source, 'configMap');
      const items = listAt(map, 'items').map((item) => textAt(item, 'key'));
      for (const key of items.length > 0 ? items : subPaths) add(map, key);
    }
  }
  return keys;
}
