import type { Change } from '../forecast/index.js';
import { isItem, type Path } from '../model/fieldset/path.js';
import { subsetAt, type FieldSet } from '../model/fieldset/set.js';
import { isOutsideMetadata } from '../model/ownership/unowned.js';
import type { Guard } from './guard.js';

const MINIMUM = 3;

export const partialManifestGuard = {
  name: 'partial-manifest',
  holds: 'Every leftover, where more values would go than the deployer declares',
  reason: 'the controller only patches this object',
  byForecast: ({ leftovers, claimed }, { changes, declared }) =>
    isPartialManifest(changes, declared, claimed) ? leftovers : [],
} as const satisfies Guard;

/** Whether so much would go, for so little declared, that the target's manifest must be a mere patch. */
function isPartialManifest(
  changes: readonly Change[],
  declaredLeaves: readonly Path[],
  owned: FieldSet,
): boolean {
  const countValues = (path: Path, set: FieldSet): number =>
    isItem(path.at(-1)) || set.children.size === 0
      ? 1
      : [...set.children].reduce((sum, [element, child]) => sum + countValues([element], child), 0);
  const deleted = changes
    .filter((change) => !('to' in change) && isOutsideMetadata(change.path))
    .reduce((sum, { path }) => sum + countValues(path, subsetAt(owned, path)), 0);
  return deleted >= MINIMUM && deleted > declaredLeaves.filter(isOutsideMetadata).length;
}
