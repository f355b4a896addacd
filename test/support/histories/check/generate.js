// Generates the past of an object whose next apply may fail: others have written to it, and Git has moved on.
import { authorOf, FIRST_DEPLOYS, step } from '../author.js';

const NO_FLAGS = [];
const DEPLOYERS = ['helm-4', 'helm-4', 'helm-4-unrecorded', 'flux', 'argo-server-side'];
const INFERRED = ['pipeline', 'terraform'];
/** The seeds from here on have an inferred deployer, and perhaps a patching applier beside it. */
const FIRST_INFERRED = 100_000;

/** `{ seed, flags, ref, deployer, steps, git }`, where `git` is the next manifest. */
export function generateHistory(seed) {
  const { chance, pick, ref, someTraits, revise, manifestOf, meddling, overrides } = authorOf(seed, 'check');
  const deployer = pick(seed < FIRST_INFERRED ? DEPLOYERS : INFERRED);
  let recipe = someTraits(pick([0.3, 0.5, 0.8]));
  const deploy = (some) => step([deployer, 'deploy'], manifestOf(some));

  // The bare object first, so that there is one whatever the server makes of the rest.
  const steps = [chance(0.6) ? step(pick(FIRST_DEPLOYS), manifestOf(recipe)) : deploy([])];
  if (chance(0.5)) steps.push(...meddling());
  if (chance(0.5)) recipe = revise(recipe);
  if (seed >= FIRST_INFERRED) steps.push(step([undefined, 'wait']));
  steps.push(deploy(recipe), ...meddling(), ...overrides(recipe));
  if (chance(0.85)) recipe = revise(recipe);
  if (seed >= FIRST_INFERRED && chance(0.6)) {
    const patch = { ...ref, metadata: { ...ref.metadata, labels: { 'example.com/patched': 'yes' } } };
    steps.push(step([undefined, 'wait']), step([pick(['kubectl', 'labeller']), 'apply'], patch));
  }
  return { seed, flags: NO_FLAGS, ref, deployer, steps, git: manifestOf(recipe) };
}
