import { field, fieldName, fieldPath, isItem, parseElement, type Path } from '../model/fieldset/path.js';
import { hasWithin, leavesOf, subsetAt, type FieldSet } from '../model/fieldset/set.js';
import { getIn, isEmptyCollection, listAt, textAt } from '../model/json/value.js';
import { isBookkeeping } from '../model/object/bookkeeping.js';
import type { KubeObject } from '../model/object/object.js';
import { aliasOf, resolvesEither } from '../model/ownership/aliases.js';
import {
  isFromCreation,
  isMainApply,
  ownedFields,
  parseEntries,
  type Entry,
} from '../model/ownership/entry.js';
import { isDeclarable, isOutsideMetadata } from '../model/ownership/unowned.js';
import { isServerDefault } from './defaults.js';
import { catalogued } from './managers.js';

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

  constructor(readonly live: KubeObject) {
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
  get values(): Path[] {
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

/**
 * Whether the manifest has only metadata, such as one label, and the object's content was there before it.
 * `appliers` are the names under which the manifest is applied.
 */
export function isMetadataPatch(
  live: KubeObject,
  manifest: KubeObject,
  appliers: readonly string[],
): boolean {
  const hasContent = Object.entries(manifest).some(
    ([name, value]) => isContent([field(name)]) && value !== null && !isEmptyCollection(value),
  );
  if (hasContent) return false;
  const { entries, values } = new Wholeness(live);
  const isApplier = ({ manager }: Entry) => appliers.includes(manager);
  const appliedFirst = entries.some((entry) => isApplier(entry) && isFromCreation(entry, live));
  function wasThereBefore(entry: Entry): boolean {
    // A ServiceAccount's manifest usually has no content, and platforms apply their pull secrets to it.
    if (isMainApply(entry)) return !appliedFirst && live.kind !== 'ServiceAccount';
    return !appliedFirst || (isFromCreation(entry, live) && catalogued(entry.manager)?.by !== 'person');
  }
  return entries
    .filter((entry) => !isApplier(entry) && wasThereBefore(entry))
    .some(({ fields }) => values.some((path) => isContent(path) && hasWithin(fields, path)));
}

const isContent = (path: Path) => isDeclarable(path) && isOutsideMetadata(path);

/** The leaves that hold values. The fields by which a list item is named are in the entry of everyone who touches it. */
export function valuesOf(fields: FieldSet): Path[] {
  return leavesOf(fields).filter((path) => !isListKey(path));
}

/** Whether the path is a keyed list item, or one of the fields by which it is named. */
function isListKey(path: Path): boolean {
  const item = isItem(path.at(-1)) ? path.at(-1) : path.at(-2);
  const step = item !== undefined && isItem(item) ? parseElement(item) : undefined;
  if (step?.type !== 'keys') return false;
  const name = fieldName(path.at(-1));
  return name === undefined || Object.hasOwn(step.keys, name);
}
