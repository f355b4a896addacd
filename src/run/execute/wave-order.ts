import { realChanges } from '../../forecast/index.js';
import { gravest, riskOf, RISKS, type Risk } from '../../guards/index.js';
import type { Migration } from './migration.js';

/** A write that is waiting for its wave. */
export interface Waiting<Item> {
  item: Item;
  rank: number;
  isWatched: boolean;
  rolls: boolean;
}

/** What the waves so far have shown to go well. */
export interface Proven {
  healthCheck: boolean;
  rollout: boolean;
}

/** From the lowest risk up. Within one risk, workloads go last, so that they meet the changes to their ConfigMaps. */
export function inWaveOrder<Item>(waiting: Waiting<Item>[]): Waiting<Item>[] {
  return waiting.toSorted((a, b) => a.rank - b.rank || Number(a.isWatched) - Number(b.isWatched));
}

/**
 * How many of the waiting writes make up the next wave. Writes that are not watched go together if they have the same
 * risk. Watched ones go `size` at a time, except that the first goes alone, and so does the first that restarts pods.
 */
export function sizeOfNextWave(waiting: readonly Waiting<unknown>[], size: number, proven: Proven): number {
  const [first] = waiting;
  if (!first) return 0;
  const isCanary = ({ rolls }: Waiting<unknown>) => !proven.healthCheck || (rolls && !proven.rollout);
  if (first.isWatched && isCanary(first)) return 1;
  const end = waiting.findIndex((next, index) =>
    first.isWatched
      ? index >= size || !next.isWatched || isCanary(next)
      : next.isWatched || next.rank !== first.rank,
  );
  return end < 0 ? waiting.length : end;
}

/** 0 where only the owner changes, then from `metadata` up to `security`. */
export function rankOfMigration({ write, forecast }: Migration): number {
  return rankOfRisks(realChanges(forecast).map(({ path, from, to }) => riskOf(write.ref, path, from ?? to)));
}

export function rankOfRisks(risks: Risk[]): number {
  return risks.length === 0 ? 0 : RISKS.length - RISKS.indexOf(gravest(risks));
}
