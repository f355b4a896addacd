import { isItem, type Path } from '../model/fieldset/path.js';
import { resolve, resolves } from '../model/fieldset/resolve.js';
import type { FieldSet } from '../model/fieldset/set.js';
import { isEmptyCollection } from '../model/json/value.js';
import type { KubeObject } from '../model/object/object.js';
import { aliasOf, holdersAt, resolvesEither } from '../model/ownership/aliases.js';
import { nodeAt } from '../model/ownership/tree.js';
import { isDeclarable } from '../model/ownership/unowned.js';
import type { Comparison } from './difference.js';
import { isApplier, isTakenOver, type Owner } from './owners.js';
import type { Subject } from './subject.js';
import { lastFields, nextLacks } from './wanted.js';

/** A value that the deployer has dropped, and that its apply would leave in the object. */
export interface StayingValue {
  path: Path;
  /** The other managers that own it or a part of it. It may have none, and stay for being a value's other name. */
  holders: Owner[];
}

/** What the last apply declared and the next one drops, of what is still in the object `afterwards`. */
export function droppedButStaying(
  subject: Subject,
  comparison: Comparison,
  afterwards: KubeObject,
): StayingValue[] {
  const { live, deployer } = subject;
  const { tree } = comparison;
  const staying: StayingValue[] = [];

  function visit({ children }: FieldSet, path: Path): void {
    if (!isDeclarable(path)) return;
    const isDropped = nextLacks(subject, path);
    if (isDropped && !resolvesEither(afterwards, path)) return;
    if (!isDropped || (children.size > 0 && !isItem(path.at(-1)))) {
      for (const [element, child] of children) visit(child, [...path, element]);
      return;
    }

    const stored = resolves(live, path) ? path : (aliasOf(live, path) ?? path);
    const node = nodeAt(tree, stored);
    const isMapOrList = node?.children !== undefined || isEmptyCollection(resolve(live, stored));
    if (isMapOrList && !isItem(path.at(-1))) return;
    // Whoever owns a field inside a list item counts as holding the item.
    const involved = new Set([...holdersAt(live, tree, path), ...(node?.involved ?? [])]);
    const others = [...involved].filter((owner) => !isApplier(owner, deployer));
    const holders = others.filter((owner) => !isTakenOver(owner, subject));
    // A value's other name stays even when the deployer has taken over every owner of it.
    const goesWithTakeover = others.length > 0 && holders.length === 0 && resolves(live, path);
    if (!goesWithTakeover) staying.push({ path: stored, holders });
  }

  visit(lastFields(subject, comparison.wanted), []);
  return staying;
}
