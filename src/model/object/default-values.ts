import { fieldName, formatPath, type Path } from '../fieldset/path.js';
import { resolve, resolves } from '../fieldset/resolve.js';
import { textAt } from '../json/lenient.js';
import { jsonEqual, type Json } from '../json/value.js';
import { qualifiedKind, type KubeObject } from './object.js';
import { isServerDefault } from './server-defaults.js';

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
const GENERATED = new Map([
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

/** Whether the server makes up the value at this path where a manifest leaves it out. */
export function isGenerated(object: KubeObject, path: Path): boolean {
  return GENERATED.get(qualifiedKind(object))?.test(formatPath(path)) ?? false;
}

/** The default of a built-in field, where that can be told without a server. */
export function defaultAt(object: KubeObject, path: Path): Json | undefined {
  if (!isServerDefault(object, path)) return undefined;
  const [name = '', parentName = ''] = path.flatMap((element) => fieldName(element) ?? []).reverse();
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

export function hasDefaultValue(object: KubeObject, path: Path): boolean {
  const usual = defaultAt(object, path);
  return usual !== undefined && jsonEqual(usual, resolve(object, path));
}

function pullPolicyFor(image: string): string {
  const [name = '', digest] = image.split('@');
  const tag = /:([^:/]+)$/.exec(name)?.[1] ?? (digest === undefined ? 'latest' : '');
  return tag === 'latest' ? 'Always' : 'IfNotPresent';
}

/** Whether the field may be just a default. Its value settles that, where it has been read and the default is known. */
export function mayBeDefault(object: KubeObject, path: Path): boolean {
  if (!isServerDefault(object, path)) return false;
  return !resolves(object, path) || defaultAt(object, path) === undefined || hasDefaultValue(object, path);
}
