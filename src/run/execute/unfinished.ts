import { nameOfObject } from '../../model/object/names.js';
import { objectKey } from '../../model/object/object.js';
import { describeRun } from '../past/run-name.js';
import type { Deferral, ObjectResult } from '../result.js';
import type { Results } from '../ui.js';
import type { Migration } from './migration.js';
import { restoredOnFailure, type Unfinished } from './open-checks.js';
import { yieldTo } from './waves.js';

// What other runs' open health checks mean for the run in hand.

/** A deletion waits while a living run is watching a workload in the same namespace: that run may delete it next. */
export function deferralFor({ alive }: Unfinished, { write, forecast }: Migration): Deferral | undefined {
  if (!forecast.now) return undefined;
  for (const { journal, checks } of alive) {
    const check = checks.find((open) => open.write.namespace === write.ref.namespace);
    if (check) return yieldTo(describeRun(journal.run), nameOfObject(check.write));
  }
  return undefined;
}

export function warnOfLivingRuns({ alive }: Unfinished, results: Results): void {
  for (const { journal, checks } of alive) {
    const names = checks.map(({ write }) => nameOfObject(write)).join(', ');
    results.warn(
      `Run ${describeRun(journal.run)} is still checking the health of ${names}, and was left to it.`,
    );
  }
}

/** Adds to a preview what finishing the dead runs' checks may write. `chosen` are the run's own writes in it. */
export function previewOpenChecks(
  { dead }: Unfinished,
  preview: Results,
  chosen: readonly ObjectResult[],
): void {
  const shown = new Set<string>();
  for (const run of dead) {
    const { id, user } = run.journal.run;
    for (const check of run.checks) {
      for (const { write, result } of restoredOnFailure(check, run)) {
        const key = objectKey(result);
        if (shown.has(key)) continue;
        shown.add(key);
        const restores = (write.forecast?.changes ?? [])
          .filter((change) => 'from' in change)
          .map(({ path, from }) => ({ path, to: from }));
        const base = chosen.find((other) => objectKey(other) === key) ?? {
          ...result,
          status: 'review' as const,
        };
        preview.replace({ ...base, openCheck: { run: id, user, restores } }, check.isInScope);
      }
    }
  }
}

export const countChecks = ({ dead }: Unfinished): number =>
  dead.reduce((sum, { checks }) => sum + checks.length, 0);
