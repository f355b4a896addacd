import { catalogued } from '../../compare/index.js';
import { field, fieldPath, isItem, type Path } from '../../model/fieldset/path.js';
import { hasWithin, leavesOf, subsetAt, type FieldSet } from '../../model/fieldset/set.js';
import { listAt, textAt } from '../../model/json/lenient.js';
import { getIn } from '../../model/json/value.js';
import { isBookkeeping } from '../../model/object/bookkeeping.js';
import type { KubeObject } from '../../model/object/object.js';
import { isServerDefault } from '../../model/object/server-defaults.js';
import { aliasOf, resolvesEither } from '../../model/ownership/aliases.js';
import { ownedFields, parseEntries, type Entry } from '../../model/ownership/entry.js';
import { isDeclarable, isOutsideMetadata } from '../../model/ownership/unowned.js';

const SELECTOR = fieldPath('spec', 'selector');
const CONTAINERS = fieldPath('spec', 'template', 'spec', 'containers');

/**
 * Tells what deploys a whole object from what only patches it. For a workload that takes a selector and an image, and
 * for any other object half of its values. It goes by the entries, so an object's metadata is enough.
 */
export class Wholeness {
  readonly entries: Entry[];
  readonly isWorkload: boolean;
  private knownValues?: Path[];

  constructor(private readonly live: KubeObject) {
    this.entries = parseEntries(live.metadata.managedFields).filter(({ subresource }) => !subresource);
    const isOwned = (path: Path) => this.entries.some(({ fields }) => hasWithin(fields, path));
    // A Job's selector is generated.
    this.isWorkload = live.kind !== 'Job' && isOwned(SELECTOR) && isOwned(CONTAINERS);
  }

  isWholeEntry({ fields }: Entry): boolean {
    if (this.isWorkload) return hasWithin(fields, SELECTOR) && this.hasAppliedImage(fields);
    return this.isHalf((path) => this.owns(fields, path));
  }

  isWholeManifest(manifest: KubeObject): boolean {
    if (!this.isWorkload) return this.isHalf((path) => resolvesEither(manifest, path));
    const containers = listAt(manifest, 'spec', 'template', 'spec', 'containers');
    const hasImage = containers.some((container) => textAt(container, 'image') !== undefined);
    return hasImage && getIn(manifest, 'spec', 'selector') !== undefined;
  }

  /** How many of the manifest's values the entry owns. */
  shareOf(manifest: KubeObject, { fields }: Entry): number {
    return this.values.filter((path) => this.owns(fields, path) && resolvesEither(manifest, path)).length;
  }

  /** An image that a hand edit or another patch has overwritten since still counts. */
  private hasAppliedImage(fields: FieldSet): boolean {
    const containers = subsetAt(fields, CONTAINERS);
    // A custom resource's list may be atomic.
    if (containers.children.size === 0) return containers.member;
    const patches = this.entries.filter((entry) => !hasWithin(entry.fields, SELECTOR));
    const owners = [fields, ...patches.map((patch) => patch.fields)];
    return [...containers.children.keys()]
      .filter(isItem)
      .some((container) =>
        owners.some((owner) => hasWithin(owner, [...CONTAINERS, container, field('image')])),
      );
  }

  private isHalf(test: (path: Path) => boolean): boolean {
    return this.values.filter(test).length * 2 >= this.values.length;
  }

  private owns(fields: FieldSet, path: Path): boolean {
    return hasWithin(fields, path) || hasWithin(fields, aliasOf(this.live, path) ?? path);
  }

  /** Metadata counts only in an object that has nothing else, such as a Namespace. */
  private get values(): Path[] {
    if (this.knownValues) return this.knownValues;
    const { live } = this;
    const deployed = this.entries.filter(({ manager }) => catalogued(manager)?.by !== 'controller');
    const all = leavesOf(ownedFields(deployed)).filter(
      (path) => isDeclarable(path) && !isServerDefault(live, path) && !isBookkeeping(path, live.metadata),
    );
    const content = all.filter(isOutsideMetadata);
    return (this.knownValues = content.length > 0 ? content : all);
  }
}
