import type { Subject } from '../compare/index.js';
import type { StuckOrHeld } from '../decide/index.js';
import { memoized } from '../model/fieldset/memo.js';
import type { Path } from '../model/fieldset/path.js';
import { resolve, resolves } from '../model/fieldset/resolve.js';
import { covers, has, hasWithin, leavesOf, setOf, subsetAt, type FieldSet } from '../model/fieldset/set.js';
import { jsonEqual } from '../model/json/value.js';
import { isSecret, type KubeObject } from '../model/object/object.js';
import { isServerDefault } from '../model/object/server-defaults.js';

/** Whether applying the manifest makes its deployer an owner of the path. An empty list gives it nothing to own. */
export function claims(manifest: KubeObject | undefined, path: Path): boolean {
  return resolves(manifest, path) && !jsonEqual(resolve(manifest, path), []);
}

/** Each stuck value, or the outermost dropped map around it that has nothing else but defaults, so that no empty map stays. */
export function withTheirMaps(
  { live, next }: Subject,
  { stuck, held }: StuckOrHeld,
  lastDeclared: FieldSet,
  allFields: FieldSet,
): Path[] {
  const [going, staying] = [setOf(stuck), setOf(held.map(({ path }) => path))];
  const mayGo = (path: Path) =>
    has(lastDeclared, path) || covers(going, path) || isServerDefault(live, path) || !resolves(live, path);
  const goesWhole = memoized((key: string) => {
    const map = JSON.parse(key) as Path;
    const isDropped = hasWithin(lastDeclared, map) && !claims(next, map);
    if (!isDropped || hasWithin(staying, map) || isSecret(live)) return false;
    return leavesOf(subsetAt(allFields, map), map).every(mayGo);
  });
  const outermost = (path: Path) =>
    path
      .map((_, depth) => path.slice(0, depth))
      .find((map) => map.length > 1 && goesWhole(JSON.stringify(map))) ?? path;
  return leavesOf(setOf(stuck.map(outermost)));
}
