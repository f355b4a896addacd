import { weaklyMemoized } from '../model/memo.js';
import { fieldName } from '../model/fieldset/path.js';
import { groupBy } from '../model/group.js';
import { qualifiedKind, type KubeObject } from '../model/object/object.js';
import type { Forecast } from './changes.js';
import type { DryRuns } from './dry-runs.js';
import { configReadBy } from './workload.js';

const READER_TYPES = [
  'Deployment.apps',
  'StatefulSet.apps',
  'DaemonSet.apps',
  'CronJob.batch',
  'Rollout.argoproj.io',
];

/**
 * If the forecast changes a ConfigMap's data, the workloads that read it, each as `Kind/name`.
 * A type that cannot be listed is passed over here: the guard `referenced` already holds the keys in that case.
 */
export async function readersOfChangedData(runs: DryRuns, { changes }: Forecast): Promise<string[]> {
  const changesData = changes.some(({ path }) => ['data', 'binaryData'].includes(fieldName(path[0]) ?? ''));
  if (qualifiedKind(runs.live) !== 'ConfigMap' || !changesData) return [];
  const lists = await Promise.all(READER_TYPES.map((type) => runs.neighbours(type).catch(() => [])));
  return lists
    .flatMap((workloads) => readersIn(workloads).get(`ConfigMap/${runs.live.metadata.name}`) ?? [])
    .map(({ workload }) => `${workload.kind}/${workload.metadata.name}`);
}

/** A namespace's list is searched once, however many ConfigMaps it has. */
const readersIn = weaklyMemoized((workloads: readonly KubeObject[]) =>
  groupBy(
    workloads.flatMap((workload) => [...configReadBy(workload)].map((source) => ({ source, workload }))),
    ({ source }) => source,
  ),
);
