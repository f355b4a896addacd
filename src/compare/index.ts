export { blockerFields, conflictsIn, hasEntryToAbsorb, ownedByOthers } from './blockers.js';
export { fieldSetByCreate } from './creator.js';
export { deployerEntries } from './deployer-entries.js';
export type { ApplyVerdict, Blockers, Comparison, Difference, OwnedNode } from './difference.js';
export { droppedButStaying, lastDeclared, type StayingValue } from './dropped.js';
export { touchesIgnored, type Exemptions, type IgnoreStep, type Skip } from './exemptions.js';
export { mayBeKubectl } from './former.js';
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
export { findOverwriters } from './overwrites.js';
export { isApplier, isScaleByHand, isTakenOver, ownerOf, type Owner } from './owners.js';
export { compareOwnership, isValue } from './ownership.js';
export { findStrayKeys } from './stray-keys.js';
export type { Basis, DeployerFacts, Subject } from './subject.js';
export { suspectedOrphans } from './suspects.js';
export { findUnownedFields } from './unowned.js';
export { FreshInstall } from './values/fresh-install.js';
export type { NextApply } from './values/next-apply.js';
export { replacing } from './values/render.js';
export { changedValues, compareValues, type ValueComparison, type ValueDifference } from './values/values.js';
export { Wanted } from './wanted.js';
export { isMetadataPatch, valuesOf, Wholeness } from './whole.js';
