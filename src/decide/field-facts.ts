import {
  blockerFields,
  isApplier,
  isInsideDropped,
  nextLacks,
  touchesIgnored,
  type Comparison,
  type OwnedNode,
  type Owner,
} from '../compare/index.js';
import { guardNamed, GUARDS, pathGuards, pathTestsOn, type Rule } from '../guards/index.js';
import { isItem, type Path } from '../model/fieldset/path.js';
import { resolves } from '../model/fieldset/resolve.js';
import { covers, EMPTY, has, overlaps, type FieldSet } from '../model/fieldset/set.js';
import { memoized } from '../model/memo.js';
import { aliasNodeOf } from '../model/ownership/aliases.js';
import { nodesOf } from '../model/ownership/tree.js';
import { overrideAt, type Override } from '../policy/index.js';
import type { Findings, SubjectWithPolicy } from './decision.js';
import { onlyUnblocks, type Role } from './presets.js';
import { isTakeable, roleOf, yieldsBlockers } from './roles.js';
import { droppedMustStay, type Claim } from './rules.js';

/** Answers the questions that the rules ask about one object's fields. It decides nothing. */
export class FieldFacts {
  readonly pathGuards: (path: Path) => readonly Rule[];
  /** The paths that are in the way of the deployer's next apply. */
  private readonly blocking: FieldSet;

  constructor(
    readonly subject: SubjectWithPolicy,
    readonly comparison: Comparison,
    readonly findings: Findings,
    /** The version in which the paths are meant. */
    private readonly apiVersion: string,
  ) {
    this.pathGuards = pathGuards(pathTestsOn(subject.live));
    this.blocking = findings.blockers ? blockerFields(subject.live, findings.blockers) : EMPTY;
  }

  readonly roleOf = memoized((owner: Owner): Role => {
    const { intent, deployer } = this.subject;
    // An entry that the deployer is about to absorb blocks nothing.
    if (onlyUnblocks(intent) && isApplier(owner, deployer)) return 'deployer';
    return roleOf(owner, this.subject, deployer.clientSide !== undefined);
  });

  /** Whether the owner's claims may change hands: it is neither the deployer nor an active manager. */
  readonly isClaimant = (owner: Owner): boolean => !['deployer', 'active'].includes(this.roleOf(owner));

  readonly isActive = (owner: Owner): boolean => this.roleOf(owner) === 'active';

  blocks(path: Path): boolean {
    return has(this.blocking, path);
  }

  /** Whether this run decides on the path at all. */
  isSelected(path: Path): boolean {
    return !onlyUnblocks(this.subject.intent) || this.blocks(path);
  }

  claimOf(owner: Owner, node: OwnedNode, flag: Override | undefined, isIgnored: boolean): Claim {
    const { policy, intent, deployer } = this.subject;
    const blocks = this.blocks(node.path);
    const isChosen = intent.trustsInference && flag === 'take' && isTakeable(owner);
    return {
      role: this.roleOf(owner),
      flag,
      blocks,
      isIgnored: isIgnored || deployer.ignoredManagers.includes(owner.manager),
      yieldsThisField:
        isChosen || (blocks && (yieldsBlockers(owner, policy) || this.goesWithDropped(owner, node))),
      isTakeable: isTakeable(owner),
    };
  }

  /** Whether the user has agreed to lose this owner's extra fields without naming each. */
  hasConsent(owner: Owner): boolean {
    const role = this.roleOf(owner);
    return role === 'held' ? this.findings.rejudge === true : this.subject.intent.removeFrom.includes(role);
  }

  /** A CA bundle goes with its webhook. The config file's word on a manager outranks that. */
  private goesWithDropped({ by, evidence }: Owner, { path }: OwnedNode): boolean {
    return (
      by === 'controller' &&
      evidence !== 'config' &&
      isInsideDropped(this.subject, this.comparison.wanted, path)
    );
  }

  /** Whether the field is the deployer's to own: it declares it, or has dropped it and is allowed to delete it. */
  isDeployers(node: OwnedNode): boolean {
    const declaration = this.comparison.wanted.of(node.path, !node.children);
    if (declaration !== 'dropped') return declaration === 'declared';
    const { deployer, next } = this.subject;
    // A client-side apply deletes what it has dropped whoever owns that, so no guard could hold it.
    if (deployer.clientSide || !next) return true;
    return !this.blocks(node.path) && !this.droppedMustStay(node);
  }

  private droppedMustStay(node: OwnedNode): boolean {
    const { path, owners, involved } = node;
    const parentItem = path.slice(0, path.slice(0, -1).findLastIndex(isItem) + 1);
    const hasClaimant = owners.some(this.isClaimant);
    const holdsActive =
      hasClaimant && involved.some((owner) => this.isActive(owner) && !owners.includes(owner));
    const byForecast = [...(this.findings.holds ?? [])]
      .filter(([, held]) => hasClaimant && covers(held, path))
      .map(([rule]) => rule);
    const rules = [...this.pathGuards(path), ...this.ownerGuards(path, holdsActive), ...byForecast];
    return droppedMustStay({
      flag: this.flagAt(node),
      isKept: owners.some((owner) => this.isKeeper(owner)),
      hasFixedGuard: this.fixedGuard(path) !== undefined,
      followsAnother: nextLacks(this.subject, parentItem) || (!!node.children && !isItem(path.at(-1))),
      hasGuard: this.firstThatHolds(rules, node) !== undefined,
    });
  }

  /** Who owns the value, under either of its names. */
  ownersOf(node: OwnedNode): readonly Owner[] {
    const alias = aliasNodeOf(this.subject.live, this.comparison.tree, node.path);
    return alias ? [...node.owners, ...alias.owners] : node.owners;
  }

  /** Whether the owner has its fields from an earlier run, and they are not up for judgement. */
  isKeeper(owner: Owner): boolean {
    const role = this.roleOf(owner);
    return role === 'kept' || (role === 'held' && !this.findings.rejudge);
  }

  flagAt({ path }: OwnedNode): Override | undefined {
    return overrideAt(this.subject.policy, this.subject.live, path);
  }

  /** Whether the deployer is told to ignore the value, or any part of it. */
  isIgnored(node: OwnedNode): boolean {
    const { deployer, live, whole } = this.subject;
    if (deployer.ignoredPaths.length === 0) return false;
    return nodesOf(node).some(
      ({ path, children }) =>
        !children &&
        deployer.ignoredPaths.some((steps) => touchesIgnored(steps, path, whole ? live : undefined)),
    );
  }

  isAtOtherVersion(owner: Owner, path: Path): boolean {
    const { live, whole } = this.subject;
    return owner.by !== 'nobody' && owner.apiVersion !== this.apiVersion && whole && !resolves(live, path);
  }

  /** The guards that hold an item or a map because another owner's value stays in it. */
  ownerGuards(path: Path, holdsOthers: boolean, isMap = false): Rule[] {
    const part = { path, apiVersion: this.apiVersion, isMap };
    return holdsOthers ? GUARDS.filter((guard) => guard.byOwners?.(part)).map(({ name }) => name) : [];
  }

  /** The guards by which dry runs hold the path, or a part of it. */
  forecastGuards(path: Path): Rule[] {
    const { holds } = this.findings;
    return holds?.size ? [...holds].filter(([, held]) => overlaps(held, path)).map(([rule]) => rule) : [];
  }

  fixedGuard(path: Path): Rule | undefined {
    return this.forecastGuards(path).find((rule) => guardNamed(rule).fixed);
  }

  isUnprotected(rule: Rule): boolean {
    return this.subject.policy.unprotect.includes(rule);
  }

  /** The first of the guards that is switched on, and has a say on this field. */
  firstThatHolds(rules: readonly Rule[], node: OwnedNode): Rule | undefined {
    return rules.find((rule) => {
      const { asksIntent, outranksDeploy } = guardNamed(rule);
      if (this.isUnprotected(rule)) return false;
      if (rule === 'restart' && this.findings.restartsAnyway) return false;
      if (asksIntent && this.subject.intent.trustsManifest && this.isDropped(node)) return false;
      return outranksDeploy === true || !this.goesAnyway(node);
    });
  }

  private isDropped(node: OwnedNode): boolean {
    return this.comparison.wanted.of(node.path) === 'dropped';
  }

  /** Whether the deployer's next apply would delete the field even without fieldmend, since no other manager owns it. */
  goesAnyway(node: OwnedNode): boolean {
    const { deployer, next, intent } = this.subject;
    const isNow = intent.when === 'now' && !onlyUnblocks(intent);
    if (!next || !deployer.absorbs || (isNow && !this.isDropped(node))) return false;
    const owners = this.ownersOf(node);
    return owners.length > 0 && owners.every((owner) => isApplier(owner, deployer));
  }
}
