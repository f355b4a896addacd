// Helm's release records, written as Helm writes them.
import { gzipSync } from 'node:zlib';

export const helmMarks = (namespace, name) => ({
  labels: { 'app.kubernetes.io/managed-by': 'Helm' },
  annotations: { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': namespace },
});

/** The manifest as Helm applies it. */
export function inRelease(manifest, name, namespace = manifest.metadata.namespace) {
  const marks = helmMarks(namespace, name);
  const labels = { ...manifest.metadata.labels, ...marks.labels };
  const annotations = { ...manifest.metadata.annotations, ...marks.annotations };
  return { ...manifest, metadata: { ...manifest.metadata, labels, annotations } };
}

/** One revision. `packed` stands in for the gzipped release, and `more` is added to it. */
export function releaseRecord(namespace, name, manifests, options = {}) {
  const {
    revision = 1,
    status = 'deployed',
    method = 'ssa',
    kind = 'Secret',
    description,
    packed,
    more,
  } = options;
  const manifest = manifests.map((each) => `---\n${JSON.stringify(each)}\n`).join('');
  const release = { name, namespace, version: revision, info: { status, description }, manifest, ...more };
  const text = (packed ?? gzipSync(JSON.stringify({ ...release, apply_method: method }))).toString('base64');
  return {
    apiVersion: 'v1',
    kind,
    metadata: {
      namespace,
      name: `sh.helm.release.v1.${name}.v${revision}`,
      labels: { owner: 'helm', name, status, version: String(revision) },
    },
    ...(kind === 'Secret' && { type: 'helm.sh/release.v1' }),
    data: { release: kind === 'Secret' ? Buffer.from(text).toString('base64') : text },
  };
}
