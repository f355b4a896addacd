import { memoized } from '../model/memo.js';
import { field, fieldName, isItem, type Path } from '../model/fieldset/path.js';
import { shared } from '../model/fieldset/shared-paths.js';
import { isObject, type Json } from '../model/json/value.js';
import { qualifiedKind, type ObjectType } from '../model/object/object.js';
import { isOutsideMetadata } from '../model/ownership/unowned.js';
import { pathGuards, pathTestsOn, type Rule } from './list.js';

/** The gravest first. */
export const RISKS = ['security', 'data', 'traffic', 'capacity', 'config', 'metadata'] as const;

export type Risk = (typeof RISKS)[number];

/** `types` match `Kind.group`, `fields` any field name on the path, and `marks` a label's or annotation's key. */
const SIGNS: { risk: Risk; types: RegExp; fields: RegExp; marks: RegExp; rules: Rule[] }[] = [
  {
    risk: 'security',
    types:
      /\.(rbac\.authorization|admissionregistration)\.k8s\.io$|NetworkPolicy\.|^ServiceAccount$|\.security\.istio\.io$/,
    fields:
      /securityContext$|^(tls|caBundle|serviceAccount(Name)?|imagePullSecrets|host(Network|PID|IPC|Users)|runtimeClassName|loadBalancerSourceRanges)$/i,
    marks: /^pod-security\.kubernetes\.io\/|(apparmor|seccomp)\.security\./,
    rules: ['protection', 'identity', 'injected'],
  },
  {
    risk: 'data',
    types: /^(Secret|PersistentVolume(Claim)?)$|\.storage\.k8s\.io$/,
    fields:
      /^(volume(s|Mounts|Devices|ClaimTemplates?)|persistentVolumeClaim(RetentionPolicy)?|storage|persistence|ordinals)$/,
    marks: /^(backup\.velero\.io|storageclass\.)/,
    rules: ['lifecycle', 'volume-binding', 'secret-data'],
  },
  {
    risk: 'traffic',
    types:
      /^(Service|Endpoints)$|^(Ingress|Route|EndpointSlice)\w*\.|\.(gateway\.networking\.k8s|networking\.istio)\.io$/,
    fields: /^(ports|hostAliases|dnsPolicy|dnsConfig|hostname|subdomain|serviceName|selector)$/,
    marks: /ingress|istio|linkerd|traefik|haproxy|nginx|konghq/,
    rules: ['exposure'],
  },
  {
    risk: 'capacity',
    types: /^(ResourceQuota|LimitRange)$|^(HorizontalPodAutoscaler|PodDisruptionBudget|PriorityClass)\./,
    fields:
      /Probe$|^(resources|replicas|nodeSelector|nodeName|affinity|tolerations|topologySpreadConstraints|priorityClassName|schedulerName|strategy|updateStrategy|minReadySeconds|parallelism|terminationGracePeriodSeconds)$/,
    marks: /^(cluster-autoscaler\.kubernetes\.io|karpenter\.sh)\//,
    rules: ['replicas', 'paused'],
  },
];

/** What is at stake if the value at the path changes. A map counts as the gravest thing in it. */
export function riskOf(type: ObjectType, path: Path, value?: Json): Risk {
  const own = risksIn(`${type.apiVersion} ${type.kind}`)(shared(path));
  if (!isObject(value) || isItem(path.at(-1))) return own;
  return gravest([
    own,
    ...Object.entries(value).map(([name, part]) => riskOf(type, [...path, field(name)], part)),
  ]);
}

export function gravest(risks: readonly Risk[]): Risk {
  return RISKS.find((risk) => risks.includes(risk)) ?? 'metadata';
}

const risksIn = memoized((name: string) => {
  const [apiVersion = '', kind = ''] = name.split(' ');
  const type = qualifiedKind({ apiVersion, kind });
  const rulesAt = pathGuards(pathTestsOn({ apiVersion, kind, metadata: { name: '' } }));
  return memoized((path: Path): Risk => {
    const names = path.map((element) => fieldName(element) ?? '');
    // A ConfigMap's keys are the user's words, not the API's.
    const fields = type === 'ConfigMap' && isOutsideMetadata(path) ? [] : names;
    const inMetadata = fields.indexOf('metadata');
    const sign = SIGNS.find(
      (each) =>
        rulesAt(path).some((rule) => each.rules.includes(rule)) ||
        (inMetadata >= 0
          ? each.marks.test(names[inMetadata + 2] ?? '')
          : each.types.test(type) || fields.some((word) => each.fields.test(word))),
    );
    return sign?.risk ?? (inMetadata >= 0 ? 'metadata' : 'config');
  });
});
