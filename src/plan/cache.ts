import { Classifier, type OwnedNode, type PlannerInput } from './classifier.js';
import { decide } from './decide.js';
import type { Decision } from './plan.js';

export interface Decided {
  tree: OwnedNode;
  decisions: Decision[];
}

const CAPACITY = 2000;
const REMEMBERED_AT_ONCE = 500;
const known = new Map<string, Decided | undefined>();

/**
 * Objects made from one chart or template give the planner the same input, and so get the same decisions.
 * Beyond the first few, those are remembered from their second appearance, so that unique objects cost little memory.
 */
export function decidedOnce(input: PlannerInput): Decided {
  const key = input.content ? undefined : JSON.stringify(input);
  const earlier = key === undefined ? undefined : known.get(key);
  if (earlier) return earlier;
  const classifier = new Classifier(input);
  const decided = { tree: classifier.tree, decisions: decide(classifier) };
  if (known.size >= CAPACITY) known.clear();
  if (key !== undefined)
    known.set(key, known.size < REMEMBERED_AT_ONCE || known.has(key) ? decided : undefined);
  return decided;
}
