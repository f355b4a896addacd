import { isUnwatchable, readersOfChangedData, type DryRuns, type Forecast } from '../../forecast/index.js';
import type { ObjectReport } from '../../report/index.js';

/** What a preview must add to a forecast: the effects that no health check of this object will show. */
export async function describeEffects(
  runs: DryRuns,
  forecast: Forecast,
): Promise<Pick<ObjectReport, 'readBy' | 'notWatched'>> {
  const readBy = await readersOfChangedData(runs, forecast);
  return {
    ...(readBy.length > 0 && { readBy }),
    ...(isUnwatchable(runs.live, forecast) && { notWatched: true }),
  };
}
