import { realChanges } from '../../forecast/index.js';
import { objectKey } from '../../model/object/object.js';
import { Obstacle } from '../attempts.js';
import type { Migration, Prepared } from '../execute/migration.js';
import type { Waves } from '../execute/waves.js';
import type { RunScope } from '../load/run-scope.js';
import { pendingRollouts } from '../past/pending.js';
import { failed, type Deferral, type ObjectResult } from '../result.js';
import type { Session } from '../session.js';

export interface Caps {
  limit?: number;
  maxRollouts?: number;
  safeOnly?: boolean;
}

/** Chooses which of the fixable objects one run migrates, over all its clusters. */
export class Selection {
  private objects = 0;
  /** The workloads that this run or an earlier one has set rolling, by context and `objectKey`. */
  private readonly rolling = new Set<string>();

  constructor(
    private readonly caps: Caps,
    private readonly waves?: Waves,
  ) {}

  get isFull(): boolean {
    return this.objects >= (this.caps.limit ?? Infinity);
  }

  get hasLimit(): boolean {
    return this.caps.limit !== undefined;
  }

  /** With a limit, an object in which nothing is deleted would prove nothing. */
  get prefersDeletions(): boolean {
    return this.hasLimit && !this.caps.safeOnly;
  }

  async countPendingRollouts(session: Session, runScope: RunScope): Promise<void> {
    if (this.caps.maxRollouts === undefined) return;
    for (const { result } of await pendingRollouts(session, runScope)) this.rolling.add(keyOf(result));
  }

  /** Why the object must wait whatever else the run does, if it must. */
  readonly defer = (migration: Migration): Deferral | undefined => {
    const { needsSource, needsDeploy, forecast } = migration;
    const isCautious =
      this.caps.safeOnly === true || this.caps.maxRollouts !== undefined || forecast.now === true;
    if (needsSource !== undefined && isCautious) return { deferred: 'needs-source', hint: needsSource };
    if (needsDeploy !== undefined) return { deferred: 'needs-deploy', hint: needsDeploy };
    if (this.caps.safeOnly && realChanges(forecast).length > 0) return { deferred: 'safe-only' };
    return this.waves?.defer(migration);
  };

  /** Why the object must wait for a later run, if it must. */
  deferral(result: ObjectResult, migration: Migration): Deferral | undefined {
    const isOneMore = migration.forecast.rollout && !this.rolling.has(keyOf(result));
    const cap =
      isOneMore && this.rolling.size >= (this.caps.maxRollouts ?? Infinity)
        ? 'max-rollouts'
        : this.isFull && 'limit';
    return this.defer(migration) ?? (cap ? { deferred: cap } : undefined);
  }

  count(result: ObjectResult, { forecast }: Migration): void {
    this.objects += 1;
    if (forecast.rollout) this.rolling.add(keyOf(result));
  }
}

const keyOf = (result: ObjectResult) => `${result.context ?? ''} ${objectKey(result)}`;

/** Fails an object whose deletions no server has checked. */
export function refuseUnchecked(prepared: Prepared): Prepared {
  const forecast = prepared.migration?.forecast;
  if (forecast?.checked !== 'local' || !realChanges(forecast).some((change) => 'from' in change))
    return prepared;
  const obstacle = new Obstacle(
    'the server cannot dry-run it, so its deletions are unchecked',
    'Review its forecast, then pass --allow-unchecked.',
  );
  return { ...prepared, migration: undefined, result: failed(prepared.result, obstacle) };
}
