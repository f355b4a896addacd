import { memoized } from '../model/memo.js';
import { fieldName, type Path } from '../model/fieldset/path.js';
import type { KubeObject } from '../model/object/object.js';
import { changedDefaultGuard } from './changed-default.js';
import { controllerMarksGuard, injectedGuard, namespaceGuard, statusGuard, systemGuard } from './cluster.js';
import { collateralGuard } from './collateral.js';
import { exposureGuard } from './exposure.js';
import { optedOutGuard, otherVersionGuard, unclearGuard } from './facts.js';
import type { Guard } from './guard.js';
import { identityGuard } from './identity.js';
import { irreversibleGuard } from './irreversible.js';
import { partialManifestGuard } from './partial-manifest.js';
import { protectionGuard } from './protection.js';
import { referencedGuard } from './referenced.js';
import { rejectedGuard } from './rejected.js';
import { lifecycleGuard, secretDataGuard, volumeBindingGuard } from './storage.js';
import { pausedGuard, replicasGuard, restartGuard } from './workloads.js';

const LIST = [
  statusGuard,
  lifecycleGuard,
  replicasGuard,
  restartGuard,
  injectedGuard,
  volumeBindingGuard,
  secretDataGuard,
  controllerMarksGuard,
  namespaceGuard,
  exposureGuard,
  identityGuard,
  protectionGuard,
  pausedGuard,
  systemGuard,
  rejectedGuard,
  collateralGuard,
  irreversibleGuard,
  changedDefaultGuard,
  partialManifestGuard,
  referencedGuard,
  unclearGuard,
  otherVersionGuard,
  optedOutGuard,
];

export type Rule = (typeof LIST)[number]['name'];

/** Where several hold a field, the first names the reason. */
export const GUARDS: readonly (Guard & { name: Rule })[] = LIST;

export const UNPROTECTABLE_RULES = GUARDS.filter(({ fixed }) => !fixed).map(({ name }) => name);

export function guardNamed(rule: Rule): Guard {
  return GUARDS.find(({ name }) => name === rule) as Guard;
}

const PATH_TESTS = GUARDS.flatMap(({ name, byPath = [] }) => byPath.map((test) => ({ name, test })));

/** Which tests by path concern the object, as plain data. */
export function pathTestsOn(object: KubeObject): string {
  return PATH_TESTS.reduce((chosen, { test }) => chosen + ((test.on?.(object) ?? true) ? '1' : '0'), '');
}

/** For the result of `pathTestsOn`, tells every rule that holds back the deletion of a path. */
export const pathGuards = memoized((chosen: string) => {
  const tests = PATH_TESTS.filter((_, index) => chosen[index] === '1');
  return memoized((path: Path): Rule[] => {
    const names = path.map(fieldName);
    const [top, second = '', third = ''] = names;
    const spec = top === 'spec' ? second : '';
    const mark = top === 'metadata' && (second === 'labels' || second === 'annotations') ? third : '';
    return [...new Set(tests.filter(({ test }) => test.at({ names, spec, mark })).map(({ name }) => name))];
  });
});
