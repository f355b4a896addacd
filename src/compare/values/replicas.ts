import type { DryRuns } from '../../forecast/index.js';
import { formatPath } from '../../model/fieldset/path.js';
import { textAt } from '../../model/json/value.js';
import type { Difference } from '../difference.js';
import type { Authorship } from './author.js';
import type { Mismatch } from './walk.js';

/**
 * The `scale` subresource records no owner for a count that it sets to zero, or that had none. Such a count is a
 * controller's if an autoscaler targets the workload, or if the deployer leaves the count to others and pods still run.
 */
export async function withAutoscaling<Each extends Difference & Mismatch & Authorship>(
  differences: Each[],
  runs: DryRuns,
): Promise<Each[]> {
  const scaled = differences.find(
    ({ path, by, live }) => by === 'nobody' && live !== undefined && formatPath(path) === '.spec.replicas',
  );
  if (!scaled) return differences;
  const isTracked = runs.live.metadata.managedFields !== undefined;
  const isLeftToOthers = scaled.kind === 'extra' && scaled.live !== 0 && isTracked;
  if (!isLeftToOthers && !(await hasAutoscaler(runs))) return differences;
  return differences.with(differences.indexOf(scaled), { ...scaled, by: 'controller' });
}

async function hasAutoscaler(runs: DryRuns): Promise<boolean> {
  const { kind, metadata } = runs.live;
  const autoscalers = await runs.neighbours('HorizontalPodAutoscaler.autoscaling').catch(() => []);
  return autoscalers.some(
    ({ spec }) =>
      textAt(spec, 'scaleTargetRef', 'kind') === kind &&
      textAt(spec, 'scaleTargetRef', 'name') === metadata.name,
  );
}
