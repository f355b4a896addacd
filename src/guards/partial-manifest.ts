import { isServerDefault } from '../compare/index.js';
import { fieldName, isItem, type Path } from '../model/fieldset/path.js';
import { overlaps, setOf, subsetAt } from '../model/fieldset/set.js';
import { isOutsideMetadata } from '../model/ownership/unowned.js';
import type { Guard } from './guard.js';

const MINIMUM = 3;

export const partialManifestGuard = {
  name: 'partial-manifest',
  holds:
    'Every leftover, where at least three values would go, and more than the deployer declares. Defaults do not count, and a whole workload is exempt',
  reason: 'the deployer declares so little that it seems only to patch this object',
  temporary: true,
  asksIntent: true,
  byForecast({ live, leftovers, claimed, trustsManifest, isInstalledWhole }, { changes, declared }) {
    if (trustsManifest && isInstalledWhole) return [];
    // What the manifest has dropped shows that the deployer declared it, so only the leftovers count.
    const going = setOf(leftovers);
    const valuesAt = (path: Path): number => {
      const { children } = subsetAt(claimed, path);
      if (isItem(path.at(-1)) || children.size === 0) return isServerDefault(live, path) ? 0 : 1;
      return [...children.keys()].reduce((sum, element) => sum + valuesAt([...path, element]), 0);
    };
    const deleted = changes
      .filter((change) => !('to' in change) && isOutsideMetadata(change.path) && overlaps(going, change.path))
      .reduce((sum, { path }) => sum + valuesAt(path), 0);
    const isPatch = deleted >= MINIMUM && deleted > declared.filter(isOutsideMetadata).length;
    return isPatch && !isWholeWorkload(declared) ? leftovers : [];
  },
} as const satisfies Guard;

/** A CronJob has a schedule where the others have a selector. */
function isWholeWorkload(declared: readonly Path[]): boolean {
  const all = declared.map((path) => path.map(fieldName)).filter(([top]) => top === 'spec');
  return (
    all.some(([, name]) => name === 'selector' || name === 'schedule') &&
    all.some((names) => names.includes('template') && names.at(-1) === 'image')
  );
}
