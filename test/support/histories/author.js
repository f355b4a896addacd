// What histories are written with: one kind's manifests, their revisions, and others' writes, all from a seed.
import { KINDS } from './kinds.js';
import { overlay } from '../overlay.js';
import { randomSource } from '../random.js';

export const LIVE_CONTROLLER = 'mesh-operator';
export const FIRST_DEPLOYS = [
  ['kubectl-client-side-apply', 'clientSideApply'],
  ['kubectl-client-side-apply', 'clientSideApply'],
  ['helm', 'create'],
  ['kubectl-create', 'create'],
  ['kubectl', 'apply'],
];
export const EDITORS = ['kubectl-edit', 'kubectl-patch', 'k9s'];

export const step = ([as, verb], body) => ({ as, verb, body });

/** A recipe is a list of [trait, variant]. The object's name is the `prefix` and the seed. */
export function authorOf(seed, prefix) {
  const { chance, pick, shuffle } = randomSource(seed);
  const { apiVersion, kind, base, traits, injections } = pick(KINDS);
  const ref = { apiVersion, kind, metadata: { name: `${prefix}-${seed}` } };

  const someTraits = (share) =>
    shuffle(Object.entries(traits)).flatMap(([name, variants]) =>
      chance(share) ? [[name, pick(variants)]] : [],
    );
  const revise = (recipe) => [...new Map([...recipe.filter(() => chance(0.65)), ...someTraits(0.15)])];
  const manifestOf = (recipe) => recipe.map(([, variant]) => variant).reduce(overlay, overlay(ref, base));

  const handEdit = (variants) =>
    step([pick(EDITORS), 'update'], pick(variants ?? pick(Object.values(traits))));
  const injection = () =>
    step(
      [LIVE_CONTROLLER, pick(['update', 'apply'])],
      [pick(injections), pick(injections)].reduce(overlay, ref),
    );
  const meddling = () => [handEdit, handEdit, injection].filter(() => chance(0.4)).map((make) => make());

  /** Writes that may overwrite what the recipe declares. */
  const overrides = (recipe) => [
    ...recipe.filter(() => chance(0.2)).map(([name]) => handEdit(traits[name])),
    ...(traits.replicas && chance(0.3) ? [step(['kubectl', 'scale'], { spec: { replicas: 5 } })] : []),
  ];
  return { chance, pick, ref, someTraits, revise, manifestOf, meddling, overrides };
}
