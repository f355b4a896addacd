// Generates an object's past from a seed: who wrote what, what Git holds now, and how fieldmend is run on it.
import { authorOf, FIRST_DEPLOYS, step } from '../author.js';
import { entriesOf } from '../inspect.js';

export const TARGET = 'kustomize-controller';

export const OLD_DEPLOYERS =
  /^(kubectl(-client-side-apply|-create|-last-applied)?|helm|argocd-.*|before-first-apply)$/;

/** With `--source`, Git may have moved on since the target's last apply. With `--to`, it has never applied. */
export const FLAG_SETS = [
  [],
  ['--take-edits', '--orphans'],
  ['--source', '--take-edits'],
  ['--source', '--to', TARGET],
  ['--take-edits'],
  ['--orphans'],
  ['--source'],
  ['--source', '--to', TARGET, '--orphans'],
  ['collateral', 'replicas', 'exposure', 'partial-manifest', 'changed-default'].map(
    (rule) => `--unprotect=${rule}`,
  ),
  [
    '--keep=spec.template.spec.containers[*].env[A]',
    '--keep=spec.template.spec.containers[web].livenessProbe.httpGet.port',
    '--keep=spec.values.image.tag',
    '--keep=spec.parts[frame].slots[2]',
    '--take=spec.replicas',
    '--take=spec.zones',
    '--take=metadata.labels',
  ],
];

/** kubectl is not among them: after another deployer, it makes a hotfix. */
const LATER_DEPLOYS = [
  ['helm', 'update'],
  ['argocd-application-controller', 'update'],
  ['argocd-application-controller', 'apply'],
];

/** `{ seed, flags, ref, steps, git }`. A step is `{ as, verb, body }`. */
export function generateHistory(seed) {
  const { chance, pick, ref, someTraits, revise, manifestOf, meddling } = authorOf(seed, 'seed');
  const flags = FLAG_SETS[seed % FLAG_SETS.length];
  let recipe = someTraits(pick([0.3, 0.5, 0.8]));
  const steps = [step(pick(FIRST_DEPLOYS), manifestOf(recipe)), ...meddling()];
  if (chance(0.3)) steps.push(step(pick(LATER_DEPLOYS), manifestOf((recipe = revise(recipe)))));
  if (chance(flags.includes('--orphans') ? 0.6 : 0.15)) steps.push(step([pick(steps).as, 'forget']));

  const reconcile = () => step([TARGET, 'apply'], manifestOf(recipe));
  recipe = revise(recipe);
  if (!flags.includes('--to')) {
    steps.push(reconcile(), ...meddling());
    if (chance(0.5)) recipe = revise(recipe);
    if (!flags.includes('--source') || chance(0.4)) steps.push(reconcile());
  }
  return { seed, flags, ref, steps, git: manifestOf(recipe) };
}

/** Whether the object or the flags name the target. An object with no entries also needs `--orphans`. */
export function isTargeted({ before, history: { flags } }) {
  if (entriesOf(before, (manager) => manager === TARGET).length > 0) return true;
  return (
    flags.includes('--to') && (before.metadata.managedFields !== undefined || flags.includes('--orphans'))
  );
}
