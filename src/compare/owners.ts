import { getIn, type Json } from '../model/json/value.js';
import { lastMemoized } from '../model/memo.js';
import type { KubeObject, ManagedFieldsEntry } from '../model/object/object.js';
import {
  DELETER,
  entryId,
  HOLDER,
  identityOf,
  isApplyOf,
  isUpdateOf,
  KEEPER,
  MOVER,
  parseEntries,
  type Identity,
} from '../model/ownership/entry.js';
import { matchesGlob } from '../model/text/glob.js';
import { hasDeployersName } from './deployer-entries.js';
import { cameFirst, mayShareObject, ownsDeployerRecord } from './former.js';
import { catalogued, namesManager, SCALER, type Finding } from './managers.js';
import type { DeployerFacts, OwnerFacts, Subject } from './subject.js';
import { isDeclaration } from './wanted.js';

/** One managedFields entry, and who is behind it. */
export type Owner = Identity & Finding;

/** The owner of the fields that no entry has. */
export function nobodyAt(apiVersion: string): Owner {
  return { manager: '', operation: '', apiVersion, by: 'nobody', evidence: 'name' };
}

/** Whoever added a key to an atomic map, where no entry tells. */
export function unrecordedEditor(apiVersion: string): Owner {
  return { ...nobodyAt(apiVersion), by: 'person' };
}

/** Who is behind one of the object's entries. The first test that applies decides. */
export function ownerOf(entry: ManagedFieldsEntry, subject: OwnerFacts): Owner {
  const identity = identityOf(entry);
  const { by, evidence } = identify(entry, identity, subject);
  const { manager, operation, apiVersion, subresource } = identity;
  return { manager, operation, apiVersion, subresource, by, evidence };
}

/** Who is behind each of the object's entries, in their order. */
export const ownersOf = lastMemoized((subject: OwnerFacts): Owner[] =>
  (subject.live.metadata.managedFields ?? []).map((entry) => ownerOf(entry, subject)),
);

function identify(entry: ManagedFieldsEntry, identity: Identity, subject: OwnerFacts): Finding {
  const { manager, operation, subresource } = identity;
  const { deployer, configuredManagers: { old = [], live = [] } = {} } = subject;
  const isOwnName = hasDeployersName(identity, deployer);
  const isFieldmend = [KEEPER, HOLDER, DELETER, MOVER].includes(manager);

  if (!isOwnName && !isFieldmend && live.some((glob) => matchesGlob(glob, manager)))
    return { by: 'controller', evidence: 'config' };
  if (isScaleByHand(identity)) return { by: 'person', evidence: 'activity' };
  if (subresource) return { by: 'controller', evidence: 'activity' };
  if (operation === 'Update' && deployer.activeManagers.includes(manager))
    return { by: 'controller', evidence: 'activity' };

  if (isOwnName) {
    // A deployer that applies server-side no longer tracks what it once wrote client-side.
    const isCurrent = deployer.clientSide !== undefined || isDeclaration(identity, deployer);
    return { by: isCurrent ? 'deployer' : 'former-deployer', evidence: 'name' };
  }
  // `fieldmend-now` holds only the defaults that came back after a deletion, until the run drops its entry.
  if (manager === DELETER) return { by: 'controller', evidence: 'activity' };
  if (isFieldmend) return { by: 'kept', evidence: 'name' };
  if (old.some((glob) => namesManager(glob, manager))) return { by: 'former-deployer', evidence: 'config' };

  const byName = catalogued(manager);
  const isUnknown = !byName && !ownsDeployerRecord(entry, subject);
  // `node-fetch` is Lens, and also any operator on an older JavaScript client.
  if ((isUnknown || manager === 'node-fetch') && actsAsController(manager, subject.live))
    return { by: 'controller', evidence: 'inference' };
  if (byName && byName.by !== 'former-deployer') return byName;
  if (isUnknown) return UNKNOWN;
  if (mayShareObject(entry, subject)) return UNKNOWN;
  if (cameFirst(entry, subject)) return byName ?? { by: 'former-deployer', evidence: 'inference' };
  return byName ? { ...byName, by: 'person' } : UNKNOWN;
}

const UNKNOWN: Finding = { by: 'unknown', evidence: 'name' };

/** Whether the manager writes the object's status, or holds a finalizer on it. */
function actsAsController(manager: string, { metadata }: KubeObject): boolean {
  const ownsPartOf = (value: Json | undefined) => Object.keys(value ?? {}).some((key) => key !== '.');
  return (metadata.managedFields ?? []).some(
    ({ manager: name, subresource, fieldsV1 }) =>
      name === manager &&
      (subresource === 'status' ||
        ownsPartOf(getIn(fieldsV1, 'f:status')) ||
        ownsPartOf(getIn(fieldsV1, 'f:metadata', 'f:finalizers'))),
  );
}

export function isScaleByHand({ manager, subresource }: Identity): boolean {
  return manager === SCALER && subresource === 'scale';
}

/** Whether the entry is part of the deployer's Apply entry by the time that it applies. */
export function isApplier(entry: Identity, { manager, absorbs }: DeployerFacts): boolean {
  return isApplyOf(entry, manager) || (absorbs === true && isUpdateOf(entry, manager));
}

/** Whether the deployer is sure to take the owner's entry over by itself, once its apply passes. */
export function isTakenOver(owner: Identity, { live, deployer }: Subject): boolean {
  if (!deployer.alwaysTakesOver) return false;
  return parseEntries(live.metadata.managedFields).some(
    (entry) => entryId(entry) === entryId(owner) && deployer.takesOver?.(entry),
  );
}
