import { pathGuards, pathTestsOn, replicasGuard, type Rule } from '../../guards/index.js';
import { memoized } from '../../model/fieldset/memo.js';
import { isItem, type Path } from '../../model/fieldset/path.js';
import { resolve, resolves } from '../../model/fieldset/resolve.js';
import {
  covers,
  difference,
  EMPTY,
  filter,
  has,
  hasWithin,
  leavesOf,
  setOf,
  subsetAt,
  union,
  type FieldSet,
} from '../../model/fieldset/set.js';
import { isEmptyCollection, jsonEqual } from '../../model/json/value.js';
import { isSecret, type KubeObject } from '../../model/object/object.js';
import { isServerDefault } from '../../model/object/server-defaults.js';
import { aliasOf, holdersAt, resolvesEither } from '../../model/ownership/aliases.js';
import { isApplyOf, ownedFields, parseEntries } from '../../model/ownership/entry.js';
import { nodeAt } from '../../model/ownership/tree.js';
import { isDeclarable, unownedParts } from '../../model/ownership/unowned.js';
import { isApplier, yieldsBlockers, type OwnedNode, type Subject } from '../../plan/index.js';
import { overrideAt, type Owner } from '../../policy/index.js';

export interface Dropped {
  /** Values that stay, and that a handover may remove. */
  stuck: Path[];
  /** Values that stay for good reason, each with the managers that it stays for. */
  held: { path: Path; holders: Owner[]; rule?: Rule }[];
  /** All that the last apply declared. */
  declared: FieldSet;
}

/** What the last apply declared and the next drops, of what would still be in the object `afterwards`. */
export function findDropped(
  { live, last, next = live, pending = EMPTY, policy, delivery }: Subject,
  tree: OwnedNode,
  afterwards: () => KubeObject,
): Dropped {
  const entries = parseEntries(live.metadata.managedFields);
  const owned = ownedFields(entries);
  const declared = last
    ? union(
        filter(owned, (path) => resolvesEither(last, path)),
        setOf(unownedParts(last, owned)),
      )
    : difference(ownedFields(entries.filter((entry) => isApplyOf(entry, delivery.target))), pending);
  const guardsAt = pathGuards(pathTestsOn(live));
  const found: Dropped = { stuck: [], held: [], declared };

  function visit({ children }: FieldSet, path: Path): void {
    if (!isDeclarable(path)) return;
    const isDropped = !resolvesEither(next, path);
    if (isDropped && !resolvesEither(afterwards(), path)) return;
    if (!isDropped || (children.size > 0 && !isItem(path.at(-1)))) {
      for (const [element, child] of children) visit(child, [...path, element]);
      return;
    }
    const stored = resolves(live, path) ? path : (aliasOf(live, path) ?? path);
    const isMereContainer =
      !isItem(path.at(-1)) &&
      (nodeAt(tree, stored)?.children !== undefined || isEmptyCollection(resolve(live, stored)));
    if (isMereContainer) return;
    // A live manager's field inside a list item holds all of the item.
    const involved = new Set([...holdersAt(live, tree, path), ...(nodeAt(tree, stored)?.involved ?? [])]);
    const holders = [...involved].filter((owner) => !isApplier(owner, delivery));
    const isScale =
      guardsAt(path).includes(replicasGuard.name) &&
      !policy.unprotect.includes(replicasGuard.name) &&
      overrideAt(policy, live, path) !== 'take';
    const unyielding = holders.filter((owner) => !yieldsBlockers(owner, policy.from));
    if (unyielding.length > 0) found.held.push({ path: stored, holders: unyielding });
    else if (isScale) found.held.push({ path: stored, holders, rule: replicasGuard.name });
    else found.stuck.push(stored);
  }

  visit(declared, []);
  return { ...found, stuck: leavesOf(setOf(found.stuck)) };
}

/** To declare an empty list is to own nothing of it. */
export function claims(manifest: KubeObject | undefined, path: Path): boolean {
  return resolves(manifest, path) && !jsonEqual(resolve(manifest, path), []);
}

/** Each value, or the outermost dropped map around it that has nothing else but defaults, so that no husk stays. */
export function withTheirMaps(
  { live, next }: Subject,
  { stuck, held, declared }: Dropped,
  shape: FieldSet,
): Path[] {
  const [going, staying] = [setOf(stuck), setOf(held.map(({ path }) => path))];
  const goesWhole = memoized((key: string) => {
    const map = JSON.parse(key) as Path;
    if (claims(next, map) || hasWithin(staying, map) || isSecret(live)) return false;
    return leavesOf(subsetAt(shape, map), map).every(
      (path) =>
        has(declared, path) || covers(going, path) || isServerDefault(live, path) || !resolves(live, path),
    );
  });
  const outermost = (path: Path) =>
    path
      .map((_, depth) => path.slice(0, depth))
      .find((map) => map.length > 1 && goesWhole(JSON.stringify(map))) ?? path;
  return leavesOf(setOf(stuck.map(outermost)));
}
