import { objectKey } from '../../model/object/object.js';
import type { ObjectReport, ReportBuilder } from '../../report/index.js';
import type { Deferral, Migration } from '../migrate/prepare.js';
import { restoredOnFailure, type Unfinished } from '../past/open-checks.js';
import { describeRun } from '../past/runs.js';
import { nameOfObject } from './put-back.js';
import { yieldTo } from './waves.js';

// What other runs' open health checks mean for the run in hand.

export const NOTHING_UNFINISHED: Unfinished = { dead: [], alive: [] };

/** A deletion waits while a living run is watching a workload in the same namespace: that run may delete it next. */
export function deferralFor({ alive }: Unfinished, { write, forecast }: Migration): Deferral | undefined {
  if (!forecast.now) return undefined;
  for (const { journal, checks } of alive) {
    const check = checks.find((open) => open.write.namespace === write.ref.namespace);
    if (check) return yieldTo(describeRun(journal.run), nameOfObject(check.write));
  }
  return undefined;
}

export function warnOfLivingRuns({ alive }: Unfinished, builder: ReportBuilder): void {
  for (const { journal, checks } of alive) {
    const names = checks.map(({ write }) => nameOfObject(write)).join(', ');
    builder.warnings.add(
      `Run ${describeRun(journal.run)} is still checking the health of ${names}, and was left to it.`,
    );
  }
}

/** Adds to a preview what finishing the dead runs' checks may write. `chosen` are the run's own writes in it. */
export function previewOpenChecks(
  { dead }: Unfinished,
  preview: ReportBuilder,
  chosen: readonly ObjectReport[],
): void {
  const shown = new Set<string>();
  for (const run of dead) {
    const { id, user } = run.journal.run;
    for (const check of run.checks) {
      for (const { write, report } of restoredOnFailure(check, run)) {
        const key = objectKey(report);
        if (shown.has(key)) continue;
        shown.add(key);
        const restores = (write.forecast?.changes ?? [])
          .filter((change) => 'from' in change)
          .map(({ path, from }) => ({ path, to: from }));
        const base = chosen.find((other) => objectKey(other) === key) ?? {
          ...report,
          status: 'review' as const,
        };
        preview.replace({ ...base, openCheck: { run: id, user, restores } }, check.isInScope);
      }
    }
  }
}

export const countChecks = ({ dead }: Unfinished): number =>
  dead.reduce((sum, { checks }) => sum + checks.length, 0);
