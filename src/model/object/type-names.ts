import { groupOf, type ObjectType } from './object.js';

/** With no server to ask: the short names of built-in kinds, and of Flux's and Argo CD's. */
const SHORT_NAMES = new Map(
  Object.entries({
    Application: 'app apps',
    ApplicationSet: 'appset appsets',
    AppProject: 'appproj appprojs',
    CertificateSigningRequest: 'csr',
    ConfigMap: 'cm',
    CronJob: 'cj',
    CustomResourceDefinition: 'crd crds',
    DaemonSet: 'ds',
    Deployment: 'deploy',
    Endpoints: 'ep',
    Event: 'ev',
    GitRepository: 'gitrepo',
    HelmRelease: 'hr',
    HelmRepository: 'helmrepo',
    HorizontalPodAutoscaler: 'hpa',
    Ingress: 'ing',
    IPAddress: 'ip',
    Kustomization: 'ks',
    LimitRange: 'limits',
    Namespace: 'ns',
    NetworkPolicy: 'netpol',
    Node: 'no',
    OCIRepository: 'ocirepo',
    PersistentVolume: 'pv',
    PersistentVolumeClaim: 'pvc',
    Pod: 'po',
    PodDisruptionBudget: 'pdb',
    PriorityClass: 'pc',
    ReplicaSet: 'rs',
    ReplicationController: 'rc',
    ResourceQuota: 'quota',
    Service: 'svc',
    ServiceAccount: 'sa',
    StatefulSet: 'sts',
    StorageClass: 'sc',
    VolumeAttributesClass: 'vac',
  }),
);

const CATEGORY_ALL = new Set([
  ...['/Pod', '/ReplicationController', '/Service', 'autoscaling/HorizontalPodAutoscaler'],
  ...[
    'apps/DaemonSet',
    'apps/Deployment',
    'apps/ReplicaSet',
    'apps/StatefulSet',
    'batch/CronJob',
    'batch/Job',
  ],
]);

/** What discovery would most likely say of an object's type. Its kind always works. */
export function typeNamesOf({ apiVersion, kind }: ObjectType) {
  const group = groupOf(apiVersion);
  const singular = kind.toLowerCase();
  return {
    group,
    versions: [apiVersion.slice(apiVersion.indexOf('/') + 1)],
    kind,
    singular,
    plural: pluralOf(singular),
    shortNames: SHORT_NAMES.get(kind)?.split(' ') ?? [],
    categories: CATEGORY_ALL.has(`${group}/${kind}`) ? ['all'] : [],
  };
}

function pluralOf(singular: string): string {
  if (singular === 'endpoints') return singular;
  if (/[^aeiou]y$/.test(singular)) return `${singular.slice(0, -1)}ies`;
  return /(?:s|x|ch|sh)$/.test(singular) ? `${singular}es` : `${singular}s`;
}
