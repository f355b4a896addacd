// Generates the past of an object whose next apply may fail: others have written to it, and Git has moved on.
import { authorOf, FIRST_DEPLOYS, step } from '../author.js';

const NO_FLAGS = [];
const DEPLOYERS = ['helm-4', 'helm-4', 'helm-4-unrecorded', 'flux', 'argo-server-side'];

/** `{ seed, flags, ref, deployer, steps, git }`, where `git` is the next manifest. */
export function generateHistory(seed) {
  const { chance, pick, ref, someTraits, revise, manifestOf, meddling, overrides } = authorOf(seed, 'check');
  const deployer = pick(DEPLOYERS);
  let recipe = someTraits(pick([0.3, 0.5, 0.8]));
  const deploy = (some) => step([deployer, 'deploy'], manifestOf(some));

  // The bare object first, so that there is one whatever the server makes of the rest.
  const steps = [chance(0.6) ? step(pick(FIRST_DEPLOYS), manifestOf(recipe)) : deploy([])];
  if (chance(0.5)) steps.push(...meddling());
  if (chance(0.5)) recipe = revise(recipe);
  steps.push(deploy(recipe), ...meddling(), ...overrides(recipe));
  if (chance(0.85)) recipe = revise(recipe);
  return { seed, flags: NO_FLAGS, ref, deployer, steps, git: manifestOf(recipe) };
}
