import { ValueTable } from '../model/json/value-table.js';
import { Classifier, type OwnedNode, type PlannerInput } from './classifier.js';
import { decide } from './decide.js';
import type { Decision } from './plan.js';

export interface Decided {
  tree: OwnedNode;
  decisions: Decision[];
}

const CAPACITY = 50_000;
const REMEMBERED_AT_ONCE = 500;
/** Null for an input that has been seen once. */
const known = new ValueTable<Decided | null>(CAPACITY);
let remembered = 0;

/**
 * Objects made from one chart or template give the planner the same input, and so get the same decisions.
 * Beyond the first few, those are remembered from their second appearance, so that unique objects cost little memory.
 */
export function decidedOnce(input: PlannerInput): Decided {
  const slot = input.content ? undefined : known.slotFor(input);
  if (slot?.value) return slot.value;
  const classifier = new Classifier(input);
  const decided = { tree: classifier.tree, decisions: decide(classifier) };
  if (slot) slot.value = slot.value === null || remembered++ < REMEMBERED_AT_ONCE ? decided : null;
  return decided;
}
