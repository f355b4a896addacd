import { keyedItem, parseElement, type Element, type Path } from '../model/fieldset/path.js';
import { resolve, resolveWithNull } from '../model/fieldset/resolve.js';
import { difference, EMPTY, has, union, type FieldSet } from '../model/fieldset/set.js';
import type { Json } from '../model/json/value.js';
import type { KubeObject } from '../model/object/object.js';
import { aliasOf, resolvesEither } from '../model/ownership/aliases.js';
import { isApplyOf, ownedFields, parseEntries } from '../model/ownership/entry.js';
import { isBuiltIn } from '../model/ownership/versions.js';
import type { Subject } from './subject.js';

/**
 * What the deployer says of a path.
 * - `declared`: its next apply will have it.
 * - `dropped`: its last apply had it, or one that has failed since, and its next will not.
 * - `undeclared`: neither has it.
 */
export type Declaration = 'declared' | 'dropped' | 'undeclared';

/** The one definition of "declared". A value with two names is declared under either. */
export class Wanted {
  /** What the deployer's Apply entry has. A client-side deployer's entries are no guide to what it declares. */
  readonly applied: FieldSet;
  /** Every manifest of the object that may be running. */
  readonly deployed: KubeObject[];
  private readonly coming: KubeObject[];

  constructor(private readonly subject: Subject) {
    const { live, deployer, last, next, alsoDeployed = [], alsoNext = [] } = subject;
    this.deployed = last ? [last, ...alsoDeployed] : alsoDeployed;
    this.coming = next ? [next, ...alsoNext] : [];
    const entries = parseEntries(
      live.metadata.managedFields?.filter(({ manager }) => manager === deployer.manager),
    ).filter((entry) => isApplyOf(entry, deployer.manager) && !deployer.clientSide);
    const owned = withDefaultKeys(ownedFields(entries), live.apiVersion);
    this.applied = difference(owned, neverPruned(subject));
  }

  /** `isLeaf` says that no entry has anything beneath the path. */
  of(path: Path, isLeaf = false): Declaration {
    const { live, next, pending = EMPTY } = this.subject;
    if (this.coming.some((manifest) => resolvesEither(manifest, path))) return 'declared';
    // A null in a manifest resets a leaf, whoever owns it.
    if (next && isLeaf && resolveWithNull(next, path) === null) return 'declared';

    const wasRecorded = this.deployed.some((manifest) => resolvesEither(manifest, path));
    const wasApplied = has(this.applied, path) || has(this.applied, aliasOf(live, path) ?? path);
    if (!wasRecorded && !wasApplied) return 'undeclared';
    return next || has(pending, path) ? 'dropped' : 'declared';
  }

  /** The value in each of the deployed and coming manifests that has the path. It is undefined under the other name. */
  valuesAt(path: Path): (Json | undefined)[] {
    return [...this.deployed, ...this.coming].flatMap((manifest) =>
      resolvesEither(manifest, path) ? [resolve(manifest, path)] : [],
    );
  }
}

/** What an earlier run handed over to a deployer that will not delete it. It has lost track of these fields. */
export function neverPruned({ deployer, pending = EMPTY }: Subject): FieldSet {
  return deployer.prunes === 'never' ? pending : EMPTY;
}

/**
 * The fields, also under the keys that the server stores. An applier that sends a port with `protocol: ""` or null is
 * recorded as owning that key, although the live port has `protocol: TCP`.
 */
export function withDefaultKeys(fields: FieldSet, apiVersion: string): FieldSet {
  if (fields.children.size === 0 || !isBuiltIn(apiVersion)) return fields;
  let respelled: Map<Element, FieldSet> | undefined;
  for (const [element, child] of fields.children) {
    const [storedElement, storedChild] = [withDefaultKey(element), withDefaultKeys(child, apiVersion)];
    if (storedElement !== element || storedChild !== child)
      (respelled ??= new Map()).set(storedElement, storedChild);
  }
  return respelled ? union(fields, { member: false, children: respelled }) : fields;
}

function withDefaultKey(element: Element): Element {
  const step = parseElement(element);
  return step.type === 'keys' && (step.keys.protocol === '' || step.keys.protocol === null)
    ? keyedItem({ ...step.keys, protocol: 'TCP' })
    : element;
}
