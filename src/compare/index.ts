export { blockerFields, conflictsIn, hasEntryToAbsorb, ownedByOthers } from './blockers.js';
export { Declarations } from './declared.js';
export {
  authorOf,
  type ApplyVerdict,
  type Blockers,
  type Comparison,
  type Difference,
  type OwnedNode,
} from './difference.js';
export { findSurvivors, lastDeclared, type Survivor } from './dropped.js';
export { touchesIgnored, type Exemptions, type IgnoreStep, type Skip } from './exemptions.js';
export { isMadeByCluster } from './generated.js';
export { withListKeys } from './list-keys.js';
export {
  catalogued,
  DELIBERATE_EDITOR,
  KUBECTL_APPLY,
  KUBECTL_NAMES,
  namesManager,
  SCALER,
  type By,
} from './managers.js';
export { fieldSetByCreate } from './creator.js';
export { deployerEntries } from './deployer-entries.js';
export { mayBeKubectl } from './former.js';
export { isMetadataPatch, valuesOf, Wholeness } from './whole.js';
export { findOverwriters } from './overwrites.js';
export { isApplier, isScaleByHand, ownerOf, type Owner, isTakenOver } from './owners.js';
export { compareOwnership, isValue } from './ownership.js';
export type { Basis, DeployerFacts, Subject } from './subject.js';
export { suspectedOrphans } from './suspects.js';
export { findUnownedFields, type UnownedFields } from './unowned.js';
export type { NextApply } from './values/next-apply.js';
export { changedValues, compareValues, type ValueComparison, type ValueDifference } from './values/values.js';
export { FreshInstall } from './values/fresh-install.js';
export { replacing } from './values/render.js';
export { findStrayKeys } from './stray-keys.js';
