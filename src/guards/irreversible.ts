import { fieldPath, type Path } from '../model/fieldset/path.js';
import { resolve } from '../model/fieldset/resolve.js';
import { overlaps, setOf } from '../model/fieldset/set.js';
import { qualifiedKind, type KubeObject } from '../model/object/object.js';
import type { Guard } from './guard.js';

/**
 * The server validates a change against the stored object, so no dry run can try an undo before the deletion is made.
 * The fields that Kubernetes lets go and does not take back are therefore listed here.
 */
export const irreversibleGuard = {
  name: 'irreversible',
  holds:
    "An Indexed Job's `completions`, where it differs from `parallelism`; a Pod's `schedulingGates`; a CRD's `preserveUnknownFields: true`",
  reason: 'the server would refuse to put it back, so the deletion could not be undone',
  recognises: ({ live, path }) => overlaps(setOf(oneWayFields(live)), path),
  byForecast({ live, leftovers, freed }, { changes }) {
    const changed = setOf(changes.map(({ path }) => path));
    const lostForGood = setOf(oneWayFields(live).filter((path) => overlaps(changed, path)));
    return [...leftovers, ...freed].filter((path) => overlaps(lostForGood, path));
  },
} as const satisfies Guard;

function oneWayFields(live: KubeObject): Path[] {
  const spec = (name: string) => resolve(live, fieldPath('spec', name));
  switch (qualifiedKind(live)) {
    case 'Job.batch':
      // `completions` can be changed only to the value that `parallelism` has after the same write.
      return spec('completions') === spec('parallelism') ? [] : [fieldPath('spec', 'completions')];
    case 'Pod':
      return [fieldPath('spec', 'schedulingGates')];
    case 'CustomResourceDefinition.apiextensions.k8s.io':
      return spec('preserveUnknownFields') === true ? [fieldPath('spec', 'preserveUnknownFields')] : [];
    default:
      return [];
  }
}
