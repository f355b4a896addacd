import { messageOf } from '../errors.js';
import { field, fieldName, fieldPath, isItem, startsWith, type Path } from '../model/fieldset/path.js';
import { resolve } from '../model/fieldset/resolve.js';
import { stringifyJson } from '../model/json/text.js';
import { getField, getIn, listAt, textAt, type Json } from '../model/json/value.js';
import { memoized } from '../model/memo.js';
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
import type { Guard, GuardInput } from './guard.js';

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
  temporary: true,
  async byForecast(given, { result }) {
    const input = { ...given, leftovers: [...given.leftovers, ...given.freed] };
    const finders = [usedVariables, keptMounts, selectedLabels, namedPorts, namedKeys];
    return (await Promise.all(finders.map(async (find) => find(input, result)))).flat();
  },
} as const satisfies Guard;

/** The leftovers that are items of these lists of a container, each with its name. */
function itemsIn({ live, leftovers }: GuardInput, ...lists: string[]): { path: Path; name: string }[] {
  return leftovers
    .filter(
      (path) => lists.includes(fieldName(path.at(-2)) ?? '') && isItem(path.at(-1)) && isItem(path.at(-3)),
    )
    .map((path) => ({ path, name: textAt(resolve(live, path), 'name') ?? '' }));
}

function usedVariables(input: GuardInput, result: KubeObject): Path[] {
  const usedIn = memoized((container: Json | undefined) => new Set(variablesNamedIn(container)));
  const held: Path[] = [];
  // A variable can name only earlier ones, so going backwards finds those that a held one needs in turn.
  const position = memoized(
    (list: Json | undefined) =>
      new Map((Array.isArray(list) ? list : []).map((item, index) => [textAt(item, 'name'), index])),
  );
  const indexOf = ({ path, name }: { path: Path; name: string }) =>
    position(resolve(input.live, path.slice(0, -1))).get(name) ?? 0;
  for (const { path, name } of itemsIn(input, 'env').sort((a, b) => indexOf(b) - indexOf(a))) {
    const used = usedIn(resolve(result, path.slice(0, -2)));
    if (!used.has(name)) continue;
    held.push(path);
    for (const other of variablesNamedIn(resolve(input.live, path))) used.add(other);
  }
  return held;
}

function keptMounts(input: GuardInput): Path[] {
  const names = input.kept.flatMap((path) => {
    const value = resolve(input.live, path);
    if (fieldName(path.at(-2)) === 'volumes') return textAt(value, 'name') ?? [];
    const claims = fieldName(path.at(-1)) === 'volumeClaimTemplates' && Array.isArray(value) ? value : [];
    return claims.flatMap((claim) => textAt(claim, 'metadata', 'name') ?? []);
  });
  return itemsIn(input, 'volumeMounts', 'volumeDevices')
    .filter(({ name }) => names.includes(name))
    .map(({ path }) => path);
}

function selectedLabels(input: GuardInput, result: KubeObject): Promise<Path[]> | Path[] {
  const pod = podPathOf(input.live);
  const labels = pod && [...pod, ...fieldPath('metadata', 'labels')];
  if (!labels) return [];
  const going = input.leftovers.filter((path) => path.length > labels.length && startsWith(path, labels));
  const [before, after] = [resolve(input.live, labels), resolve(result, labels)];
  return usedBy(input, going, SELECTING_TYPES, (neighbours) =>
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

async function namedPorts(input: GuardInput, result: KubeObject): Promise<Path[]> {
  const pod = podOf(result);
  const stillThere = containersOf(pod).flatMap((container) =>
    listAt(container, 'ports').map((port) => textAt(port, 'name')),
  );
  const nameAt = (path: Path) =>
    textAt(resolve(input.live, isItem(path.at(-1)) ? path : path.slice(0, -1)), 'name') ?? '';
  const isPortName = (path: Path) =>
    path.at(-1) === field('name') && path.at(-3) === field('ports') && isItem(path.at(-4));
  const going = [
    ...itemsIn(input, 'ports').map(({ path }) => path),
    ...input.leftovers.filter(isPortName),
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
    ...(await usedBy(input, going, ['Service'], targets, nameAt)),
  ];
}

function namedKeys(input: GuardInput): Promise<Path[]> | Path[] {
  const { live, leftovers } = input;
  if (qualifiedKind(live) !== 'ConfigMap') return [];
  const going = leftovers.filter((path) => path.length === 2 && isOutsideMetadata(path));
  return usedBy(input, going, WORKLOAD_TYPES, (workloads) =>
    (keysNamedBy(workloads).get(live.metadata.name) ?? []).map(({ key }) => key),
  );
}

/** Those of the paths whose name a neighbour uses. If the neighbours cannot be read, all of them. */
async function usedBy(
  input: GuardInput,
  paths: Path[],
  types: string[],
  namesUsed: (neighboursOfOneType: KubeObject[]) => string[],
  nameOf = (path: Path) => fieldName(path.at(-1)) ?? '',
): Promise<Path[]> {
  if (paths.length === 0) return [];
  try {
    const neighbours = await Promise.all(types.flatMap((type) => input.neighbours(type)));
    const used = new Set(neighbours.flatMap(namesUsed));
    return paths.filter((path) => used.has(nameOf(path)));
  } catch (error) {
    input.warn(
      `Fields are held because what may use them could not be read: ${messageOf(error)}. Get that right, or pass --unprotect referenced.`,
    );
    return paths;
  }
}
