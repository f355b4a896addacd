import type { Path } from '../model/fieldset/path.js';
import { covers, setOf } from '../model/fieldset/set.js';
import { moves, prunes, valuePaths, type Decision, type Plan } from './plan.js';

/** The values that go because of the plan: its leftovers, and shared ones that a manifest has dropped. */
export function removals(plan: Plan, pruned: readonly Path[]): Path[] {
  const going = setOf(pruned);
  const isDropped = (each: Decision) => each.class === 'shared' && moves(each) && covers(going, each.path);
  const dropped = setOf(valuePaths(plan, isDropped));
  const goesWithItem = ({ path }: Decision) => covers(dropped, path.slice(0, -1));
  return valuePaths(plan, (each) => (prunes(each) || isDropped(each)) && !goesWithItem(each));
}
