import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import pMap from 'p-map';
import { tempDir } from '../test/support/processes.js';

export const TYPES = 'deployments,configmaps';
const NAMESPACES = 20;
const TXN_SIZE = 100;

/** A small seeded generator, so that every run measures the same cluster. */
export function generator(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return (state >>> 16) % below;
  };
}

const namespaceOf = (copy, index) => `bench-${copy}-${String(index % NAMESPACES).padStart(2, '0')}`;

export function deployment(metadata, settings) {
  const labels = { app: metadata.name };
  const container = {
    name: 'app',
    image: 'registry.example.com/app:1.4.2',
    env: settings.map(([name, value]) => ({ name, value })),
    ports: [{ name: 'http', containerPort: 8080 }],
    resources: { requests: { cpu: '100m', memory: '128Mi' } },
  };
  const template = { metadata: { labels }, spec: { containers: [container] } };
  const spec = { selector: { matchLabels: labels }, template };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { ...metadata, labels: { ...metadata.labels, ...labels } },
    spec,
  };
}

export function configMap(metadata, settings) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: Object.fromEntries(settings) };
}

/** Each object as it once was, and as it is in Git. */
export function histories(count) {
  const random = generator(1);
  return Array.from({ length: count }, (_, index) => {
    const metadata = { name: `app-${index}`, namespace: namespaceOf(0, index >> 1) };
    const settings = Array.from({ length: 3 + random(4) }, (_, n) => [`SETTING_${n}`, `v${random(10_000)}`]);
    const build = index % 2 === 0 ? deployment : configMap;
    return [build(metadata, [...settings, [`OLD_${random(50)}`, 'true']]), build(metadata, settings)];
  });
}

/** Returns the path of one YAML file that holds them all. */
export function writeManifests(manifests) {
  const file = join(tempDir('git'), 'manifests.yaml');
  writeFileSync(file, manifests.map((manifest) => dump(manifest, { noRefs: true })).join('---\n'));
  return file;
}

/** Every object was made by `kubectl apply`, and then applied by Flux with one setting fewer. */
export async function seedCluster(api, count) {
  await createNamespaces(api, 0);
  const play = async ([old, git]) => {
    await api.clientSideApply('kubectl-client-side-apply', old);
    await api.apply('kustomize-controller', git);
  };
  await pMap(histories(count), play, { concurrency: 8 });
}

async function createNamespaces(api, copy) {
  for (let index = 0; index < NAMESPACES; index++) {
    await api.apply('bench', {
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: namespaceOf(copy, index) },
    });
  }
}

/**
 * The seeded objects as etcd holds them. Putting those bytes back resets the cluster between runs, and
 * putting them under other namespaces multiplies it, in seconds where the API would need many minutes.
 */
export async function takeSnapshot(server, api) {
  const etcd = async (call, body) => {
    const answer = await fetch(`${server.etcdUrl}/v3/kv/${call}`, {
      method: 'POST',
      body: JSON.stringify(body),
    });
    if (!answer.ok) throw new Error(`etcd answered ${answer.status}: ${await answer.text()}`);
    return answer.json();
  };
  const records = [];
  for (const resource of ['deployments', 'configmaps']) {
    for (let index = 0; index < NAMESPACES; index++) {
      const prefix = `/registry/${resource}/${namespaceOf(0, index)}`;
      records.push(
        ...((await etcd('range', { key: btoa(`${prefix}/`), range_end: btoa(`${prefix}0`) })).kvs ?? []),
      );
    }
  }
  return {
    /** Copy 0 is the seeded objects themselves. Names keep their length, as the stored protobuf requires. */
    async put(copy) {
      await createNamespaces(api, copy);
      const rename = (base64) => btoa(atob(base64).replaceAll('bench-0-', `bench-${copy}-`));
      for (let start = 0; start < records.length; start += TXN_SIZE) {
        const puts = records
          .slice(start, start + TXN_SIZE)
          .map(({ key, value }) => ({ key: rename(key), value: rename(value) }));
        await etcd('txn', { success: puts.map((requestPut) => ({ requestPut })) });
      }
    },
  };
}
