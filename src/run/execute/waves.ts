import { gravest, RISKS, type Risk } from '../../guards/index.js';
import { groupBy } from '../../model/group.js';
import { Journal } from '../../records/index.js';
import type { ObjectReport } from '../../report/index.js';
import type { Deferral, Migration, Prepared } from '../assess/prepare.js';
import { findOpenChecks, type OpenCheck } from '../past/runs.js';
import type { Session } from '../session.js';
import { mustStop, writeAll, type Writing } from './batch.js';
import { execute, type Approval } from './execute.js';
import { nameOfObject, watch } from './watch.js';

export interface WaveOptions {
  /** Workloads at a time, after the first. */
  size: number;
  /** For each to be healthy again; 0 turns health checks off. */
  waitMs: number;
}

/** Carries out deletions from the lowest risk to the highest, a few workloads at a time, over all the clusters of one run. */
export class Waves {
  /** Once a workload has broken, nothing further starts. */
  halted = false;
  private count = 0;
  private hasRolled = false;

  constructor(private readonly options: WaveOptions) {}

  /** Why the object must be left for now, if it must. */
  readonly defer = ({ health }: Migration): Deferral | undefined => {
    if (this.options.waitMs === 0 || !health || health.state === 'healthy') return undefined;
    return {
      deferred: 'unhealthy',
      hint: `It is not healthy now: ${health.reason ?? ''}. Put that right first, or pass --wait 0 to go without health checks.`,
    };
  };

  /** The health checks that an interrupted run has left open. */
  async openChecks(session: Session): Promise<OpenCheck[]> {
    return this.options.waitMs === 0 ? [] : findOpenChecks(session);
  }

  async finish(writing: Writing, open: OpenCheck[]): Promise<void> {
    for (const [path, checks] of groupBy(open, (check) => check.path)) {
      const { session, builder, ui } = writing;
      const journal =
        path === writing.journal.path ? writing.journal : await Journal.reopen(await session.stamp(), path);
      ui.tell(`Finishing the health checks that ${path} left open`);
      const failures = await Promise.all(
        checks.map(({ write, report }) => watch({ ...writing, journal }, write, report, this.options.waitMs)),
      );
      if (journal !== writing.journal) await journal.close();
      for (const failure of failures.filter((each) => each !== undefined)) {
        this.halted = true;
        builder.replace(failure);
      }
    }
  }

  async run(writing: Writing, chosen: Prepared[], approve?: Approval): Promise<void> {
    const waiting = chosen
      .map((item) => ({ item, risk: riskRank(item.report) }))
      .sort(
        (a, b) => a.risk - b.risk || Number(!!a.item.migration?.health) - Number(!!b.item.migration?.health),
      );
    for (let start = 0; start < waiting.length && !this.halted && !mustStop(writing);) {
      const wave: Prepared[] = [];
      const first = waiting[start];
      const isWatched = (item: Prepared) => this.options.waitMs > 0 && item.migration?.health !== undefined;
      const room = first && isWatched(first.item) ? (this.hasRolled ? this.options.size : 1) : Infinity;
      for (const { item, risk } of waiting.slice(start, start + room)) {
        // Workloads of several risks may share a wave. Anything else waits until all of a lower risk has gone well.
        if (!first || isWatched(item) !== isWatched(first.item) || (room === Infinity && risk !== first.risk))
          break;
        wave.push(item);
      }
      start += wave.length;
      const names =
        wave.length > this.options.size
          ? `${wave.length} objects`
          : wave.map(({ report }) => nameOfObject(report)).join(', ');
      const rest = start < waiting.length ? ` (${waiting.length - start} to follow)` : '';
      writing.ui.tell(`Wave ${++this.count}: ${names}${rest}`);
      await writeAll(writing, wave, (item) => this.runOne(writing, item, approve));
      chosen = waiting.slice(start).map(({ item }) => item);
    }
    for (const { report } of chosen)
      writing.builder.add({ ...report, deferred: this.halted ? 'halted' : 'interrupted' });
  }

  async runOne(writing: Writing, item: Prepared, approve?: Approval): Promise<ObjectReport> {
    if (this.halted) return { ...item.report, deferred: 'halted' };
    const { waitMs } = this.options;
    const defer = (migration: Migration) => item.defer?.(migration) ?? this.defer(migration);
    const { report, written, unconfirmed, migration } = await execute(
      writing.session,
      { ...item, defer, watches: waitMs > 0 },
      writing.journal,
      approve,
    );
    // It may be rolling unwatched. The next run finds its check open.
    if (unconfirmed && waitMs > 0 && item.migration?.health) this.halted = true;
    if (!written || waitMs === 0 || !migration?.health) return report;
    const failure = await watch(writing, written, report, waitMs);
    this.halted ||= failure !== undefined;
    this.hasRolled ||= migration.forecast.rollout;
    return failure ?? report;
  }
}

/** 0 where only the owner changes, then from `metadata` up to `security`. */
export function riskRank({ forecast }: ObjectReport): number {
  return rankOfRisks(
    forecast?.changes.filter(({ bookkeeping }) => !bookkeeping).map(({ risk }) => risk) ?? [],
  );
}

export function rankOfRisks(risks: Risk[]): number {
  return risks.length === 0 ? 0 : RISKS.length - RISKS.indexOf(gravest(risks));
}
