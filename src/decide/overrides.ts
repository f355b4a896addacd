import { formatPath, type Path } from '../model/fieldset/path.js';
import type { Policy } from '../policy/index.js';
import type { Decision } from './decision.js';

/**
 * The policy with the flags that these decisions name as their overrides. Undefined if it has them all already.
 *
 * The flags that give consent come first and alone, because no guard is asked about a field until its owner yields.
 *
 * @param takenAs the path by which `--take` is to name a decision's field
 */
export function withOverrides(
  policy: Policy,
  decisions: readonly Decision[],
  takenAs: (decision: Decision) => Path,
): Policy | undefined {
  const needing = (override: Decision['override']) => decisions.filter((each) => each.override === override);
  const lacking = (flags: string[], given: string[]) =>
    [...new Set(flags)].filter((flag) => !given.includes(flag));

  const from = lacking(
    needing('from').map(({ owner }) => owner.manager),
    policy.from,
  );
  if (from.length > 0) return { ...policy, from: [...policy.from, ...from] };
  if (!policy.orphans && needing('orphans').length > 0) return { ...policy, orphans: true };
  const take = lacking(needing('take').map(takenAs).map(formatPath), policy.take);
  return take.length > 0 ? { ...policy, take: [...policy.take, ...take] } : undefined;
}
