// From a seed: a release, its deployer and its past, what others then do to it, and how its manifests change.
import { randomSource } from '../random.js';
import { DEPLOYERS } from './deployers.js';
import { generateReshaping } from './reshaping.js';
import { CONTROLLED, IMAGE, routineStamps, SETTINGS } from './settings.js';

const EDITORS = ['kubectl-edit', 'kubectl-patch', 'k9s'];
const UNKNOWN = 'ops-robot';

/** Changes that the server refuses whoever owns what. */
const MISTAKES = [
  [{ kind: 'Deployment', path: ['spec', 'selector', 'matchLabels', 'app'] }, 'other'],
  [{ kind: 'Deployment', path: ['spec', 'progressDeadlineSeconds'] }, -1],
  [{ kind: 'Service', path: ['spec', 'sessionAffinity'] }, 'Sticky'],
  [{ kind: 'ConfigMap', path: ['data', 'not a key'] }, 'x'],
];

/**
 * - `ledger` says who wrote what: `{ setting, value, by, manager, action }`. No two of its entries are about one setting.
 * - `steps` are `{ deployer, declared }` and `{ entry }`, in order. A hotfix is an entry that comes with `declared`.
 * - `current` is what was deployed last, and `next` what the manifests then become. `mistake` may be added to that.
 */
export function generateDeploy(seed, deployers) {
  const { chance, pick, shuffle } = randomSource(seed);
  const deployer = deployers[seed % deployers.length];
  const { formers, isClientSide, forces, takesHotfixes } = DEPLOYERS[deployer];
  const former = chance(0.4) ? pick(formers) : undefined;

  const some = (settings, share) => settings.filter(() => chance(share));
  const unguarded = SETTINGS.filter(({ guarded }) => !guarded);
  let current = new Map(some(unguarded, 0.45).map((setting) => [setting, setting.values[0]]));
  const untouched = shuffle(SETTINGS);
  const take = (test) =>
    untouched.splice(...(untouched.some(test) ? [untouched.findIndex(test), 1] : [0, 0]))[0];
  const isUndeclared = (setting) => !current.has(setting);

  const [ledger, steps] = [[], []];
  if (former) {
    const leftovers = [1, 2, 3]
      .map(() => take((each) => isUndeclared(each) && !each.inAtomicMap))
      .filter(Boolean);
    const { manager } = DEPLOYERS[former];
    for (const setting of leftovers)
      ledger.push({ setting, value: setting.values[0], by: 'former-deployer', manager, action: 'add' });
    const declared = new Map([...current, ...ledger.map(({ setting, value }) => [setting, value])]);
    steps.push({ deployer: former, declared });
  }
  steps.push({ deployer, declared: current });

  const controlled = shuffle(CONTROLLED);
  const hotfixed = new Set();
  const plant = (entry, more) => entry.setting && ledger.push(entry) && steps.push({ entry, ...more });

  /** With `mayConflict`, also what would make a deploy fail that does not force. */
  function meddle(mayConflict) {
    const isSafe = (setting) => mayConflict || !setting.inAtomicMap;
    const add = (by, manager, test = () => true) => {
      const setting = take((each) => isUndeclared(each) && isSafe(each) && test(each));
      return { setting, value: setting?.values[1], by, manager, action: 'add' };
    };
    const what = pick(['add', 'add', 'add', 'change', 'change', 'remove', 'hotfix', 'unknown', 'controller']);
    if (what === 'add') plant(add('person', pick(EDITORS)));
    if (what === 'unknown') plant(add('unknown', UNKNOWN, ({ inAtomicMap }) => !inAtomicMap));
    if (what === 'hotfix' && takesHotfixes && !former) {
      // A second `kubectl apply` to one object would take the first one's setting away. Nor may it reset others' edits.
      const isFirst = ({ kind }) =>
        !hotfixed.has(kind) && !ledger.some(({ setting }) => setting.kind === kind);
      const entry = add('person', DEPLOYERS.kubectl.manager, isFirst);
      hotfixed.add(entry.setting?.kind);
      plant(entry, { declared: current });
    }
    if (what === 'controller' && controlled.length > 0) {
      const setting = controlled.pop();
      plant({ setting, value: setting.values[0], by: 'controller', manager: setting.manager, action: 'add' });
    }
    if ((what === 'change' && mayConflict) || what === 'remove') {
      const setting = take(
        (each) => current.has(each) && (what === 'change' || !(each.hasDefault || each.inAtomicMap)),
      );
      const value = what === 'change' ? setting?.values[1] : undefined;
      plant({
        setting,
        value,
        by: what === 'change' ? 'person' : 'nobody',
        manager: pick(EDITORS),
        action: what,
      });
    }
  }

  for (let routine = pick([0, 0, 1, 2]); routine > 0; routine--) {
    for (let count = pick([1, 2, 3]); count > 0; count--) meddle(isClientSide || forces);
    current = new Map([...current, ...routineStamps(routine)]);
    steps.push({ deployer, declared: current });
  }
  for (let count = pick([1, 3, 5]); count > 0; count--) meddle(true);

  // The change may be about a setting that someone has written: it adopts it, contradicts it or drops it.
  const next = new Map([...current, ...(chance(0.5) ? [[IMAGE, 'web:2']] : [])]);
  const isOthers = (setting) => ledger.some((entry) => entry.setting === setting && entry.by === 'unknown');
  for (const setting of some(unguarded, 0.15).filter((each) => !isOthers(each))) {
    if (next.has(setting) && chance(0.7)) next.delete(setting);
    else next.set(setting, pick(setting.values));
  }
  const mistake = chance(0.15) ? pick(MISTAKES) : undefined;
  return {
    seed,
    deployer,
    ledger,
    steps,
    current,
    next,
    mistake,
    reshaping: generateReshaping(seed, DEPLOYERS[deployer].manager === 'helm'),
    deploysFirst: mistake !== undefined || chance(0.5),
  };
}
