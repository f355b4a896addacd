// Generates the past of an object with leftovers, under any deployer, and perhaps under another before that.
import { authorOf, FIRST_DEPLOYS, step } from '../author.js';

const FLAG_SETS = [[], ['--take-edits'], ['--source'], ['--take-edits', '--source']];
const DEPLOYERS = [
  'flux',
  'argo-server-side',
  'argo-client-side',
  'argo-client-side',
  'helm-3',
  'helm-3',
  'helm-4',
];

/** `{ seed, flags, ref, deployer, former, steps, next }`. With `--source`, Git has moved on to `next`. */
export function generateHistory(seed) {
  const { chance, pick, ref, someTraits, revise, manifestOf, meddling, overrides } = authorOf(seed, 'now');
  const deployer = pick(DEPLOYERS);
  const former = chance(0.4) ? pick(DEPLOYERS.filter((each) => each !== deployer)) : undefined;
  const wait = () => step([undefined, 'wait']);

  let recipe = someTraits(pick([0.3, 0.5, 0.8]));
  const deploy = (as) => step([as, 'deploy'], manifestOf((recipe = revise(recipe))));
  const steps = [step(pick(FIRST_DEPLOYS), manifestOf(recipe)), ...meddling(), wait()];
  // Between client-side Argo CD and Helm, even writes within the same second must be told apart.
  const mayTie = [former, deployer].sort().join().startsWith('argo-client-side,helm');
  if (former) steps.push(deploy(former), ...(chance(0.3) && mayTie ? [] : [wait()]));
  steps.push(deploy(deployer), wait());
  if (chance(0.5)) steps.push(...meddling(), ...overrides(recipe), wait());
  if (chance(0.4)) steps.push(deploy(deployer));

  const next = chance(0.5) ? manifestOf(revise(recipe)) : undefined;
  return { seed, flags: FLAG_SETS[seed % FLAG_SETS.length], ref, deployer, former, steps, next };
}
