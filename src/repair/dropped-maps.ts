import { isServerDefault, nextClaims, type Subject } from '../compare/index.js';
import type { StuckOrHeld } from '../decide/index.js';
import type { Path } from '../model/fieldset/path.js';
import { resolves } from '../model/fieldset/resolve.js';
import { covers, has, hasWithin, leavesOf, setOf, subsetAt, type FieldSet } from '../model/fieldset/set.js';
import { memoized } from '../model/memo.js';
import { isSecret } from '../model/object/object.js';

/** Each stuck value, or the outermost dropped map around it that has nothing else but defaults, so that no empty map stays. */
export function withTheirMaps(
  subject: Subject,
  { stuck, held }: StuckOrHeld,
  lastDeclared: FieldSet,
  allFields: FieldSet,
): Path[] {
  const { live } = subject;
  const [going, staying] = [setOf(stuck), setOf(held.map(({ path }) => path))];
  const mayGo = (path: Path) =>
    has(lastDeclared, path) || covers(going, path) || isServerDefault(live, path) || !resolves(live, path);
  const goesWhole = memoized((key: string) => {
    const map = JSON.parse(key) as Path;
    const isDropped = hasWithin(lastDeclared, map) && !nextClaims(subject, map);
    if (!isDropped || hasWithin(staying, map) || isSecret(live)) return false;
    return leavesOf(subsetAt(allFields, map), map).every(mayGo);
  });
  const outermost = (path: Path) =>
    path
      .map((_, depth) => path.slice(0, depth))
      .find((map) => map.length > 1 && goesWhole(JSON.stringify(map))) ?? path;
  return leavesOf(setOf(stuck.map(outermost)));
}
