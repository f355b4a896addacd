// When a manager that deploys objects counts as a former deployer of this one, so that its leftovers go with no consent.
// A name is not enough: kubectl is a deployer, and also what people make hotfixes with.
import { hasInFieldsV1, parseFieldsV1 } from '../model/fieldset/fields-v1.js';
import { fieldPath } from '../model/fieldset/path.js';
import { resolves } from '../model/fieldset/resolve.js';
import { has } from '../model/fieldset/set.js';
import { LAST_APPLIED_PATH, lastAppliedManifest } from '../model/object/last-applied.js';
import { isControlled, type ManagedFieldsEntry } from '../model/object/object.js';
import {
  entryOf,
  isLater,
  lastWrite,
  ownedFields,
  parseEntries,
  type Identity,
} from '../model/ownership/entry.js';
import { creatorOf, isCreator, wasCreatedByDeployer } from './creator.js';
import { deployerEntries, deployerHas } from './deployer-entries.js';
import { catalogued, KUBECTL_APPLY, KUBECTL_NAMES } from './managers.js';
import type { OwnerFacts } from './subject.js';
import { valuesOf } from './whole.js';

/** Whether the entry is shown to be from before today's deployer. */
export function cameFirst(entry: ManagedFieldsEntry, facts: OwnerFacts): boolean {
  const { deployer } = facts;
  const written = lastWrite([entry]);
  const deploys = deployerEntries(facts);
  // Argo CD's client-side syncs own the last-applied annotation too.
  const isKubectl = mayBeKubectl(entry) && !deployer.rivalManagers?.includes(entry.manager ?? '');
  if (!isKubectl) return !isLater(written, lastWrite(deploys));

  // Helm installs an app, and someone adds a key with `kubectl apply`. After the next upgrade Helm's entry is the later
  // one, so what counts is the first time at which the deployer is known to have had the object.
  const knownTimes = [deployer.listedSince, ...deploys.map((each) => lastWrite([each]))];
  if (knownTimes.some((time) => isLater(written, time)) || isScriptPatch(entry, facts)) return false;
  if (isCreator(entry, facts) || followsKubectlCreate(entry, facts)) return true;
  // Releases and apps get made anew, so their age proves nothing of an object that the deployer created.
  return isLater(deployer.lackedUntil, written) && !wasCreatedByDeployer(facts, entry);
}

/** Whether the deployer seems to have taken the place of this manager, which made the object or set what it now declares. */
export function wasReplaced(owner: Identity, facts: OwnerFacts): boolean {
  const entry = entryOf(facts.live, owner);
  if (!entry || isLater(lastWrite([entry]), lastWrite(deployerEntries(facts)))) return false;
  return (
    creatorOf(facts.live) === owner.manager ||
    valuesOf(parseFieldsV1(entry.fieldsV1)).some((path) => deployerHas(facts, path))
  );
}

/** Under `--field-manager`, only the last-applied annotation gives kubectl away. */
export function mayBeKubectl(entry: ManagedFieldsEntry): boolean {
  const { manager = '' } = entry;
  return catalogued(manager)
    ? KUBECTL_NAMES.includes(manager)
    : hasInFieldsV1(entry.fieldsV1, LAST_APPLIED_PATH);
}

function followsKubectlCreate({ manager }: ManagedFieldsEntry, facts: OwnerFacts): boolean {
  const createdByKubectl = (other: ManagedFieldsEntry) =>
    ['kubectl-create', 'kubectl'].includes(other.manager ?? '') &&
    other.operation !== 'Apply' &&
    !other.subresource &&
    isCreator(other, facts);
  return manager === KUBECTL_APPLY && (facts.live.metadata.managedFields ?? []).some(createdByKubectl);
}

/** Scripts patch with `kubectl apply --server-side`. Unlike a deploy, a patch has no value in common with the deployer. */
function isScriptPatch({ operation, fieldsV1 }: ManagedFieldsEntry, facts: OwnerFacts): boolean {
  return operation === 'Apply' && !valuesOf(parseFieldsV1(fieldsV1)).some((path) => deployerHas(facts, path));
}

/**
 * Whether the entry may be that of a second pipeline, which still deploys its own part of the object.
 * Helm, Flux and Argo CD are taken to deploy alone. Beside any other deployer, that holds for:
 * - everyone, if the deployer only patches the object;
 * - a server-side applier;
 * - a client-side applier, none of whose values the deployer has.
 */
export function mayShareObject(entry: ManagedFieldsEntry, facts: OwnerFacts): boolean {
  const { live, deployer } = facts;
  // That entry holds nothing but the annotation.
  if (!deployer.sharesObjects || entry.manager === 'kubectl-last-applied') return false;
  if (deployer.onlyPatches || entry.operation === 'Apply') return true;
  if (deployer.clientSide || !hasInFieldsV1(entry.fieldsV1, LAST_APPLIED_PATH)) return false;
  // The entry has lost the values that the deployer changed, and the annotation still has them.
  const [fields, manifest] = [parseFieldsV1(entry.fieldsV1), lastAppliedManifest(live)];
  const all = valuesOf(ownedFields(parseEntries(live.metadata.managedFields)));
  return !all.some((path) => (has(fields, path) || resolves(manifest, path)) && deployerHas(facts, path));
}

const RELEASE_NAME_PATH = fieldPath('metadata', 'annotations', 'meta.helm.sh/release-name');

/**
 * Programs that embed Helm or kubectl write under their own names, and own the annotations that those leave.
 * That shows nothing on an object which a controller owns, since controllers copy annotations.
 */
export function ownsDeployerRecord(entry: ManagedFieldsEntry, { live }: OwnerFacts): boolean {
  return (
    !isControlled(live) &&
    (hasInFieldsV1(entry.fieldsV1, RELEASE_NAME_PATH) || hasInFieldsV1(entry.fieldsV1, LAST_APPLIED_PATH))
  );
}
