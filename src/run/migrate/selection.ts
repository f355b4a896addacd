import { realChanges } from '../../forecast/index.js';
import { memoized } from '../../model/fieldset/memo.js';
import { objectKey } from '../../model/object/object.js';
import { isPruned, type ObjectReport } from '../../report/index.js';
import type { Candidate, Deferral, Migration, Prepared } from '../assess/prepare.js';
import { failed, Obstacle } from '../attempts.js';
import { rankOfRisks, type Waves } from '../execute/waves.js';
import { PastRuns, type WrittenObject } from '../past/runs.js';
import { pendingWrites } from '../past/verify.js';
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

  /** With a limit, an object in which nothing is deleted would prove nothing. */
  get prefersDeletions(): boolean {
    return this.caps.limit !== undefined && !this.caps.safeOnly;
  }

  async countPendingRollouts(session: Session): Promise<void> {
    if (this.caps.maxRollouts === undefined) return;
    const rolls = ({ history }: WrittenObject) => history.some(({ forecast }) => forecast?.rollout);
    for (const { report } of await pendingWrites(session, new PastRuns(session), rolls))
      this.rolling.add(keyOf(report));
  }

  /** Why the object must wait whatever else the run does, if it must. */
  readonly defer = (migration: Migration): Deferral | undefined => {
    const {
      delivery: { doubt },
      forecast,
    } = migration;
    const isCautious =
      this.caps.safeOnly === true || this.caps.maxRollouts !== undefined || forecast.now === true;
    if (doubt && isCautious) return { deferred: 'needs-source', hint: DOUBTS[doubt] };
    if (this.caps.safeOnly && realChanges(forecast).length > 0) return { deferred: 'safe-only' };
    return this.waves?.defer(migration);
  };

  /** Why the object must wait for a later run, if it must. */
  deferral(report: ObjectReport, migration: Migration): Deferral | undefined {
    const isOneMore = migration.forecast.rollout && !this.rolling.has(keyOf(report));
    const cap =
      isOneMore && this.rolling.size >= (this.caps.maxRollouts ?? Infinity)
        ? 'max-rollouts'
        : this.isFull && 'limit';
    return this.defer(migration) ?? (cap ? { deferred: cap } : undefined);
  }

  count(report: ObjectReport, { forecast }: Migration): void {
    this.objects += 1;
    if (forecast.rollout) this.rolling.add(keyOf(report));
  }
}

const keyOf = (report: ObjectReport) => `${report.context ?? ''} ${objectKey(report)}`;

const DOUBTS = {
  failing:
    "Its app's last apply failed, so Git has probably moved on. Pass the rendered manifests with --source.",
  overwritten:
    'A stale manager wrote after its deployer, and may have overwritten what Git declares. Pass the rendered manifests with --source, or let the deployer apply first.',
};

/** By what a scan can tell: those with a deletion first, from the lowest risk up. */
export function canaryOrder(candidates: Candidate[]): Candidate[] {
  const rankOf = memoized(({ report }: Candidate) => expectedRisk(report) || Infinity);
  return candidates.toSorted((a, b) => Math.sign(rankOf(a) - rankOf(b)) || 0);
}

/** 0 if no deletion is in sight. */
export function expectedRisk({ fields }: ObjectReport): number {
  return rankOfRisks(
    fields.filter((field) => isPruned(field) && !field.default).flatMap(({ risk }) => risk ?? []),
  );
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
