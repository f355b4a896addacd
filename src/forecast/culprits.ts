import type { Path } from '../model/fieldset/path.js';

/** Whether the server accepts the removal of exactly these paths. */
export type Accepts = (removed: Path[]) => Promise<boolean>;

/**
 * Given paths whose joint removal is refused, finds those that must stay, in at most `budget` dry runs.
 * Whatever the budget leaves untried stays. Undefined if no acceptable removal was found, not even none.
 *
 * Paths are tried a subtree at a time, largest first: a probe can go whole where its port cannot go alone.
 */
export async function findCulprits(
  paths: Path[],
  isAccepted: Accepts,
  budget: number,
): Promise<Path[] | undefined> {
  let dryRunsLeft = budget;
  const accepts = async (removed: Path[]) => dryRunsLeft-- > 0 && (await isAccepted(removed));

  const start = await firstAcceptable(paths, accepts);
  if (!start) return undefined;
  let removable = start;
  // A second pass frees what depended on something removed later, such as a volume on its mount.
  for (let progress = true; progress && dryRunsLeft > 0;) {
    const known = removable.length;
    const queue = split(except(paths, removable));
    for (const group of queue) {
      if (dryRunsLeft <= 0) break;
      const attempt = [...removable, ...group];
      if (attempt.length < paths.length && (await accepts(attempt))) removable = attempt;
      else if (group.length > 1) queue.push(...split(group));
    }
    progress = removable.length > known && paths.length - removable.length > 1;
  }
  return except(paths, removable);
}

/** Removing nothing is refused where the manifest is valid only once some stale field is gone. */
async function firstAcceptable(paths: Path[], accepts: Accepts): Promise<Path[] | undefined> {
  if (await accepts([])) return [];
  const queue = split(paths);
  for (const group of queue) {
    const rest = except(paths, group);
    if (rest.length > 0 && (await accepts(rest))) return rest;
    if (group.length > 1) queue.push(...split(group));
  }
  return undefined;
}

/** Halves the paths where they first branch. */
export function split(paths: Path[]): Path[][] {
  const [first] = paths;
  if (!first || paths.length === 1) return first ? [paths] : [];
  const depth = first.findIndex((element, index) => paths.some((path) => path[index] !== element));
  if (depth < 0) return [[first], paths.slice(1)];
  const branches = [...new Set(paths.map((path) => path[depth]))];
  const left = new Set(branches.slice(0, Math.ceil(branches.length / 2)));
  return [paths.filter((path) => left.has(path[depth])), paths.filter((path) => !left.has(path[depth]))];
}

export function except<Item>(items: Item[], excluded: Item[]): Item[] {
  const set = new Set(excluded);
  return items.filter((item) => !set.has(item));
}
