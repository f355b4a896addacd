import { ownersOf, type Comparison } from '../compare/index.js';
import { pathTestsOn } from '../guards/index.js';
import { ValueTable } from '../model/json/value-table.js';
import { bookkeepingMarks } from '../model/object/bookkeeping.js';
import type { Decision, SubjectWithPolicy } from './decision.js';

export interface Decided {
  comparison: Comparison;
  decisions: Decision[];
}

const REMEMBERED_AT_ONCE = 500;
/** Null for a key that has been seen once. */
const table = new ValueTable<Decided | null>(50_000);
let remembered = 0;

/**
 * Objects that were made from one template have the same entries, and so share their decisions where all else that the
 * rules read is the same. Beyond the first few, those are remembered only when seen twice, so that unique objects cost
 * little memory.
 */
export function forLikeObjects(
  subject: SubjectWithPolicy,
  apiVersion: string,
  decide: () => Decided,
): Decided {
  const { live, next, pending, whole, policy, intent, deployer } = subject;
  // A `--keep` can name a part of a label or an annotation, so what it reaches depends on the object.
  if (next || pending || whole || policy.keep.length > 0) return decide();
  const { manager, clientSide, ignoredManagers, ignoredPaths, prunes } = deployer;
  const slot = table.slotFor([
    [apiVersion, live.apiVersion, live.kind, pathTestsOn(live), bookkeepingMarks(live.metadata)],
    [policy, intent, manager, !clientSide, ignoredManagers, ignoredPaths, prunes],
    [ownersOf(subject), live.metadata.managedFields?.map(({ fieldsV1 }) => fieldsV1)],
  ]);
  const decided = slot.value ?? decide();
  slot.value ??= slot.value === null || remembered++ < REMEMBERED_AT_ONCE ? decided : null;
  return decided;
}
