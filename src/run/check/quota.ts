import { amountOf } from '../../compare/index.js';
import { findType, listObjects, orUndefined, typeName, type Discovery } from '../../kube/index.js';
import { groupBy } from '../../model/group.js';
import { stringifyJson } from '../../model/json/text.js';
import { getField, getIn, isObject, listAt, textAt, type Json } from '../../model/json/value.js';
import { groupOf, type KubeObject } from '../../model/object/object.js';
import { refusal } from '../../repair/index.js';
import type { Job } from '../load/subject.js';
import { withVerdict, type ObjectResult } from '../result.js';
import type { Session } from '../session.js';

/** An object that the deploy creates, with its verdict so far. */
export interface Creation {
  result: ObjectResult;
  manifest: KubeObject;
}

/** The core kinds that a quota also counts under their plural alone. */
const COUNTED_BY_NAME = [
  'configmaps',
  'persistentvolumeclaims',
  'pods',
  'replicationcontrollers',
  'resourcequotas',
  'secrets',
  'services',
];

/**
 * A dry run uses up no quota, so the server judges each new object as if it were the only one. This adds them up, in the
 * order in which they are created. Quotas with a scope, and the processors and memory of bare Pods, are left to the server.
 */
export async function withinQuotas(
  session: Session,
  all: Creation[],
  { source }: Job,
  record?: KubeObject,
): Promise<Creation[]> {
  const coming = (source?.manifests ?? []).filter(({ kind }) => kind === 'ResourceQuota');
  const refusals = new Map<Creation, string>();
  const passing = all.filter(({ result }) => result.apply?.verdict === 'new');
  for (const [namespace, created] of groupBy(passing, ({ result }) => result.namespace)) {
    const first = record && record.metadata.namespace === namespace ? [record] : [];
    if (namespace === undefined || (first.length + created.length < 2 && coming.length === 0)) continue;
    const quotas = await quotasIn(session, namespace, coming);
    if (quotas.length === 0) continue;
    for (const manifest of first) charge(quotas, usageOf(manifest, session.discovery));
    for (const creation of created) {
      const fault = charge(quotas, usageOf(creation.manifest, session.discovery));
      if (fault) refusals.set(creation, fault);
    }
  }
  return all.map((creation) => {
    const message = refusals.get(creation);
    if (message === undefined) return creation;
    return {
      ...creation,
      result: withVerdict(creation.result, refusal(message, `It may not be created: ${message}`)),
    };
  });
}

interface Quota {
  name: string;
  /** What is left of each resource. */
  room: Map<string, number>;
  hard: Json | undefined;
}

/** With the limits that the deploy's own manifests give them. */
async function quotasIn(
  { cluster, discovery }: Session,
  namespace: string,
  coming: KubeObject[],
): Promise<Quota[]> {
  const type = findType(discovery, '', 'ResourceQuota');
  const live = (type && (await orUndefined(listObjects(cluster, type, { namespace })))) ?? [];
  return live
    .filter(({ spec }) => listAt(spec, 'scopes').length === 0 && !getField(spec, 'scopeSelector'))
    .map(({ metadata: { name }, status }) => {
      const next = coming.find(
        ({ metadata }) => metadata.name === name && (metadata.namespace ?? namespace) === namespace,
      );
      const hard = getField(next?.spec ?? status, 'hard');
      const roomFor = (resource: string) =>
        amountOf(getField(hard, resource)) - amountOf(getIn(status, 'used', resource));
      return {
        name,
        hard,
        room: new Map(
          Object.keys(isObject(hard) ? hard : {}).map((resource) => [resource, roomFor(resource)]),
        ),
      };
    });
}

/** Takes the usage out of the quotas, or says which it does not fit. */
function charge(quotas: Quota[], usage: [resource: string, amount: number][]): string | undefined {
  for (const { name, room, hard } of quotas) {
    const [resource] =
      usage.find(([each, amount]) => amount > 0 && amount > (room.get(each) ?? Infinity)) ?? [];
    if (resource !== undefined)
      return `with what this deploy creates before it, it exceeds the quota ${name}, which limits ${resource} to ${textAt(hard, resource) ?? stringifyJson(getField(hard, resource))}`;
  }
  for (const { room } of quotas)
    for (const [resource, amount] of usage) room.set(resource, (room.get(resource) ?? Infinity) - amount);
  return undefined;
}

function usageOf({ apiVersion, kind, spec }: KubeObject, discovery: Discovery): [string, number][] {
  const type = findType(discovery, groupOf(apiVersion), kind);
  const name = type ? typeName(type) : '';
  const usage: [string, number][] = [[`count/${name}`, 1]];
  if (COUNTED_BY_NAME.includes(name)) usage.push([name, 1]);
  if (name === 'services') {
    const serviceType = textAt(spec, 'type');
    const allocates =
      serviceType === 'NodePort' ||
      (serviceType === 'LoadBalancer' && getField(spec, 'allocateLoadBalancerNodePorts') !== false);
    const nodePorts = listAt(spec, 'ports').filter((port) => allocates || getField(port, 'nodePort'));
    usage.push(
      ['services.loadbalancers', Number(serviceType === 'LoadBalancer')],
      ['services.nodeports', nodePorts.length],
    );
  }
  if (name === 'persistentvolumeclaims') {
    const size = amountOf(getIn(spec, 'resources', 'requests', 'storage'));
    const ofClass = `${textAt(spec, 'storageClassName') ?? ''}.storageclass.storage.k8s.io`;
    usage.push(['requests.storage', size], [`${ofClass}/requests.storage`, size], [`${ofClass}/${name}`, 1]);
  }
  return usage;
}
