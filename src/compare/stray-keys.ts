import { except, findDefaults, type DryRuns } from '../forecast/index.js';
import { field, type Path } from '../model/fieldset/path.js';
import { resolve, resolves, resolveWithNull } from '../model/fieldset/resolve.js';
import { EMPTY, leavesOf } from '../model/fieldset/set.js';
import { isObject } from '../model/json/value.js';
import { hasDefaultValue, isGenerated } from '../model/object/default-values.js';
import { isDeclarable } from '../model/ownership/unowned.js';
import type { Subject } from './subject.js';

/** Whether the deployer merges every map key by key, even one that the server treats as a single value. */
export function mergesAtomicMaps({ deployer }: Subject): boolean {
  return deployer.clientSide !== undefined && !deployer.replaces;
}

/**
 * You add a key to a declared `nodeSelector` by hand. The server treats that map as one value, so no entry records the
 * key, and a client-side apply never deletes it. This finds such keys, less the defaults.
 */
export async function findStrayKeys(subject: Subject, runs: DryRuns): Promise<Path[]> {
  const { live, last, next } = subject;
  if (!next || !mergesAtomicMaps(subject)) return [];

  function strayIn(path: Path): Path[] {
    const value = resolve(live, path);
    if (!isObject(value) || !isObject(resolve(next, path))) return [];
    return Object.keys(value).flatMap((name) => {
      const part = [...path, field(name)];
      if (resolveWithNull(next, part) !== undefined) return strayIn(part);
      return resolves(last, part) || isGenerated(live, part) || hasDefaultValue(live, part) ? [] : [part];
    });
  }
  const keys = leavesOf((await runs.allFields()) ?? EMPTY)
    .filter(isDeclarable)
    .flatMap(strayIn);
  return except(keys, await findDefaults(runs, keys));
}
