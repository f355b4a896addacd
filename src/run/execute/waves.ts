import { realChanges } from '../../forecast/index.js';
import { getOrAdd } from '../../model/memo.js';
import { nameOfObject } from '../../model/object/names.js';
import { reopenJournal } from '../../records/index.js';
import { describeRun } from '../past/run-name.js';
import type { Deferral, ObjectResult } from '../result.js';
import { mustStop, writeAll, type Writing } from './batch.js';
import { Checks } from './checks.js';
import { execute, expectWrite, type Approval } from './execute.js';
import type { Migration, Prepared } from './migration.js';
import { findWatcher, type UnfinishedRun } from './open-checks.js';
import { inWaveOrder, rankOfMigration, sizeOfNextWave, type Proven } from './wave-order.js';

export interface WaveOptions {
  /** Workloads at a time, after the first. */
  size: number;
  /** For each to be healthy again; 0 turns health checks off. */
  waitMs: number;
}

/**
 * Carries out one run's writes, over all its clusters. Each write says itself whether it deletes now. Those that do go
 * in waves, from the lowest risk up and a few workloads at a time. Those that only hand over follow, all together.
 */
export class Waves {
  /** Why nothing further starts, once a workload has broken or another run has got in the way. */
  stop?: Deferral;
  private count = 0;
  private readonly proven: Proven = { healthCheck: false, rollout: false };
  private readonly checks = new WeakMap<Writing, Checks>();

  constructor(private readonly options: WaveOptions) {}

  get watches(): boolean {
    return this.options.waitMs > 0;
  }

  /** Why the object must be left for now, if it must. */
  readonly defer = ({ health }: Migration): Deferral | undefined => {
    if (!this.watches || !health || health.state === 'healthy') return undefined;
    return {
      deferred: 'unhealthy',
      hint: `It is not healthy now: ${health.reason ?? ''}. Put that right first, or pass --wait 0 to go without health checks.`,
    };
  };

  /** Finishes the health checks that dead runs have left open, and records that in their own journals. */
  async finish(writing: Writing, dead: readonly UnfinishedRun[]): Promise<void> {
    const { results, ui } = writing;
    const checks = this.checksOf(writing);
    for (const { journal: past, checks: open, configDeletions } of dead) {
      const isOwn = past.run.id === writing.journal.id;
      const earlier = { header: past.header, started: past.entry.started, path: past.run.journal };
      const journal = isOwn ? writing.journal : await reopenJournal(earlier, writing.journal.store);
      if (!isOwn) writing.reopened.push(journal);
      const obstacle = await journal.takeOverChecks();
      if (obstacle !== undefined) {
        const message = `The health checks that run ${describeRun(past.run)} left open could not be finished: ${obstacle}.`;
        results.addGap('journal', message);
        this.stop ??= { deferred: 'halted' };
        continue;
      }

      ui.tell(`Finishing the health checks that run ${describeRun(past.run)} left open`);
      for (const deletion of configDeletions) checks.note({ ...deletion, journal });
      await Promise.all(
        open.map(async ({ write, result, isInScope }) => {
          const failure = await checks.checkHealth({ journal, write, result });
          if (!failure) return;
          this.stop ??= { deferred: 'halted' };
          results.replace(failure, isInScope);
        }),
      );
    }
  }

  /** Writes the chosen objects, and adds each to the results. */
  async run(writing: Writing, chosen: Prepared[], approve?: Approval): Promise<void> {
    const deletions = chosen.flatMap((item) => {
      const { migration } = item;
      if (!migration?.forecast.now) return [];
      return {
        item,
        rank: rankOfMigration(migration),
        isWatched: this.isWatched(migration),
        rolls: migration.forecast.rollout,
      };
    });
    const waiting = inWaveOrder(deletions);
    while (waiting.length > 0 && !this.stop && !mustStop(writing)) {
      const wave = waiting
        .splice(0, sizeOfNextWave(waiting, this.options.size, this.proven))
        .map(({ item }) => item);
      const names =
        wave.length > this.options.size
          ? `${wave.length} objects`
          : wave.map(({ result }) => nameOfObject(result)).join(', ');
      if (this.count === 0) writing.ui.tell('');
      writing.ui.tell(
        `Wave ${++this.count}: ${names}${waiting.length > 0 ? ` (${waiting.length} more in later waves)` : ''}`,
      );
      await this.writeTogether(writing, wave, approve);
    }
    // After a stop, this only reports the deletions that are left.
    const handovers = chosen.filter(({ migration }) => !migration?.forecast.now);
    await this.writeTogether(writing, [...waiting.map(({ item }) => item), ...handovers], approve);
  }

  /** Writes one object and checks it, for a run that goes object by object. The caller adds it to the results. */
  async runOne(writing: Writing, item: Prepared, approve?: Approval): Promise<ObjectResult> {
    const result = await this.writeAndWatch(writing, item, approve);
    const [raced] = await this.checksOf(writing).checkRaces();
    return raced ?? result;
  }

  private async writeTogether(writing: Writing, items: Prepared[], approve?: Approval): Promise<void> {
    for (const { migration } of items)
      if (migration && !this.isWatched(migration)) expectWrite(writing.journal, migration);
    await writeAll(writing, items, (item) => this.writeAndWatch(writing, item, approve));
    for (const raced of await this.checksOf(writing).checkRaces()) writing.results.replace(raced, false);
  }

  private async writeAndWatch(writing: Writing, item: Prepared, approve?: Approval): Promise<ObjectResult> {
    if (this.stop) return { ...item.result, ...this.stop };
    const { session, journal } = writing;
    const defer = (migration: Migration) => item.defer?.(migration) ?? this.defer(migration);
    const done = await execute(session, { ...item, defer, watches: this.watches }, journal, approve);
    const { result, written, migration } = done;
    if (!written || !migration) {
      const wasToBeWatched = item.migration !== undefined && this.isWatched(item.migration);
      return item.migration && wasToBeWatched
        ? this.explainUnwritten(writing, item, item.migration, done)
        : result;
    }
    if (!migration.forecast.now || realChanges(migration.forecast).length === 0) return result;

    const checks = this.checksOf(writing);
    const deletion = { journal, write: written, result };
    checks.note(deletion);
    if (this.isWatched(migration)) {
      const failure = await checks.checkHealth(deletion);
      if (failure) {
        this.stop ??= { deferred: 'halted' };
        return failure;
      }
      this.proven.healthCheck = true;
      this.proven.rollout ||= migration.forecast.rollout;
    }
    if (migration.deployer.clientSide && !migration.release) checks.noteClientSide(deletion);
    return result;
  }

  /** A workload that this run did not write may be rolling all the same. No further wave may start then. */
  private async explainUnwritten(
    { session, journal }: Writing,
    item: Prepared,
    { write }: Migration,
    { result, unconfirmed }: Prepared,
  ): Promise<ObjectResult> {
    if (unconfirmed) {
      // Its check stays open, and the next run finishes it.
      this.stop ??= { deferred: 'halted' };
      return result;
    }
    const object = { uid: write.uid, namespace: write.ref.namespace };
    const watcher = await findWatcher(session, journal.store.namespace, object, journal.id);
    if (!watcher) return result;
    const deferral = yieldTo(describeRun(watcher.run), nameOfObject(write.ref));
    this.stop ??= deferral;
    return { ...item.result, ...deferral };
  }

  private isWatched({ health }: Migration): boolean {
    return this.watches && health !== undefined;
  }

  private checksOf(writing: Writing): Checks {
    return getOrAdd(this.checks, writing, () => new Checks(writing, this.options.waitMs));
  }
}

/** Two runs that delete side by side would each take the other's rollouts for their own. */
export function yieldTo(run: string, object: string): Deferral {
  return {
    deferred: 'other-run',
    hint: `Run ${run} is checking the health of ${object}. Run the command again once it has ended.`,
  };
}
