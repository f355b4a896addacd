import { isEmptyCollection, isObject, type Json, type JsonObject } from '../../model/json/value.js';
import { qualifiedKind, type KubeObject } from '../../model/object/object.js';
import { withStoredData } from '../../model/ownership/aliases.js';
import { hasGoType } from '../../model/ownership/versions.js';

// Flux passes a built-in kind through its Go type before it applies. A field that is no pointer cannot tell its zero
// value from none, and is left out. Below, a field is named by itself, or as `parent.name` where that matters.

/** Nearly all booleans and numbers are pointers. These are not. */
const PLAIN_SCALARS = new Set([
  ...['hostIPC', 'hostNetwork', 'hostPID', 'stdin', 'stdinOnce', 'tty', 'readOnly', 'hostPort'],
  ...['paused', 'minReadySeconds', 'port.number', 'globalDefault', 'unschedulable'],
  ...['publishNotReadyAddresses', 'nodePort', 'healthCheckNodePort'],
  ...[
    'sslEnabled',
    'chapAuthDiscovery',
    'chapAuthSession',
    'awsElasticBlockStore.partition',
    'gcePersistentDisk.partition',
  ],
  ...['livenessProbe', 'readinessProbe', 'startupProbe'].flatMap((probe) =>
    ['initialDelaySeconds', 'timeoutSeconds', 'periodSeconds', 'successThreshold', 'failureThreshold'].map(
      (name) => `${probe}.${name}`,
    ),
  ),
]);

/** Most strings are plain. These are pointers or required, and so are sent even when empty. */
const ALWAYS_SENT = new Set(
  `appProtocol completionMode failurePolicy fsGroupChangePolicy fsGroupPolicy gmsaCredentialSpec gmsaCredentialSpecName
  hostnameOverride ingressClassName initiatorName internalTrafficPolicy ipFamilyPolicy loadBalancerClass
  localhostProfile managedBy matchPolicy mountPropagation nodeAffinityPolicy nodeTaintsPolicy podReplacementPolicy
  preemptionPolicy procMount reclaimPolicy recursiveReadOnly reinvocationPolicy resourceClaimName
  resourceClaimTemplateName runAsUserName runtimeClassName selectPolicy seLinuxChangePolicy serviceName stopSignal
  storageClassName succeededIndexes supplementalGroupsPolicy timeZone trafficDistribution unhealthyPodEvictionPolicy
  volumeAttributesClassName volumeBindingMode volumeMode
  azureDisk.cachingMode azureDisk.fsType azureDisk.readOnly azureFile.secretNamespace clientConfig.url
  clusterTrustBundle.name clusterTrustBundle.signerName containers.restartPolicy csi.fsType csi.readOnly
  dataSource.apiGroup dataSourceRef.apiGroup dataSourceRef.namespace ephemeralContainers.restartPolicy
  glusterfs.endpointsNamespace grpc.service hostPath.type httpHeaders.value initContainers.restartPolicy local.fsType
  onExitCodes.containerName options.value parameters.apiGroup resource.apiGroup rules.scope service.path
  sysctls.value`.split(/\s+/),
);

/** Where a name above means another thing. */
const PLAIN_IN_KIND = new Map([['PersistentVolume', ['storageClassName', 'csi.fsType', 'csi.readOnly']]]);

/** Maps whose keys the user chooses. They keep their empty values, and are left out if they have none. */
const MAPS = new Set([
  ...['labels', 'annotations', 'matchLabels', 'nodeSelector', 'data', 'binaryData', 'stringData'],
  ...['limits', 'requests', 'hard', 'overhead', 'capacity', 'parameters', 'volumeAttributes'],
  'flexVolume.options',
]);

/** Flux leaves these as they are, so that an empty list of rules clears the old ones. */
const SENT_AS_WRITTEN = ['Role', 'ClusterRole'];

/** The manifest as Flux sends it, apart from the fields that its Go types lack, which only the server can name. */
export function asFluxSends(manifest: KubeObject): KubeObject {
  if (!passesThroughGoType(manifest)) return manifest;
  return withStoredData(withoutZeroValues(manifest, '', manifest.kind) as KubeObject);
}

/** Flux sends no status. A Service's Go type always has a `targetPort`, and its 0 resets one that was set by hand. */
export function asFluxEncodes({ status, ...manifest }: KubeObject): KubeObject {
  const { spec } = manifest;
  if (qualifiedKind(manifest) !== 'Service' || !isObject(spec) || !Array.isArray(spec.ports)) return manifest;
  const ports = spec.ports.map((port) => (isObject(port) ? { targetPort: 0, ...port } : port));
  return { ...manifest, spec: { ...spec, ports } };
}

export function passesThroughGoType({ apiVersion, kind }: KubeObject): boolean {
  return hasGoType(apiVersion) && !SENT_AS_WRITTEN.includes(kind);
}

function withoutZeroValues(value: Json, parent: string, kind: string): Json {
  if (Array.isArray(value)) return value.map((item) => withoutZeroValues(item, parent, kind));
  if (!isObject(value)) return value;

  const sent: [string, Json][] = [];
  for (const [name, part] of Object.entries(value)) {
    const names = [name, `${parent}.${name}`];
    const isMap = names.some((each) => MAPS.has(each));
    if (part === null || (isEmptyCollection(part) && (isMap || Array.isArray(part)))) continue;
    if (isObject(part) && (isMap || isServiceSelector(name, part))) sent.push([name, withEmptyStrings(part)]);
    else if (!isLeftOut(names, part, kind)) sent.push([name, withoutZeroValues(part, name, kind)]);
  }
  return Object.fromEntries(sent);
}

function isLeftOut(names: string[], value: Json, kind: string): boolean {
  if (value !== '' && value !== false && value !== 0) return false;
  if (names.some((name) => PLAIN_IN_KIND.get(kind)?.includes(name))) return true;
  if (names.some((name) => ALWAYS_SENT.has(name))) return false;
  if (kind === 'NetworkPolicy' && names.includes('protocol')) return false;
  return value === '' || names.some((name) => PLAIN_SCALARS.has(name));
}

/** A Service's `selector` is a map of labels. A workload's holds such a map. */
function isServiceSelector(name: string, value: JsonObject): boolean {
  return name === 'selector' && Object.values(value).every((part) => typeof part === 'string');
}

function withEmptyStrings(map: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, value ?? '']));
}
