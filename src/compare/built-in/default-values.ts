import { namesInPath, type Path } from '../../model/fieldset/path.js';
import { resolve } from '../../model/fieldset/resolve.js';
import { textAt, type Json } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';

/**
 * What the server fills in at the paths of `SERVER_DEFAULTS`, by the path's last name. A kind or a parent's name goes
 * first where the last name alone does not settle it.
 */
const DEFAULT_VALUES = new Map<string, Json>(
  Object.entries({
    allocateLoadBalancerNodePorts: true,
    attachRequired: true,
    backoffLimit: 6,
    completionMode: 'NonIndexed',
    completions: 1,
    concurrencyPolicy: 'Allow',
    defaultMode: 0o644,
    dnsPolicy: 'ClusterFirst',
    enableServiceLinks: true,
    externalTrafficPolicy: 'Cluster',
    failedJobsHistoryLimit: 1,
    failurePolicy: 'Fail',
    failureThreshold: 3,
    fsGroupPolicy: 'ReadWriteOnceWithFSType',
    internalTrafficPolicy: 'Cluster',
    ipFamilyPolicy: 'SingleStack',
    manualSelector: false,
    matchPolicy: 'Equivalent',
    minReplicas: 1,
    namespaceSelector: {},
    objectSelector: {},
    parallelism: 1,
    partition: 0,
    periodSeconds: 10,
    podInfoOnMount: false,
    podManagementPolicy: 'OrderedReady',
    podReplacementPolicy: 'TerminatingOrFailed',
    podSelector: {},
    preemptionPolicy: 'PreemptLowerPriority',
    progressDeadlineSeconds: 600,
    protocol: 'TCP',
    reclaimPolicy: 'Delete',
    reinvocationPolicy: 'Never',
    replicas: 1,
    requiresRepublish: false,
    resources: {},
    restartPolicy: 'Always',
    revisionHistoryLimit: 10,
    schedulerName: 'default-scheduler',
    scheme: 'HTTP',
    securityContext: {},
    seLinuxMount: false,
    sessionAffinity: 'None',
    storageCapacity: false,
    successfulJobsHistoryLimit: 3,
    successThreshold: 1,
    suspend: false,
    terminationGracePeriodSeconds: 30,
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
    timeoutSeconds: 1,
    volumeBindingMode: 'Immediate',
    volumeMode: 'Filesystem',
    whenDeleted: 'Retain',
    whenScaled: 'Retain',

    'clientIP.timeoutSeconds': 10_800,
    'conversion.strategy': 'None',
    'grpc.service': '',
    'hostPath.type': '',
    'httpGet.path': '/',
    'service.port': 443,
    'strategy.type': 'RollingUpdate',
    'updateStrategy.type': 'RollingUpdate',
    'webhooks.timeoutSeconds': 10,

    'DaemonSet.maxSurge': 0,
    'DaemonSet.maxUnavailable': 1,
    'Deployment.maxSurge': '25%',
    'Deployment.maxUnavailable': '25%',
    'Namespace.finalizers': ['kubernetes'],
    'Secret.type': 'Opaque',
    'Service.type': 'ClusterIP',
  }),
);

/** By kind, the paths of what the server gives an object once, and that no manifest could foresee. */
export const GENERATED = new Map([
  [
    'Job.batch',
    /^\.spec\.selector$|\.(labels|matchLabels)\.(batch\.kubernetes\.io\/)?(controller-uid|job-name)$/,
  ],
  ['PersistentVolume', /^\.metadata\.finalizers\[="kubernetes\.io\/pv-protection"\]$/],
  ['PersistentVolumeClaim', /^\.metadata\.finalizers\[="kubernetes\.io\/pvc-protection"\]$/],
  [
    'Pod',
    /^\.spec\.nodeName$|\.volumes\[name="kube-api-access-\w+"\]$|\[mountPath="\/var\/run\/secrets\/kubernetes\.io\/serviceaccount"\]$/,
  ],
  [
    'Service',
    /^\.spec\.(clusterIPs?|ipFamilies|ipFamilyPolicy|healthCheckNodePort|ports\[[^\]]*\]\.nodePort)$/,
  ],
]);

/** The default at one of those paths, where that can be told without a server. */
export function defaultAt(object: KubeObject, path: Path): Json | undefined {
  const [name = '', parentName = ''] = namesInPath(path).reverse();
  const parent = resolve(object, path.slice(0, -1));
  switch (name) {
    case 'imagePullPolicy':
      return pullPolicyFor(textAt(parent, 'image') ?? '');
    case 'targetPort':
      return resolve(parent, ['f:port']);
    case 'kubernetes.io/metadata.name':
      return object.metadata.name;
    case 'listKind':
      return `${textAt(parent, 'kind') ?? ''}List`;
    case 'singular':
      return textAt(parent, 'kind')?.toLowerCase();
    default:
      return (
        DEFAULT_VALUES.get(`${parentName}.${name}`) ??
        DEFAULT_VALUES.get(`${object.kind}.${name}`) ??
        DEFAULT_VALUES.get(name)
      );
  }
}

function pullPolicyFor(image: string): string {
  const [name = '', digest] = image.split('@');
  const tag = /:([^:/]+)$/.exec(name)?.[1] ?? (digest === undefined ? 'latest' : '');
  return tag === 'latest' ? 'Always' : 'IfNotPresent';
}

/** Defaults that the server derives from another field, and does not derive again when that field changes. */
export const DERIVED = [
  ...['imagePullPolicy', 'targetPort', 'policyTypes', 'selector', 'serviceAccount', 'hostPort'],
  ...['completions', 'podReplacementPolicy', 'listKind', 'singular'],
];

/** What older API versions filled in. An object that was created through one still has these. */
export const FORMER: Record<string, Json[] | undefined> = {
  revisionHistoryLimit: [2, 2147483647],
  progressDeadlineSeconds: [2147483647],
  maxSurge: [1],
  maxUnavailable: [1],
  type: ['OnDelete'],
  failurePolicy: ['Ignore'],
  matchPolicy: ['Exact'],
  timeoutSeconds: [30],
  preserveUnknownFields: [true],
};
