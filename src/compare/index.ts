export {
  attemptApply,
  conflictsOnSwitch,
  goesWithTakeover,
  type AttemptedApply,
  type NextApply,
} from './apply.js';
export { blockerFields, hasEntryToAbsorb, ownedByOthers } from './blockers.js';
export { creatorOf, fieldSetByCreate } from './creator.js';
export {
  comingBack,
  findDefaults,
  isServerDefault,
  mayBeDefault,
  mayDependOnOthers,
  mayHaveBeenDefault,
} from './defaults.js';
export { deployerEntries } from './deployer-entries.js';
export type { ApplyVerdict, Blockers, Comparison, Difference, OwnedNode } from './difference.js';
export { droppedButStaying, type StayingValue } from './dropped.js';
export { touchesIgnored, UNTRACKED, type Exemptions, type IgnoreStep, type Skip } from './exemptions.js';
export { mayBeKubectl, wasReplaced } from './former.js';
export { isGeneratedObject, isHelmRecord, isMadeByCluster } from './generated.js';
export { Inspection } from './inspect.js';
export { leftOutOf } from './left-out.js';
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
export { isApplier, isScaleByHand, ownerOf, ownersOf, type Owner } from './owners.js';
export { compareOwnership, isValue } from './ownership.js';
export type { Basis, DeployerFacts, Subject } from './subject.js';
export { suspectedOrphans } from './suspects.js';
export type { Unrecorded } from './unrecorded.js';
export { timeOf } from './values/author.js';
export { FreshInstall } from './values/fresh-install.js';
export { amountOf, isStoredFormOf } from './values/spelling.js';
export type { ValueDifference } from './values/values.js';
export {
  isInsideDropped,
  lastFields,
  lastHas,
  nextClaims,
  nextHas,
  nextLacks,
  nextValue,
  Wanted,
} from './wanted.js';
export { isMetadataPatch, valuesOf, Wholeness } from './whole.js';
