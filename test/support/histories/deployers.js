// Plays each deployer: the marks that it adds to a rendered manifest, how it writes, and what record it leaves.
import { gzipSync } from 'node:zlib';
import { LAST_APPLIED } from '../api.js';
import { base64 } from '../certificates.js';
import { decode, encode } from './codec.js';
import { overlay, threeWayMerge } from '../overlay.js';

const CLUSTER_SCOPED =
  /^(Cluster|Namespace$|PersistentVolume$|ValidatingWebhook|StorageClass$|PriorityClass$)/;

const fluxMarks = ({ namespace }) => ({
  labels: { 'kustomize.toolkit.fluxcd.io/name': 'shop', 'kustomize.toolkit.fluxcd.io/namespace': namespace },
});

function argoMarks({ apiVersion, kind, namespace, name }) {
  const group = apiVersion.split('/').at(-2) ?? '';
  const place = CLUSTER_SCOPED.test(kind) ? '' : namespace;
  return { annotations: { 'argocd.argoproj.io/tracking-id': `shop:${group}/${kind}:${place}/${name}` } };
}

/** Each object is a release of its own. */
const helmMarks = ({ namespace, name }) => ({
  labels: { 'app.kubernetes.io/managed-by': 'Helm' },
  annotations: { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': namespace },
});

/** `write(object, marked, rendered)` resolves to the server's answer. */
function deployer(manager, marks, { isClientSide = false, keepsRecord = isClientSide, force = true, write }) {
  const mark = (object, manifest) => overlay(manifest, { metadata: marks(object.ref) });
  const apply = (object, manifest, query) =>
    object.apply(manager, mark(object, manifest), { force, ...query });
  return {
    manager,
    isClientSide,
    keepsRecord,
    mark,
    apply,
    deploy: (object, manifest) =>
      write ? write(object, mark(object, manifest), manifest) : apply(object, manifest, { force: true }),
  };
}

export const DEPLOYERS = {
  flux: deployer('kustomize-controller', fluxMarks, {}),

  'argo-server-side': deployer('argocd-controller', argoMarks, {
    async write(object, marked) {
      const applied = await object.apply('argocd-controller', marked);
      if (!applied.metadata.annotations[LAST_APPLIED]) return applied;
      delete applied.metadata.annotations[LAST_APPLIED];
      return object.replace('argocd-controller', applied);
    },
  }),

  'argo-client-side': deployer('argocd-controller', argoMarks, {
    isClientSide: true,
    async write(object, marked) {
      const live = object.latest;
      if (!live) return object.clientSideApply('argocd-controller', marked);
      const last = decode(live.metadata.annotations?.[LAST_APPLIED] ?? '{}');
      const next = overlay(marked, { metadata: { annotations: { [LAST_APPLIED]: encode(marked) } } });
      return object.replace('argocd-controller', threeWayMerge(live, last, next));
    },
  }),

  'helm-3': deployer('helm', helmMarks, {
    isClientSide: true,
    async write(object, marked, rendered) {
      const [live, last = {}] = [object.latest, object.revisions.at(-1)?.rendered];
      const answer = await (live
        ? object.replace('helm', threeWayMerge(live, last, marked))
        : object.create('helm', marked));
      await recordRevision(object, rendered);
      return answer;
    },
  }),

  // Its earlier upgrades were made with --force-conflicts.
  'helm-4': deployer('helm', helmMarks, {
    force: false,
    keepsRecord: true,
    async write(object, marked, rendered) {
      const answer = await object.apply('helm', marked);
      await recordRevision(object, rendered, 'ssa');
      return answer;
    },
  }),

  'helm-4-unrecorded': deployer('helm', () => ({}), { force: false }),

  // Only the evidence on the object says that these deploy it.
  pipeline: { ...deployer('ci', () => ({}), { force: false }), isInferred: true },
  terraform: { ...deployer('Terraform', () => ({}), { force: false }), isInferred: true },
};

async function recordRevision(object, rendered, method) {
  const previous = object.revisions.at(-1);
  const revision = { rendered, method, version: object.revisions.length + 1 };
  object.revisions.push(revision);
  const { api } = object.cluster;
  await api.create('Helm', releaseSecret(object.ref, revision, 'deployed'));
  if (!previous) return;
  const superseded = releaseSecret(object.ref, previous, 'superseded');
  await api.patch('Helm', superseded, superseded);
}

function releaseSecret({ namespace, name }, { rendered, method, version }, status) {
  const manifest = `---\n# Source: shop/templates/object.yaml\n${encode(rendered)}\n`;
  const release = { name, namespace, version, info: { status }, manifest, apply_method: method };
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'helm.sh/release.v1',
    metadata: {
      namespace,
      name: `sh.helm.release.v1.${name}.v${version}`,
      labels: { owner: 'helm', name, status, version: String(version) },
    },
    data: { release: base64(gzipSync(JSON.stringify(release)).toString('base64')) },
  };
}
