import { parseFieldsV1 } from '../model/fieldset/fields-v1.js';
import { memoized } from '../model/fieldset/memo.js';
import { fieldName, fieldPath, isItem, parseElement, type Path } from '../model/fieldset/path.js';
import { has, leavesOf, union } from '../model/fieldset/set.js';
import { getIn } from '../model/json/value.js';
import { isControlled, LAST_APPLIED, type ManagedFieldsEntry } from '../model/object/object.js';
import { resolvesEither } from '../model/ownership/aliases.js';
import {
  DELETER,
  entryId,
  HOLDER,
  identityOf,
  isApplyOf,
  isLater,
  isUpdateOf,
  KEEPER,
  lastWrite,
  parseEntries,
  type Identity,
} from '../model/ownership/entry.js';
import { matchesGlob } from '../model/text/glob.js';
import {
  CONSOLES,
  CONTROLLERS,
  DELIBERATE_EDITOR,
  HAND_EDITORS,
  OLD_DEPLOYERS,
  REPLACERS,
  RESTORES,
  SCALER,
} from './managers.js';
import type { DeployerFacts, Subject } from './subject.js';

/** Who wrote a field. */
export type By =
  'deployer' | 'former-deployer' | 'person' | 'restore' | 'nobody' | 'unknown' | 'controller' | 'kept';

/** One managedFields entry, and who is behind it. */
export interface Owner extends Identity {
  by: By;
  /**
   * How `by` is known:
   * - `name`: from the manager's name, and for an old deployer's name from when and what it wrote;
   * - `inference`: from weaker signs, which are enough for `fix` and not for `migrate`;
   * - `activity`: it writes a subresource, or is a controller on one of its own kinds;
   * - `config`: the config file says so;
   * - `journal`: an earlier run gave the deployer these fields to delete, and it never will.
   */
  evidence: 'name' | 'inference' | 'activity' | 'config' | 'journal';
}

type Finding = Pick<Owner, 'by' | 'evidence'>;
type Facts = Pick<Subject, 'live' | 'last' | 'next' | 'configuredManagers'> & {
  deployer: Pick<DeployerFacts, 'manager' | 'names' | 'activeManagers' | 'clientSide'>;
};

/** The owner of the fields that no entry has. */
export function nobodyAt(apiVersion: string): Owner {
  return { manager: '', operation: '', apiVersion, by: 'nobody', evidence: 'name' };
}

/** Who is behind one of the object's entries. The first test that applies decides. */
export function ownerOf(entry: ManagedFieldsEntry, subject: Facts): Owner {
  const identity = identityOf(entry);
  const { by, evidence } = identify(entry, identity, subject);
  const { manager, operation, apiVersion, subresource } = identity;
  return { manager, operation, apiVersion, subresource, by, evidence };
}

function identify(entry: ManagedFieldsEntry, identity: Identity, subject: Facts): Finding {
  const { manager, operation, subresource } = identity;
  const { deployer, configuredManagers: { old = [], live = [] } = {} } = subject;
  const isOwnName = deployer.names.includes(manager);
  const isFieldmend = [KEEPER, HOLDER, DELETER].includes(manager);

  if (!isOwnName && !isFieldmend && live.some((glob) => matchesGlob(glob, manager)))
    return { by: 'controller', evidence: 'config' };
  if (isScaleByHand(identity)) return { by: 'person', evidence: 'activity' };
  if (subresource) return { by: 'controller', evidence: 'activity' };
  if (operation === 'Update' && deployer.activeManagers.includes(manager))
    return { by: 'controller', evidence: 'activity' };

  if (isOwnName) {
    // A deployer that applies server-side no longer tracks what it once wrote client-side.
    const isCurrent = deployer.clientSide !== undefined || isApplyOf(identity, deployer.manager);
    return { by: isCurrent ? 'deployer' : 'former-deployer', evidence: 'name' };
  }
  // `fieldmend-now` holds only the defaults that came back after a deletion, until the run drops its entry.
  if (manager === DELETER) return { by: 'controller', evidence: 'activity' };
  if (isFieldmend) return { by: 'kept', evidence: 'name' };
  if (old.some((glob) => namesManager(glob, manager))) return { by: 'former-deployer', evidence: 'config' };

  const byName = catalogued(manager);
  if (
    byName?.by === 'former-deployer' &&
    (wroteAfterDeployer(entry, subject) || isScriptPatch(entry, subject))
  )
    return { ...byName, by: 'person' };
  if (byName) return byName;
  if (ownsDeployerRecord(entry, subject) && !wroteAfterDeployer(entry, subject))
    return { by: 'former-deployer', evidence: 'inference' };
  return { by: 'unknown', evidence: 'name' };
}

const CATALOGUE: [names: string[], finding: Finding][] = [
  [OLD_DEPLOYERS, { by: 'former-deployer', evidence: 'name' }],
  [HAND_EDITORS, { by: 'person', evidence: 'name' }],
  [CONTROLLERS, { by: 'controller', evidence: 'name' }],
  [REPLACERS, { by: 'former-deployer', evidence: 'inference' }],
  [CONSOLES, { by: 'person', evidence: 'inference' }],
  [RESTORES, { by: 'restore', evidence: 'inference' }],
];

/** What the name alone says of a manager. Null if it says nothing. */
export const catalogued = memoized(
  (manager: string): Finding | null =>
    CATALOGUE.find(([names]) => names.some((name) => matchesGlob(name, manager)))?.[1] ?? null,
);

/** Whether a user's name or glob means the manager. An edit that was marked to stay answers only to its exact name. */
export function namesManager(glob: string, manager: string): boolean {
  return manager === DELIBERATE_EDITOR ? glob === manager : matchesGlob(glob, manager);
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

/** The deployer's entries on the object itself, under any of its names. */
export function deployerEntries({ live, deployer }: Pick<Facts, 'live' | 'deployer'>): ManagedFieldsEntry[] {
  return (live.metadata.managedFields ?? []).filter(
    ({ manager = '', operation, subresource }) =>
      deployer.names.includes(manager) &&
      !subresource &&
      (operation === 'Apply' || !deployer.activeManagers.includes(manager)),
  );
}

/** A former deployer is one that came before. Where the times are equal or unknown, this is false. */
function wroteAfterDeployer(entry: ManagedFieldsEntry, subject: Facts): boolean {
  return isLater(lastWrite([entry]), lastWrite(deployerEntries(subject)));
}

/** Scripts patch with `kubectl apply --server-side`. Unlike a deploy, a patch has no value in common with the deployer. */
function isScriptPatch(entry: ManagedFieldsEntry, subject: Facts): boolean {
  if (!isApplyOf(identityOf(entry), 'kubectl')) return false;
  const deployed = union(...deployerEntries(subject).map(({ fieldsV1 }) => parseFieldsV1(fieldsV1)));
  const manifests = [subject.last, subject.next].filter((manifest) => manifest !== undefined);
  const isShared = (path: Path) =>
    has(deployed, path) || manifests.some((manifest) => resolvesEither(manifest, path));
  return !leavesOf(parseFieldsV1(entry.fieldsV1)).some((path) => !isListKey(path) && isShared(path));
}

/** Whether the path is a keyed list item, or one of the fields by which it is named. */
function isListKey(path: Path): boolean {
  const item = isItem(path.at(-1)) ? path.at(-1) : path.at(-2);
  const step = item !== undefined && isItem(item) ? parseElement(item) : undefined;
  if (step?.type !== 'keys') return false;
  const name = fieldName(path.at(-1));
  return name === undefined || Object.hasOwn(step.keys, name);
}

const DEPLOYER_RECORDS = ['meta.helm.sh/release-name', LAST_APPLIED].map((key) =>
  fieldPath('metadata', 'annotations', key),
);

/**
 * Programs that embed Helm or kubectl write under their own names, and own the annotations that those leave.
 * That shows nothing on an object which a controller owns, since controllers copy annotations.
 */
function ownsDeployerRecord({ fieldsV1 }: ManagedFieldsEntry, { live }: Facts): boolean {
  if (isControlled(live)) return false;
  return DEPLOYER_RECORDS.some((path) => getIn(fieldsV1, ...path) !== undefined);
}
