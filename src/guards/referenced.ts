import { messageOf } from '../errors.js';
import { memoized } from '../model/fieldset/memo.js';
import { field, fieldName, fieldPath, isItem, startsWith, type Path } from '../model/fieldset/path.js';
import { resolve } from '../model/fieldset/resolve.js';
import { listAt, textAt } from '../model/json/lenient.js';
import { stringifyJson } from '../model/json/text.js';
import { getField, getIn, type Json } from '../model/json/value.js';
import { qualifiedKind, type KubeObject } from '../model/object/object.js';
import {
  containersOf,
  podOf,
  podPathOf,
  requirementsOf,
  selects,
  variablesNamedIn,
} from '../model/object/pods.js';
import { isOutsideMetadata } from '../model/ownership/unowned.js';
import { keysNamedBy } from './config-keys.js';
import type { Guard, Proposal } from './guard.js';

const SELECTING_TYPES = ['Service', 'NetworkPolicy.networking.k8s.io', 'PodDisruptionBudget.policy'];
const WORKLOAD_TYPES = [
  'Deployment.apps',
  'StatefulSet.apps',
  'DaemonSet.apps',
  'CronJob.batch',
  'Job.batch',
  'Pod',
];

export const referencedGuard = {
  name: 'referenced',
  holds:
    'A pod label that a Service, NetworkPolicy or PodDisruptionBudget selects on; a variable named in a `$(VAR)`; a port that a probe or Service names; a ConfigMap key that a workload names; the mount of a volume or claim that is kept',
  reason: 'something that stays still uses it',
  passing: true,
  async byForecast(handover, { result }) {
    const proposal = { ...handover, leftovers: [...handover.leftovers, ...handover.freed] };
    const finders = [usedVariables, keptMounts, selectedLabels, namedPorts, namedKeys];
    return (await Promise.all(finders.map(async (find) => find(proposal, result)))).flat();
  },
} as const satisfies Guard;

/** The leftovers that are items of these lists of a container, each with its name. */
function itemsIn({ live, leftovers }: Proposal, ...lists: string[]): { path: Path; name: string }[] {
  return leftovers
    .filter(
      (path) => lists.includes(fieldName(path.at(-2)) ?? '') && isItem(path.at(-1)) && isItem(path.at(-3)),
    )
    .map((path) => ({ path, name: textAt(resolve(live, path), 'name') ?? '' }));
}

function usedVariables(proposal: Proposal, result: KubeObject): Path[] {
  const usedIn = memoized((container: Json | undefined) => new Set(variablesNamedIn(container)));
  const held: Path[] = [];
  // A variable can name only earlier ones, so going backwards finds those that a held one needs in turn.
  const position = memoized(
    (list: Json | undefined) =>
      new Map((Array.isArray(list) ? list : []).map((item, index) => [textAt(item, 'name'), index])),
  );
  const indexOf = ({ path, name }: { path: Path; name: string }) =>
    position(resolve(proposal.live, path.slice(0, -1))).get(name) ?? 0;
  for (const { path, name } of itemsIn(proposal, 'env').sort((a, b) => indexOf(b) - indexOf(a))) {
    const used = usedIn(resolve(result, path.slice(0, -2)));
    if (!used.has(name)) continue;
    held.push(path);
    for (const other of variablesNamedIn(resolve(proposal.live, path))) used.add(other);
  }
  return held;
}

function keptMounts(proposal: Proposal): Path[] {
  const names = proposal.kept.flatMap((path) => {
    const value = resolve(proposal.live, path);
    if (fieldName(path.at(-2)) === 'volumes') return textAt(value, 'name') ?? [];
    const claims = fieldName(path.at(-1)) === 'volumeClaimTemplates' && Array.isArray(value) ? value : [];
    return claims.flatMap((claim) => textAt(claim, 'metadata', 'name') ?? []);
  });
  return itemsIn(proposal, 'volumeMounts', 'volumeDevices')
    .filter(({ name }) => names.includes(name))
    .map(({ path }) => path);
}

function selectedLabels(proposal: Proposal, result: KubeObject): Promise<Path[]> | Path[] {
  const pod = podPathOf(proposal.live);
  const labels = pod && [...pod, ...fieldPath('metadata', 'labels')];
  if (!labels) return [];
  const going = proposal.leftovers.filter((path) => path.length > labels.length && startsWith(path, labels));
  const [before, after] = [resolve(proposal.live, labels), resolve(result, labels)];
  return usedBy(proposal, going, SELECTING_TYPES, (neighbours) =>
    neighbours
      .flatMap(selectorsOf)
      .filter((selector) => selects(selector, before) !== selects(selector, after))
      .flatMap((selector) => requirementsOf(selector).map(({ key }) => key)),
  );
}

function selectorsOf(neighbour: KubeObject): Json[] {
  const peers = [...listAt(neighbour, 'spec', 'ingress'), ...listAt(neighbour, 'spec', 'egress')].flatMap(
    (rule) => [...listAt(rule, 'from'), ...listAt(rule, 'to')],
  );
  return [neighbour.spec, ...peers].map(
    (holder) => getField(holder, 'podSelector') ?? getField(holder, 'selector') ?? null,
  );
}

async function namedPorts(proposal: Proposal, result: KubeObject): Promise<Path[]> {
  const pod = podOf(result);
  const stillThere = containersOf(pod).flatMap((container) =>
    listAt(container, 'ports').map((port) => textAt(port, 'name')),
  );
  const nameAt = (path: Path) =>
    textAt(resolve(proposal.live, isItem(path.at(-1)) ? path : path.slice(0, -1)), 'name') ?? '';
  const isPortName = (path: Path) =>
    path.at(-1) === field('name') && path.at(-3) === field('ports') && isItem(path.at(-4));
  const going = [
    ...itemsIn(proposal, 'ports').map(({ path }) => path),
    ...proposal.leftovers.filter(isPortName),
  ].filter((path) => nameAt(path) !== '' && !stillThere.includes(nameAt(path)));
  const probed = going.length > 0 ? stringifyJson(containersOf(pod)) : '';
  const isSelecting = (service: KubeObject) => {
    const selector = getIn(service, 'spec', 'selector');
    return selector !== undefined && selects(selector, getIn(pod, 'metadata', 'labels'));
  };
  const targets = (services: KubeObject[]) =>
    services
      .filter(isSelecting)
      .flatMap((service) => listAt(service, 'spec', 'ports'))
      .flatMap((port) => textAt(port, 'targetPort') ?? []);
  return [
    ...going.filter((path) => probed.includes(`"port":${stringifyJson(nameAt(path))}`)),
    ...(await usedBy(proposal, going, ['Service'], targets, nameAt)),
  ];
}

function namedKeys(proposal: Proposal): Promise<Path[]> | Path[] {
  const { live, leftovers } = proposal;
  if (qualifiedKind(live) !== 'ConfigMap') return [];
  const going = leftovers.filter((path) => path.length === 2 && isOutsideMetadata(path));
  return usedBy(proposal, going, WORKLOAD_TYPES, (workloads) =>
    (keysNamedBy(workloads).get(live.metadata.name) ?? []).map(({ key }) => key),
  );
}

/** Those of the paths whose name a neighbour uses. If the neighbours cannot be read, all of them. */
async function usedBy(
  proposal: Proposal,
  paths: Path[],
  types: string[],
  namesUsed: (neighboursOfOneType: KubeObject[]) => string[],
  nameOf = (path: Path) => fieldName(path.at(-1)) ?? '',
): Promise<Path[]> {
  if (paths.length === 0) return [];
  try {
    const neighbours = await Promise.all(types.map((type) => proposal.runs.neighbours(type)));
    const used = new Set(neighbours.flatMap(namesUsed));
    return paths.filter((path) => used.has(nameOf(path)));
  } catch (error) {
    proposal.warn(
      `Fields are held because what may use them could not be read: ${messageOf(error)}. Get that right, or pass --unprotect referenced.`,
    );
    return paths;
  }
}
