import {
  childAt,
  covers,
  fieldPath,
  isItem,
  overlaps,
  resolves,
  type Path,
} from '../model/fieldset/index.js';
import type { Json } from '../model/json/index.js';
import type { KubeObject } from '../model/object/index.js';
import { aliasNodeOf, aliasOf, nodeAt, nodesOf, type OwnerTree } from '../model/ownership/index.js';
import {
  guardsOf,
  overrideAt,
  sparedManagers,
  touchesIgnored,
  type Guards,
  type Override,
  type Policy,
  type Rule,
} from '../policy/index.js';
import type { Decision, Facts, Owner } from './plan.js';

export type Node = OwnerTree<Owner>;

const AGGREGATION_RULE = fieldPath('aggregationRule');

export const isTarget = (owner: Owner): boolean => owner.role === 'target';
export const isLive = (owner: Owner): boolean => owner.role === 'live';
/** Whether the plan has to decide on this owner's claims. */
export const isClaimant = (owner: Owner): boolean => !isTarget(owner) && !isLive(owner);

export function undeclaredClass({ role }: Owner): Decision['class'] {
  if (role === 'nobody') return 'orphan';
  return role === 'edit' ? 'edit' : 'leftover';
}

/** The questions that deciding asks about one object, answered from the policy and the facts. */
export class Inquiry {
  readonly pathGuards: Guards;
  private readonly spared: string[];

  constructor(
    readonly object: KubeObject,
    readonly policy: Policy,
    readonly facts: Facts,
    readonly tree: Node,
    readonly apiVersion: string,
  ) {
    this.pathGuards = guardsOf(object, nodeAt(tree, AGGREGATION_RULE) !== undefined);
    this.spared = sparedManagers(object, facts.exemptions);
  }

  /** Whether the target's manifest has this very path, under either of its names. */
  declares(node: Node): boolean {
    const { manifest } = this.facts;
    const alias = manifest && aliasOf(this.object, node.path);
    if (manifest && (resolves(manifest, node.path) || (alias && resolves(manifest, alias)))) return true;
    // A null resets a leaf, whoever owns it, so no guard could hold it.
    if (manifest && !node.children && node.path.reduce<Json | undefined>(childAt, manifest) === null)
      return true;
    if (!this.ownersOf(node).some(isTarget)) return false;
    // What Git has dropped since the last apply is still shared, unless it has to stay.
    return !manifest || !this.mustStay(node);
  }

  /** Who owns the value, under either of its names. */
  ownersOf(node: Node): readonly Owner[] {
    const alias = aliasNodeOf(this.object, this.tree, node.path);
    return alias ? [...node.owners, ...alias.owners] : node.owners;
  }

  private mustStay(node: Node): boolean {
    const { path, owners } = node;
    if (owners.some(({ role }) => role === 'kept') || this.forecastGuards(path).includes('rejected'))
      return true;
    // An item that Git has dropped goes whole, so guards do not look inside it.
    const parentItem = path.slice(0, path.slice(0, -1).findLastIndex(isItem) + 1);
    if (!resolves(this.facts.manifest, parentItem) || (node.children && !isItem(path.at(-1)))) return false;
    const override = this.override(node);
    if (override) return override === 'keep';
    const holdsLiveField =
      owners.some(isClaimant) && node.involved.some((owner) => isLive(owner) && !owners.includes(owner));
    return (
      (holdsLiveField && this.protects('collateral')) ||
      this.pathGuards(path).some((rule) => this.protects(rule))
    );
  }

  /** Whether the owner gives up its undeclared fields with no flag that names them. */
  yieldsAll({ role }: Owner): boolean {
    if (role === 'edit') return this.policy.takeEdits;
    return role === 'nobody' ? this.policy.orphans : role === 'deployer';
  }

  override(node: Node): Override | undefined {
    return overrideAt(this.policy, this.object, node.path);
  }

  spares(owner: Owner): boolean {
    return this.spared.includes(owner.manager);
  }

  /** Whether the controller is told to ignore the value, or any part of it. */
  isIgnored(node: Node): boolean {
    const ignored = this.facts.exemptions?.paths ?? [];
    if (ignored.length === 0) return false;
    const content = this.facts.whole ? this.object : undefined;
    const leaves = nodesOf(node).filter((each) => !each.children);
    return leaves.some(({ path }) => ignored.some((steps) => touchesIgnored(steps, path, content)));
  }

  /** Whether the claim is at another API version and means nothing at this one. */
  isForeign(owner: Owner, path: Path): boolean {
    return owner.apiVersion !== this.apiVersion && this.facts.whole === true && !resolves(this.object, path);
  }

  isDefault(path: Path): boolean {
    return this.facts.defaults !== undefined && covers(this.facts.defaults, path);
  }

  isReleased(path: Path): boolean {
    return this.facts.released !== undefined && overlaps(this.facts.released, path);
  }

  /** The rules by which the forecast holds the path, or a part of it. */
  forecastGuards(path: Path): Rule[] {
    const { holds } = this.facts;
    if (!holds) return [];
    return [...holds].filter(([, held]) => overlaps(held, path)).map(([rule]) => rule);
  }

  protects(rule: Rule): boolean {
    return !this.policy.unprotect.includes(rule);
  }
}
