// Generates the past of an object that others have written to, under any deployer. Its manifest may have moved on.
import { authorOf, FIRST_DEPLOYS, step } from '../author.js';

const FLAGS = ['--take-edits'];
const DEPLOYERS = [
  'flux',
  'argo-server-side',
  'argo-client-side',
  'helm-3',
  'helm-4',
  'helm-4',
  'pipeline',
  'terraform',
];

/** `{ seed, flags, ref, deployer, steps, next }`. Without `next`, the last manifest is deployed again. */
export function generateHistory(seed) {
  const { chance, pick, ref, someTraits, revise, manifestOf, meddling, overrides } = authorOf(seed, 'fix');
  const deployer = pick(DEPLOYERS);
  const wait = () => step([undefined, 'wait']);

  const first = someTraits(pick([0.3, 0.5, 0.8]));
  const recipe = revise(first);
  const steps = [step(pick(FIRST_DEPLOYS), manifestOf(first)), ...meddling(), wait()];
  steps.push(step([deployer, 'deploy'], manifestOf(recipe)), wait());
  if (chance(0.7)) steps.push(...meddling(), ...overrides(recipe), wait());
  return {
    seed,
    flags: FLAGS,
    ref,
    deployer,
    steps,
    next: chance(0.5) ? manifestOf(revise(recipe)) : undefined,
  };
}
