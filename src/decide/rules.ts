// Why a field is removed, transferred, protected or left. Callers gather the facts, and this file decides from them.
//
// A claim is one manager's ownership of one field. It has one of four outcomes:
//
//   remove     The value is deleted: at once, or by handing it to the deployer, whose next apply drops it.
//              A default may come back in its place.
//   transfer   The claim goes to the deployer, or to another owner that stays. The value does not change.
//   protect    The claim goes to fieldmend's own manager, so that no apply deletes the value.
//   leave      Nothing changes.
//
// The owner's role says what becomes of an extra field, which is one that the deployer does not declare:
//
//   former-deployer   Helm 3's variable, on an object that Flux now deploys.   Removed, with no consent needed.
//   hand-edit         A variable from `kubectl set env`, or from a restore.    Left, unless --take-edits is given.
//   nobody            A value that has no owner.                               Left, unless the user agrees.
//   active            An autoscaler's replicas, or an unknown manager's field. Left.
//   kept              A field that an earlier run protected for good.          Protected, until it is released.
//   held              A field that an earlier run protected for the moment.    Judged again by each later run.
//
// If a guard applies to a field that would be removed, the field is protected instead. --take overrides most guards.
// --keep protects the field that it names. A guard's name is its `rule`, as in the JSON report.
//
// In each function, the first rule that applies decides. Start here:
//
//   A field that the deployer declares      decideDeclared
//   A field that it has just dropped        droppedMustStay, and then as a declared or an extra one
//   An extra field                          reasonToStay, then decideExtra, which ends in judgeValue
//   A map or a list                         decideContainer

import { guardNamed, type Rule } from '../guards/index.js';
import type { Override } from '../policy/index.js';
import type { Outcome, Reason } from './decision.js';
import type { Role } from './presets.js';

const remove = (reason: Reason): Outcome => ({ action: 'remove', reason });
const transfer = (reason: Reason): Outcome => ({ action: 'transfer', reason });
const leave = (reason: Reason, override?: Outcome['override']): Outcome => ({
  action: 'leave',
  reason,
  override,
});

/** `--take` overrides a guard. It cannot override the few that are fixed, as where the server refuses the removal. */
const guarded = (rule: Rule): Outcome => ({
  action: 'protect',
  reason: 'guard',
  rule,
  override: guardNamed(rule).fixed ? undefined : 'take',
});

const OPTED_OUT: Outcome = { action: 'leave', reason: 'guard', rule: 'opted-out', override: 'take' };

export interface Claim {
  role: Role;
  /** What `--keep`, a `keep` rule or `--take` says of the field. */
  flag?: Override;
  /** The field is in the way of the deployer's next apply, and this run clears the way. */
  blocks: boolean;
  /** The deployer's own settings say to leave this field, or this manager. */
  isIgnored: boolean;
  /**
   * The manager is active, and yet gives up this one field: the user chose it, or it is in the way of the apply and is
   * either from `kubectl scale` or inside something that the manifest drops.
   */
  yieldsThisField: boolean;
  /** The manager is not known to be a controller, so the user may say with `--from` that it is stale. */
  isTakeable: boolean;
}

/** An active manager may still be writing the object, and would take back whatever it lost. */
function leaveActive({ role, yieldsThisField, isTakeable }: Claim): Outcome | undefined {
  return role === 'active' && !yieldsThisField
    ? leave('active-manager', isTakeable ? 'from' : undefined)
    : undefined;
}

export interface DeclaredClaim extends Claim {
  /** The Helm release declares the field, and no deployer owns it, so someone has probably changed its value. */
  isContested: boolean;
  /** The user has agreed that hand edits may be lost. */
  takesEdits: boolean;
}

/** The deployer becomes the only owner of what it declares, so that dropping a field from the manifest deletes it. */
export function decideDeclared(claim: DeclaredClaim): Outcome {
  const { role, flag, blocks, isContested } = claim;
  if (claim.isIgnored && flag !== 'take') return OPTED_OUT;

  const active = leaveActive(claim);
  if (active) return isContested ? { ...active, contested: true } : active;

  // Handing over a changed value lets the next upgrade revert it, which is for a person to decide.
  if (isContested && role === 'hand-edit' && !claim.takesEdits && flag !== 'take' && !blocks)
    return { ...leave('hand-edit', 'take'), contested: true };

  return transfer('declared');
}

export interface DroppedField {
  flag?: Override;
  /** An earlier run protected it. */
  isKept: boolean;
  /** A guard that no flag overrides holds it. */
  hasFixedGuard: boolean;
  /** It is a map or a list, or lies inside a list item that is dropped too. */
  followsAnother: boolean;
  /** A guard that is switched on holds it. */
  hasGuard: boolean;
}

/**
 * A field that the deployer has dropped is transferred like a declared one, and the next apply then deletes it.
 * If it must stay, it is decided as an extra field instead, which protects it.
 */
export function droppedMustStay(field: DroppedField): boolean {
  if (field.isKept || field.hasFixedGuard) return true;
  if (field.followsAnother) return false;
  if (field.flag) return field.flag === 'keep';
  return field.hasGuard;
}

export interface ExtraClaim extends Claim {
  /** The user has agreed to lose the extra fields of this role: with `--take-edits`, or `--orphans`. */
  hasConsent: boolean;
  /** For `kept` and `held`: the field is up for judgement again. */
  isReleased: boolean;
  /** For `kept`: the first guard that would hold the field today. The earlier run did not record which one did. */
  keptRule?: Rule;
  /** The claim lies inside a list item that an earlier run protected. */
  isInsideKeptItem: boolean;
  /** It may be a default that the server filled in beside a hand edit which the deployer now declares. */
  mayBeDefault: boolean;
  /** A dry run has shown that it comes back at the same value when removed. */
  isDefault: boolean;
  /** For `nobody`: a dry run has shown that the value would be lost along with something else. */
  isEndangered: boolean;
  /** For `nobody`: a fresh install might get the value too, and the server could not be asked. */
  isUnproven: boolean;
  /** It is a key of a map that the server treats as one value, so its owner is only that map's last writer. */
  isInAtomicMap: boolean;
  /** The user has agreed that hand edits may be lost. */
  takesEdits: boolean;
  /** It is the last-applied annotation. */
  isLastApplied: boolean;
  /** The field would only be handed over, to a deployer that does not prune. */
  isNeverPruned: boolean;
}

/** Why an extra field stays, whatever the guards would say. Undefined if it may go, which `judgeValue` then decides. */
export function reasonToStay(claim: ExtraClaim): Outcome | undefined {
  const { role, flag } = claim;
  const active = leaveActive(claim);
  if (active) return active;
  if (flag === 'take') return undefined;
  // kubectl and Argo CD take over whoever owns this annotation, and would then prune all that fieldmend-kept has.
  if (claim.isLastApplied && (role === 'kept' || role === 'held')) return undefined;
  if (claim.isLastApplied && flag === 'keep') return leave('keep-flag');

  // What an earlier run protected stays protected until it is released.
  if (role === 'kept' && (claim.isIgnored || !claim.isReleased))
    return { action: 'protect', reason: 'kept-earlier', rule: claim.keptRule, override: 'take' };
  if (role === 'held' && (claim.isIgnored || (!claim.isReleased && flag !== 'keep')))
    return { action: 'protect', reason: 'kept-earlier', held: true, override: 'take' };

  if (claim.isIgnored) return OPTED_OUT;
  if (flag === 'keep' || role === 'kept') return undefined;

  if (role === 'hand-edit') {
    const left: Outcome = { ...leave('hand-edit', 'take'), ifDefault: claim.mayBeDefault || undefined };
    // This edit is why its list item was protected. It is left, so that `--unprotect collateral` can still find it.
    if (claim.isInsideKeptItem) return left;
    // You add a probe with `kubectl edit`, and later copy it into Git. The edit still owns the probe's defaults, which
    // would make the object invalid once Git drops the probe. So those go without consent.
    if (!claim.hasConsent && !claim.blocks) return claim.mayBeDefault && claim.isDefault ? undefined : left;
  }

  // A former deployer that wrote a `nodeSelector` last need not have added each key in it, so that is no evidence.
  if (claim.isInAtomicMap && role === 'former-deployer' && !claim.takesEdits)
    return leave('in-atomic-map', 'take');

  // An unowned value that is endangered is judged without consent, so that it can be protected.
  if (role === 'nobody' && !claim.blocks && !claim.isEndangered) {
    if (!claim.hasConsent) return leave('unowned', 'orphans');
    if (claim.isUnproven) return leave('maybe-default', 'take');
  }

  // What remains is up for judgement: above all, a former deployer's leftover.
  return claim.isNeverPruned && !claim.blocks ? leave('never-pruned') : undefined;
}

/** What is known of an extra leaf or list item as a whole. An item goes whole or stays whole. */
export interface ExtraValue {
  flag?: Override;
  /** A guard that no flag overrides. */
  fixedRule?: Rule;
  /** An owner of the value itself stays, so the value does, and its parts must too. */
  stays: boolean;
  /** It is a note that an old deployer left for itself. */
  isBookkeeping: boolean;
  /** The first guard that holds it for its path. */
  pathRule?: Rule;
  /** The first guard that holds it for its owners, or for what a dry run has shown. */
  otherRule?: Rule;
  /** Every guard that dry runs have found. */
  forecastRules: Rule[];
  isDefault: boolean;
}

/** Whether an extra value that is up for judgement is removed or protected. */
export function judgeValue(value: ExtraValue): Outcome {
  const { flag, fixedRule, pathRule, otherRule } = value;
  if (flag === 'keep') return { action: 'protect', reason: 'keep-flag' };
  if (fixedRule) return guarded(fixedRule);
  if (value.stays) return guarded('collateral');
  if (flag === 'take') return remove('take-flag');
  if (value.isBookkeeping) return remove('bookkeeping');
  if (otherRule) return guarded(pathRule ?? otherRule);
  // A guard by path has nothing to protect where the server would fill in the same value again.
  // `ifDefault` asks for the dry run that tells.
  if (pathRule) return { ...(value.isDefault ? remove('default') : guarded(pathRule)), ifDefault: true };
  return remove('leftover');
}

export interface Surroundings {
  value: ExtraValue;
  /** What `reasonToStay` said of this claim. */
  staying?: Outcome;
  /** Another owner of this very path, which stays. */
  otherOwner?: string;
  /** fieldmend-kept owns this very path too. */
  isAlsoKept: boolean;
  /** The claim was made at another API version, and its path means nothing at this one. */
  isAtOtherVersion: boolean;
  /** `--take` names this part of a list item, and not the item. */
  isTakenAlone: boolean;
  hasManifest: boolean;
}

/** One claim on an extra value, or on a part of it. */
export function decideExtra(claim: ExtraClaim, around: Surroundings): Outcome {
  const { role } = claim;
  const { value, staying } = around;
  if (around.isAtOtherVersion && (role === 'kept' || !staying)) return guarded('other-version');
  if (staying) return staying;

  // The value stays with its other owner, so this claim is only dropped.
  if (around.otherOwner !== undefined && value.flag !== 'keep')
    return { ...transfer('other-owner'), heldBy: around.otherOwner };
  if (claim.isLastApplied && (role === 'kept' || role === 'held')) return remove('bookkeeping');
  if (around.isTakenAlone) return remove('take-flag');

  const outcome = judgeValue(value);
  // The server refuses to remove this hand edit, so the manifest probably declares another value for it.
  // With no manifest to confirm that, the edit is left.
  if (role === 'hand-edit' && value.fixedRule && outcome.rule === value.fixedRule && !around.hasManifest)
    return { action: 'leave', reason: 'guard', rule: value.fixedRule };

  // A protected field is held, rather than kept, if all its guards are temporary. A later run may remove a held field
  // without asking. So an unowned field is held only if the user has already asked for its removal.
  const isTemporary =
    outcome.rule !== undefined &&
    [outcome.rule, ...value.forecastRules].every((rule) => guardNamed(rule).temporary);
  const isUnasked =
    role === 'nobody' && (!claim.hasConsent || claim.isUnproven || outcome.rule === 'collateral');
  const held = (isTemporary && !isUnasked && !around.isAlsoKept) || undefined;
  const ifDefault = outcome.ifDefault ?? ((value.flag === undefined && claim.mayBeDefault) || undefined);
  return Object.assign(outcome, { held, ifDefault });
}

export interface ContainerClaim {
  role: Role;
  /** The owner gives up all that it has in the container. If it has nothing there, its role and the flags decide. */
  yields: boolean;
  /** The container is in the way of the next apply, and `--from` may say that this active manager is stale. */
  isTakeableBlocker: boolean;
  isDeclared: boolean;
  /** Another owner of the container itself, which stays. */
  otherOwner?: string;
  /** The deployer owns something in it, and not the container itself. */
  hasDeployersFields: boolean;
  /** What has been protected in it. */
  protectedInside: { isOwn: boolean; rule?: Rule; held?: true }[];
  /** A guard that holds the container because another owner's value stays in it. */
  rule?: Rule;
}

/** A claim on a map or a list follows what was decided for the values in it. */
export function decideContainer(claim: ContainerClaim): Outcome {
  const { role, protectedInside, rule } = claim;
  if (!claim.yields) {
    if (role === 'held') return { action: 'protect', reason: 'kept-earlier', held: true };
    if (role === 'kept') return { action: 'protect', reason: 'kept-earlier' };
    return claim.isTakeableBlocker ? leave('active-manager', 'from') : leave('contents');
  }
  if (claim.isDeclared) return transfer('declared');
  if (claim.otherOwner !== undefined) return { ...transfer('other-owner'), heldBy: claim.otherOwner };
  // Removing a container deletes it only once it is empty, so the deployer's fields keep it in place.
  // A held container is the exception: the deployer may own only fields there that it is about to delete.
  if (claim.hasDeployersFields && role !== 'held') return remove('contents');

  if (protectedInside.some((each) => each.isOwn && each.rule === 'other-version'))
    return guarded('other-version');
  if (protectedInside.length > 0)
    return {
      action: 'protect',
      reason: 'contents',
      held: protectedInside.every(({ held }) => held) || undefined,
    };
  return rule ? { ...guarded(rule), held: guardNamed(rule).temporary } : remove('contents');
}
