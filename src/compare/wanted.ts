// The only reader of a deployer's manifests: the last one that it applied, and the next one that it will.
// A value with two names, such as a Secret's `data` and `stringData`, is in a manifest under either.
import { keyedItem, parseElement, type Element, type Path } from '../model/fieldset/path.js';
import { resolve, resolves, resolveWithNull } from '../model/fieldset/resolve.js';
import {
  difference,
  EMPTY,
  filter,
  has,
  hasWithin,
  setOf,
  union,
  type FieldSet,
} from '../model/fieldset/set.js';
import { jsonEqual, type Json } from '../model/json/value.js';
import type { KubeObject } from '../model/object/object.js';
import { aliasOf, resolvesEither, withStoredData } from '../model/ownership/aliases.js';
import { isApplyOf, isUpdateOf, ownedFields, parseEntries, type Identity } from '../model/ownership/entry.js';
import { isOutsideMetadata, unownedParts } from '../model/ownership/unowned.js';
import { isBuiltIn } from '../model/ownership/versions.js';
import type { OwnerFacts, Subject } from './subject.js';
import { isStoredFormOf } from './values/spelling.js';

/**
 * What the deployer says of a path.
 * - `declared`: its next apply will have it.
 * - `dropped`: its last apply had it, or one that has failed since, and its next will not.
 * - `undeclared`: neither has it.
 */
export type Declaration = 'declared' | 'dropped' | 'undeclared';

/** The one definition of "declared". */
export class Wanted {
  /** What the deployer's Apply entry has. A client-side deployer's entries are no guide to what it declares. */
  readonly applied: FieldSet;
  /** Every manifest of the object that may be running. */
  private readonly deployed: KubeObject[];
  private readonly coming: KubeObject[];

  constructor(private readonly subject: Subject) {
    const { live, deployer, last, next, alsoDeployed = [], alsoNext = [] } = subject;
    this.deployed = last ? [last, ...alsoDeployed] : alsoDeployed;
    this.coming = next ? [next, ...alsoNext] : [];
    const entries = parseEntries(live.metadata.managedFields).filter((entry) =>
      isDeclaration(entry, deployer),
    );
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

  /** Whether a value is one that the deployer has sent. Undefined where no record has the path. */
  wasSent(path: Path, value: Json | undefined, mayHaveDefaults: boolean): boolean | undefined {
    const sent = storedValues(this.deployed, path);
    // An empty string leaves the choice to the server.
    const matches = (each: Json) =>
      (mayHaveDefaults && each === '') || isStoredFormOf(value, each, path, mayHaveDefaults);
    return sent.length > 0 ? sent.some(matches) : undefined;
  }

  /** Where a chart renders the object several times, the value in each copy before the last. */
  inOtherCopies(path: Path): Json[] {
    return storedValues(this.subject.alsoNext ?? [], path);
  }

  /** The value in each of the deployed and coming manifests that has the path. It is undefined under the other name. */
  valuesAt(path: Path): (Json | undefined)[] {
    return [...this.deployed, ...this.coming].flatMap((manifest) =>
      resolvesEither(manifest, path) ? [resolve(manifest, path)] : [],
    );
  }
}

function storedValues(manifests: KubeObject[], path: Path): Json[] {
  return manifests
    .map((manifest) => resolve(withStoredData(manifest), path))
    .filter((value) => value !== undefined);
}

type Manifests = Pick<Subject, 'last' | 'next'>;

export const nextHas = ({ next }: Manifests, path: Path): boolean =>
  next !== undefined && resolvesEither(next, path);
export const lastHas = ({ last }: Manifests, path: Path): boolean =>
  last !== undefined && resolvesEither(last, path);

/** Whether the next manifest is known, and is without the path. */
export const nextLacks = ({ next }: Manifests, path: Path): boolean =>
  next !== undefined && !resolvesEither(next, path);

/** The value as the next manifest writes it, under this very name. It may be a null, which resets the field. */
export const nextValue = ({ next }: Manifests, path: Path): Json | undefined => resolveWithNull(next, path);

/** Whether the two manifests differ at the path. */
export const isChanging = ({ last, next }: Manifests, path: Path): boolean =>
  !jsonEqual(resolve(last, path), resolve(next, path));

/** Whether the next apply makes the deployer an owner of the path. An empty list gives it nothing to own. */
export function nextClaims({ next }: Manifests, path: Path): boolean {
  return resolves(next, path) && !jsonEqual(resolve(next, path), []);
}

/** Every field of the deployer's last apply. */
export function lastFields({ live, last, pending = EMPTY }: Subject, { applied }: Wanted): FieldSet {
  if (!last) return difference(applied, pending);
  const owned = ownedFields(parseEntries(live.metadata.managedFields));
  return union(
    filter(owned, (path) => resolvesEither(last, path)),
    setOf(unownedParts(last, owned)),
  );
}

/** Whether the path lies inside a structure that the next manifest drops whole, as a CA bundle does in its webhook. */
export function isInsideDropped(subject: Subject, { applied }: Wanted, path: Path): boolean {
  if (!subject.next || !isOutsideMetadata(path)) return false;
  const parents = path.map((_, depth) => path.slice(0, depth)).slice(2);
  return parents.some(
    (parent) => (lastHas(subject, parent) || hasWithin(applied, parent)) && !nextClaims(subject, parent),
  );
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

/** Whether the entry holds just what the deployer last sent, as far as any entry does. */
export function isDeclaration(entry: Identity, deployer: OwnerFacts['deployer']): boolean {
  if (deployer.clientSide) return false;
  return (deployer.declaresByUpdate ? isUpdateOf : isApplyOf)(entry, deployer.manager);
}
