import { formatElement, isItem, type Path } from '../../model/fieldset/path.js';
import { memoized } from '../../model/memo.js';

/** The names under each of the parents. `[]` stands for any item of a list. */
function under(parents: string, ...names: string[]): string[] {
  return parents.split(' ').flatMap((parent) => names.map((name) => `${parent}.${name}`));
}

const HTTP_GET = under('httpGet', 'path', 'scheme');
const PROBE = ['failureThreshold', 'periodSeconds', 'successThreshold', 'timeoutSeconds', 'grpc.service'];

const CONTAINER = [
  ...[
    'imagePullPolicy',
    'resources',
    'terminationMessagePath',
    'terminationMessagePolicy',
    'ports[].protocol',
  ],
  ...under('livenessProbe readinessProbe startupProbe', ...PROBE, ...HTTP_GET),
  ...under('lifecycle.postStart lifecycle.preStop', ...HTTP_GET),
];

const VOLUME = [
  ...under('configMap secret downwardAPI projected', 'defaultMode'),
  ...['hostPath.type', 'ephemeral.volumeClaimTemplate.spec.volumeMode', 'iscsi.iscsiInterface'],
  ...under('rbd', 'keyring', 'pool', 'user'),
  ...under('azureDisk', 'cachingMode', 'fsType', 'kind', 'readOnly'),
];

const POD = [
  ...['dnsPolicy', 'schedulerName', 'securityContext', 'serviceAccount', 'terminationGracePeriodSeconds'],
  ...under('containers[] initContainers[]', ...CONTAINER),
  ...under('volumes[]', ...VOLUME),
];

/** A Job has to name its restart policy. */
const LASTING_POD = [...POD, 'restartPolicy'];
const TEMPLATE = under('template.spec', ...LASTING_POD);
const ROLLING = ['type', 'rollingUpdate.maxSurge', 'rollingUpdate.maxUnavailable'];
const WEBHOOK = [
  'clientConfig.service.port',
  'failurePolicy',
  'matchPolicy',
  'namespaceSelector',
  'objectSelector',
  'timeoutSeconds',
];
const SCALING = under('behavior.scaleUp behavior.scaleDown', 'policies', 'selectPolicy');

/** By kind and group, the leaves of a field set that the API server fills in when a manifest leaves them out. */
export const SERVER_DEFAULTS: Record<string, string[]> = {
  Pod: under('spec', ...LASTING_POD, 'enableServiceLinks'),
  PodTemplate: TEMPLATE,
  ReplicationController: under('spec', ...TEMPLATE, 'replicas', 'selector'),
  'ReplicaSet.apps': under('spec', ...TEMPLATE, 'replicas'),
  'Deployment.apps': under(
    'spec',
    ...TEMPLATE,
    ...under('strategy', ...ROLLING),
    'progressDeadlineSeconds',
    'replicas',
    'revisionHistoryLimit',
  ),
  'DaemonSet.apps': [
    ...under('spec', ...TEMPLATE, ...under('updateStrategy', ...ROLLING), 'revisionHistoryLimit'),
    'metadata.annotations.deprecated.daemonset.template.generation',
  ],
  'StatefulSet.apps': [
    ...under('spec', ...TEMPLATE, 'podManagementPolicy', 'replicas', 'revisionHistoryLimit'),
    ...under('spec.updateStrategy', 'type', 'rollingUpdate.partition'),
    ...under('spec.persistentVolumeClaimRetentionPolicy', 'whenDeleted', 'whenScaled'),
  ],
  'Job.batch': [
    ...under('spec.template.spec', ...POD),
    ...under(
      'spec',
      'backoffLimit',
      'completionMode',
      'completions',
      'manualSelector',
      'parallelism',
      'podReplacementPolicy',
      'suspend',
    ),
  ],
  'CronJob.batch': [
    ...under('spec.jobTemplate.spec.template.spec', ...POD),
    ...under('spec', 'concurrencyPolicy', 'failedJobsHistoryLimit', 'successfulJobsHistoryLimit', 'suspend'),
  ],
  Service: [
    ...under('spec', 'type', 'sessionAffinity', 'sessionAffinityConfig.clientIP.timeoutSeconds'),
    ...under('spec', 'allocateLoadBalancerNodePorts', 'externalTrafficPolicy', 'internalTrafficPolicy'),
    ...under('spec', 'clusterIP', 'clusterIPs', 'healthCheckNodePort', 'ipFamilies', 'ipFamilyPolicy'),
    ...under('spec.ports[]', 'nodePort', 'protocol', 'targetPort'),
  ],
  Secret: ['type'],
  Namespace: ['metadata.labels.kubernetes.io/metadata.name', 'spec.finalizers'],
  PersistentVolume: under('spec', 'hostPath.type', 'persistentVolumeReclaimPolicy', 'volumeMode'),
  PersistentVolumeClaim: ['spec.volumeMode'],
  'NetworkPolicy.networking.k8s.io': under('spec', 'podSelector', 'policyTypes'),
  'IngressClass.networking.k8s.io': ['spec.parameters.scope'],
  'HorizontalPodAutoscaler.autoscaling': under(
    'spec',
    'metrics',
    'minReplicas',
    ...SCALING,
    'behavior.scaleUp.stabilizationWindowSeconds',
  ),
  'PriorityClass.scheduling.k8s.io': ['preemptionPolicy'],
  'StorageClass.storage.k8s.io': ['reclaimPolicy', 'volumeBindingMode'],
  'CSIDriver.storage.k8s.io': under(
    'spec',
    'attachRequired',
    'fsGroupPolicy',
    'podInfoOnMount',
    'requiresRepublish',
    'seLinuxMount',
    'storageCapacity',
    'volumeLifecycleModes',
    'volumeLifecycleModes[]',
  ),
  'CustomResourceDefinition.apiextensions.k8s.io': under(
    'spec',
    'conversion.strategy',
    'names.listKind',
    'names.singular',
  ),
  'ValidatingWebhookConfiguration.admissionregistration.k8s.io': under('webhooks[]', ...WEBHOOK),
  'MutatingWebhookConfiguration.admissionregistration.k8s.io': under(
    'webhooks[]',
    ...WEBHOOK,
    'reinvocationPolicy',
  ),
  'ValidatingAdmissionPolicy.admissionregistration.k8s.io': ['spec.failurePolicy'],
};

export const defaultPathsOf = memoized(
  (kind: string) => new Set(Object.hasOwn(SERVER_DEFAULTS, kind) ? SERVER_DEFAULTS[kind] : []),
);

export const patternOfPath = memoized((path: Path) =>
  path
    .map((element) => (isItem(element) ? '[]' : formatElement(element)))
    .join('')
    .slice(1),
);
