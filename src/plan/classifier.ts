import { guardNamed, GUARDS, pathGuards, type Rule } from '../guards/index.js';
import { parseFieldsV1 } from '../model/fieldset/fields-v1.js';
import { isItem, type Path } from '../model/fieldset/path.js';
import { resolves, resolveWithNull } from '../model/fieldset/resolve.js';
import { covers, EMPTY, overlaps } from '../model/fieldset/set.js';
import type { JsonObject } from '../model/json/value.js';
import type { ObjectMeta, ObjectType } from '../model/object/object.js';
import { aliasNodeOf, resolvesEither } from '../model/ownership/aliases.js';
import { buildTree, nodesOf, type OwnerTree } from '../model/ownership/tree.js';
import {
  overrideAt,
  touchesIgnored,
  type Exemptions,
  type Override,
  type Owner,
  type Policy,
} from '../policy/index.js';
import type { Decision } from './plan.js';
import type { Findings, Subject } from './subject.js';

export type OwnedNode = OwnerTree<Owner>;

/** All that deciding may read. Without `content` it is plain data, and the key under which the result is shared. */
export interface PlannerInput {
  type: ObjectType;
  /** The version in which the paths are meant. */
  apiVersion: string;
  claims: { owner: Owner; fieldsV1?: JsonObject }[];
  policy: Policy;
  pathTests: string;
  marks: Pick<ObjectMeta, 'labels'>;
  exemptions: Exemptions;
  content?: Findings & Pick<Partial<Subject>, 'live' | 'last' | 'next' | 'basis'> & { clientSide?: boolean };
}

export const isTarget = (owner: Owner): boolean => owner.role === 'target';
export const isLive = (owner: Owner): boolean => owner.role === 'live';
/** Whether the plan has to decide on this owner's claims. */
export const isClaimant = (owner: Owner): boolean => !isTarget(owner) && !isLive(owner);

export function undeclaredClass({ role }: Owner): Decision['class'] {
  if (role === 'nobody') return 'orphan';
  return role === 'edit' ? 'edit' : 'leftover';
}

/** The questions that deciding asks about one object's fields. */
export class Classifier {
  readonly pathGuards: (path: Path) => readonly Rule[];
  readonly tree: OwnedNode;
  readonly content: NonNullable<PlannerInput['content']>;

  constructor(readonly input: PlannerInput) {
    this.pathGuards = pathGuards(input.pathTests);
    this.tree = buildTree(input.claims.map(({ owner, fieldsV1 }) => [owner, parseFieldsV1(fieldsV1)]));
    this.content = input.content ?? {};
  }

  /** Whether the deployer declares this very path, under either of its names. */
  declares(node: OwnedNode): boolean {
    const { last, next, clientSide } = this.content;
    if (next && resolvesEither(next, node.path)) return true;
    // A null resets a leaf, whoever owns it, so no guard could hold it.
    if (next && !node.children && resolveWithNull(next, node.path) === null) return true;
    const wasDeclared = last !== undefined && resolvesEither(last, node.path);
    if (clientSide) return wasDeclared;
    if (!wasDeclared && !this.ownersOf(node).some(isTarget)) return false;
    // What Git has dropped since the last apply is still shared, unless it has to stay.
    return !next || !this.mustStay(node);
  }

  /** Who owns the value, under either of its names. */
  ownersOf(node: OwnedNode): readonly Owner[] {
    const alias = aliasNodeOf(this.input.type, this.tree, node.path);
    return alias ? [...node.owners, ...alias.owners] : node.owners;
  }

  private mustStay(node: OwnedNode): boolean {
    const { path, owners } = node;
    if (owners.some((owner) => this.isKeeper(owner)) || this.fixedGuard(path)) return true;
    // An item that Git has dropped goes whole, so guards do not look inside it.
    const parentItem = path.slice(0, path.slice(0, -1).findLastIndex(isItem) + 1);
    if (!resolves(this.content.next, parentItem) || (node.children && !isItem(path.at(-1)))) return false;
    const override = this.override(node);
    if (override) return override === 'keep';
    const isOccupied =
      owners.some(isClaimant) && node.involved.some((owner) => isLive(owner) && !owners.includes(owner));
    const byUse = owners.some(isClaimant) && covers(this.content.holds?.get('referenced') ?? EMPTY, path);
    return byUse || [...this.pathGuards(path), ...this.ownerGuards(path, isOccupied)].some(this.protects);
  }

  /** Whether the owner has its fields from an earlier run, and they are not up for judgement. */
  isKeeper({ role }: Owner): boolean {
    return role === 'kept' || (role === 'held' && !this.content.rejudge);
  }

  /** Whether the owner gives up its undeclared fields with no flag that names them. */
  yieldsAll({ role }: Owner): boolean {
    if (role === 'edit') return this.input.policy.takeEdits;
    if (role === 'held') return this.content.rejudge === true;
    return role === 'nobody' ? this.input.policy.orphans : role === 'deployer';
  }

  override(node: OwnedNode): Override | undefined {
    return overrideAt(this.input.policy, this.content.live ?? this.input.type, node.path);
  }

  spares(owner: Owner): boolean {
    return this.input.exemptions.managers.includes(owner.manager);
  }

  /** Whether the deployer is told to ignore the value, or any part of it. */
  isIgnored(node: OwnedNode): boolean {
    const ignored = this.input.exemptions.paths;
    if (ignored.length === 0) return false;
    const leaves = nodesOf(node).filter((each) => !each.children);
    return leaves.some(({ path }) => ignored.some((steps) => touchesIgnored(steps, path, this.content.live)));
  }

  /** Whether the claim is at another API version and means nothing at this one. */
  isForeign(owner: Owner, path: Path): boolean {
    const { live } = this.content;
    return owner.apiVersion !== this.input.apiVersion && live !== undefined && !resolves(live, path);
  }

  isDefault(path: Path): boolean {
    return covers(this.content.defaults ?? EMPTY, path);
  }

  isReleased(path: Path): boolean {
    return this.input.policy.unprotect.includes('kept') || overlaps(this.content.released ?? EMPTY, path);
  }

  /** The rules that hold an item or map, if another owner's value stays in it. */
  ownerGuards(path: Path, isOccupied: boolean, isMap = false): Rule[] {
    const part = { path, apiVersion: this.input.apiVersion, isMap };
    return isOccupied ? GUARDS.filter((guard) => guard.byOwners?.(part)).map(({ name }) => name) : [];
  }

  /** The rules by which the forecast holds the path, or a part of it. */
  forecastGuards(path: Path): Rule[] {
    const { holds } = this.content;
    return holds?.size ? [...holds].filter(([, held]) => overlaps(held, path)).map(([rule]) => rule) : [];
  }

  /** The rule by which the forecast holds the path, if no flag can override it. */
  fixedGuard(path: Path): Rule | undefined {
    return this.forecastGuards(path).find((rule) => guardNamed(rule).fixed);
  }

  readonly protects = (rule: Rule): boolean => !this.input.policy.unprotect.includes(rule);
}
