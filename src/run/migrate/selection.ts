import { realChanges, type Forecast } from '../../forecast/index.js';
import type { ObjectReport } from '../../report/index.js';
import type { Prepared } from '../assess/prepare.js';
import { failed, Obstacle } from '../attempts.js';

export interface Caps {
  limit?: number;
  maxRollouts?: number;
  safeOnly?: boolean;
}

/** Chooses which of the fixable objects one run migrates, over all its clusters. */
export class Selection {
  private objects = 0;
  private rollouts = 0;

  constructor(private readonly caps: Caps) {}

  get isFull(): boolean {
    return this.objects >= (this.caps.limit ?? Infinity);
  }

  /** Why an object with this forecast must wait for a later run, if it must. */
  deferral(forecast: Forecast): ObjectReport['deferred'] {
    if (this.caps.safeOnly && realChanges(forecast).length > 0) return 'safe-only';
    if (forecast.rollout && this.rollouts >= (this.caps.maxRollouts ?? Infinity)) return 'max-rollouts';
    return this.isFull ? 'limit' : undefined;
  }

  count(forecast: Forecast): void {
    this.objects += 1;
    if (forecast.rollout) this.rollouts += 1;
  }
}

/** Fails an object whose deletions no server has checked. */
export function refuseUnchecked(prepared: Prepared): Prepared {
  const forecast = prepared.migration?.forecast;
  if (forecast?.checked !== 'local' || !realChanges(forecast).some((change) => 'from' in change))
    return prepared;
  const obstacle = new Obstacle(
    'the server cannot dry-run it, so its deletions are unchecked',
    'Review its forecast, then pass --allow-unchecked.',
  );
  return { ...prepared, migration: undefined, report: failed(prepared.report, obstacle) };
}
