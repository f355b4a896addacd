import { fieldName, memoized, type Path } from '../model/fieldset/index.js';
import { groupOf, type KubeObject, type ObjectMeta } from '../model/object/index.js';
import type { Rule } from './rules.js';

/** A field that would be deleted, in the terms that guards ask about. */
interface Candidate {
  /** `Kind` in the core group, else `Kind.group`. */
  type: string;
  /** The path's field names; undefined for a list item. */
  names: (string | undefined)[];
  /** The field's name directly under `.spec`. */
  spec: string;
  /** The key, for one of the object's own labels or annotations. */
  mark: string;
  /** The object belongs to the cluster itself. */
  system: boolean;
  aggregated: boolean;
}

const DELETION_MARKS = [
  'helm.sh/resource-policy',
  'kustomize.toolkit.fluxcd.io/prune',
  'argocd.argoproj.io/sync-options',
];
const EXPOSING_FIELDS = /^(type|loadBalancer.*|externalIPs|externalTrafficPolicy|healthCheckNodePort)$/;
const LOAD_BALANCER_DOMAINS = [
  'service.kubernetes.io',
  'service.alpha.kubernetes.io',
  'service.beta.kubernetes.io',
  'cloud.google.com',
  'gke.io',
  'oraclecloud.com',
  'kubernetes.digitalocean.com',
  'kubernetes.civo.com',
  'metallb.io',
  'metallb.universe.tf',
  'cilium.io',
  'io.cilium',
  'kube-vip.io',
];
const IDENTITY_DOMAINS = ['eks.amazonaws.com', 'iam.gke.io', 'azure.workload.identity'];

const PATH_GUARDS: [Rule, (field: Candidate) => boolean][] = [
  ['status', ({ names }) => names[0] === 'status'],
  [
    'lifecycle',
    ({ type, names: [top, second], spec, mark }) =>
      (top === 'metadata' && (second === 'finalizers' || second === 'ownerReferences')) ||
      (type === 'Namespace' && spec === 'finalizers') ||
      (type === 'PersistentVolume' && spec === 'persistentVolumeReclaimPolicy') ||
      DELETION_MARKS.includes(mark),
  ],
  ['replicas', ({ spec }) => spec === 'replicas'],
  ['restart', ({ names }) => names[0] === 'spec' && names.at(-1) === 'kubectl.kubernetes.io/restartedAt'],
  [
    'injected',
    ({ type, names, aggregated }) =>
      names.includes('caBundle') ||
      (type === 'ServiceAccount' && names[0] === 'secrets') ||
      (type === 'ClusterRole.rbac.authorization.k8s.io' && aggregated && names[0] === 'rules'),
  ],
  [
    'volume-binding',
    ({ type, spec, mark }) =>
      (type === 'PersistentVolume' && spec === 'claimRef') || mark.startsWith('pv.kubernetes.io/'),
  ],
  ['secret-data', ({ type, names: [top] }) => type === 'Secret' && (top === 'data' || top === 'stringData')],
  ['namespace', ({ type, mark }) => type === 'Namespace' && mark !== ''],
  [
    'exposure',
    ({ type, names, spec, mark }) =>
      type === 'Service' &&
      (EXPOSING_FIELDS.test(spec) || (names[1] === 'annotations' && setsUpLoadBalancer(mark))),
  ],
  [
    'identity',
    ({ type, names, mark }) =>
      type === 'ServiceAccount' && (names[0] === 'imagePullSecrets' || inDomains(mark, IDENTITY_DOMAINS)),
  ],
  ['paused', ({ spec }) => spec === 'suspend' || spec === 'paused'],
  ['system', ({ system }) => system],
];

export type Guards = (path: Path) => readonly Rule[];

/** Tells every rule that holds back the deletion of a path. `aggregated`: the object has an aggregationRule. */
export function guardsOf({ apiVersion, kind, metadata }: KubeObject, aggregated: boolean): Guards {
  const group = groupOf(apiVersion);
  const system = belongsToCluster(metadata);
  const type = group ? `${kind}.${group}` : kind;
  return system || aggregated ? guardsFor({ type, system, aggregated }) : ordinaryGuards(type);
}

export function belongsToCluster({ namespace, labels }: ObjectMeta): boolean {
  return namespace === 'kube-system' || labels?.['addonmanager.kubernetes.io/mode'] !== undefined;
}

const ordinaryGuards = memoized((type: string) =>
  memoized(guardsFor({ type, system: false, aggregated: false })),
);

function guardsFor(traits: Pick<Candidate, 'type' | 'system' | 'aggregated'>): Guards {
  return (path) => {
    const names = path.map(fieldName);
    const [top, second = '', third = ''] = names;
    const spec = top === 'spec' ? second : '';
    const mark = top === 'metadata' && (second === 'labels' || second === 'annotations') ? third : '';
    const candidate = { names, spec, mark, ...traits };
    return PATH_GUARDS.filter(([, applies]) => applies(candidate)).map(([rule]) => rule);
  };
}

function setsUpLoadBalancer(key: string): boolean {
  return inDomains(key, LOAD_BALANCER_DOMAINS) || /load-?balancer/i.test(key);
}

function inDomains(key: string, domains: string[]): boolean {
  const [prefix = ''] = key.split('/');
  return domains.some((domain) => prefix === domain || prefix.endsWith(`.${domain}`));
}
