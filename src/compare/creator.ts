// Which manager created an object. Kubernetes does not record that, but a create leaves traces in its writer's entry.
import { fieldPath, type Path } from '../model/fieldset/path.js';
import { getIn, isEmptyCollection, isObject } from '../model/json/value.js';
import { LAST_APPLIED_PATH } from '../model/object/last-applied.js';
import {
  qualifiedKind,
  type KubeObject,
  type ManagedFieldsEntry,
  type ObjectType,
} from '../model/object/object.js';
import { createdAt, isFromCreation, isLater, parseEntries } from '../model/ownership/entry.js';
import { isBuiltIn } from '../model/ownership/versions.js';
import { deployerEntries, deployerHas } from './deployer-entries.js';
import type { OwnerFacts } from './subject.js';
import { Wholeness } from './whole.js';

const inSpec = (...names: string[]) => fieldPath('spec', ...names);

/** By type, a field that every create sets and that later writes leave alone, mostly because it is immutable. */
const SET_BY_CREATE = new Map<string, Path>([
  ['Deployment.apps', inSpec('selector')],
  ['StatefulSet.apps', inSpec('selector')],
  ['DaemonSet.apps', inSpec('selector')],
  ['ReplicaSet.apps', inSpec('selector')],
  ['Pod', inSpec('schedulerName')],
  ['Job.batch', inSpec('template', 'spec', 'schedulerName')],
  ['CronJob.batch', inSpec('jobTemplate', 'spec', 'template', 'spec', 'schedulerName')],
  ['Secret', fieldPath('type')],
  ['Namespace', fieldPath('metadata', 'labels', 'kubernetes.io/metadata.name')],
  ['PersistentVolumeClaim', inSpec('accessModes')],
  ['RoleBinding.rbac.authorization.k8s.io', fieldPath('roleRef')],
  ['ClusterRoleBinding.rbac.authorization.k8s.io', fieldPath('roleRef')],
  ['CustomResourceDefinition.apiextensions.k8s.io', inSpec('group')],
  ['StorageClass.storage.k8s.io', fieldPath('provisioner')],
  ['IngressClass.networking.k8s.io', inSpec('controller')],
]);

export const fieldSetByCreate = (type: ObjectType): Path | undefined =>
  SET_BY_CREATE.get(qualifiedKind(type));

/** By type, the map or list that holds an object's content. Whoever made it owns its `.`. */
const HOLDS_CONTENT = new Map<string, Path>([
  ['ConfigMap', fieldPath('data')],
  ['Service', inSpec('ports')],
  ['MutatingWebhookConfiguration.admissionregistration.k8s.io', fieldPath('webhooks')],
  ['ValidatingWebhookConfiguration.admissionregistration.k8s.io', fieldPath('webhooks')],
]);

const ANNOTATIONS = fieldPath('metadata', 'annotations');

/**
 * The path that a create of this object leaves in its writer's Update entry. Some types, such as a Role, have none.
 * Nor has a ConfigMap that is deployed empty, since a hotfix would be the first to make its `data`.
 */
function markOfCreate(facts: OwnerFacts): Path | undefined {
  const type = qualifiedKind(facts.live);
  const content = isBuiltIn(facts.live.apiVersion) ? HOLDS_CONTENT.get(type) : inSpec();
  return fieldSetByCreate(facts.live) ?? (content && deployerHas(facts, content) ? content : undefined);
}

/** The Update entries that own the path itself, and not only what is beneath it. */
function updatesOwning({ metadata }: KubeObject, path: Path | undefined): ManagedFieldsEntry[] {
  return (metadata.managedFields ?? []).filter(({ operation, fieldsV1 }) => {
    const node = path && operation !== 'Apply' ? getIn(fieldsV1, ...path) : undefined;
    return isObject(node) && ('.' in node || isEmptyCollection(node));
  });
}

/** Whether the entry, which is not the deployer's, is that of the object's creator. */
export function isCreator(entry: ManagedFieldsEntry, facts: OwnerFacts): boolean {
  const { live, deployer } = facts;
  const marked = updatesOwning(live, markOfCreate(facts));
  if (entry.manager === 'kubectl-create' || marked.includes(entry)) return true;
  const isByDeployer = () => deployerEntries(facts).some((own) => marked.includes(own));
  // Times are whole seconds, so a hotfix can have the time of the creation too.
  if (isFromCreation(entry, live))
    return entry.operation === 'Apply' ? !isByDeployer() : !wasCreatedByDeployer(facts, entry);
  const hasOtherCreator = live.metadata.managedFields?.some(
    (other) => marked.includes(other) || other.manager === 'kubectl-create',
  );
  if (entry.operation !== 'Apply' || hasOtherCreator) return false;
  // An apply leaves no mark. So where the deployer's app is the older, the app may as well have created the object.
  const isAppOlder =
    deployer.listedSince === undefined &&
    deployer.lackedUntil !== undefined &&
    !isLater(deployer.lackedUntil, createdAt(live));
  const [parsed] = parseEntries([entry]);
  return !isAppOlder && parsed !== undefined && new Wholeness(live).isWholeEntry(parsed);
}

/** Whether the deployer has the mark of a create, or applies server-side and `rival` would have that mark if it were first. */
export function wasCreatedByDeployer(facts: OwnerFacts, rival: ManagedFieldsEntry): boolean {
  const { live } = facts;
  const [own, mark] = [deployerEntries(facts), markOfCreate(facts)];
  const marked = updatesOwning(live, mark);
  if (marked.length > 0) return own.some((entry) => marked.includes(entry));
  const hasApplied = own.some(({ operation }) => operation === 'Apply');
  // A creator that sent no content has no mark either.
  const lacksMark =
    mark && rival.operation !== 'Apply' && (fieldSetByCreate(live) ?? getIn(rival.fieldsV1, ...mark));
  if (lacksMark) return hasApplied;
  // With no mark to go by: a client-side apply that creates an object also makes its map of annotations.
  const makers = updatesOwning(live, ANNOTATIONS);
  if (updatesOwning(live, LAST_APPLIED_PATH).length === 0) return false;
  return makers.length > 0 ? own.some((entry) => makers.includes(entry)) : hasApplied;
}

/** The manager that created the object, where its entries show that. */
export function creatorOf(live: KubeObject): string | undefined {
  const entries = (live.metadata.managedFields ?? []).filter(({ subresource }) => !subresource);
  const mark =
    fieldSetByCreate(live) ??
    (isBuiltIn(live.apiVersion) ? HOLDS_CONTENT.get(qualifiedKind(live)) : inSpec());
  const fromCreation = entries.filter((entry) => isFromCreation(entry, live));
  const creator =
    entries.find(({ manager }) => manager === 'kubectl-create') ??
    updatesOwning(live, mark)[0] ??
    (fromCreation.length === 1 ? fromCreation[0] : undefined) ??
    (entries.length === 1 ? entries[0] : undefined);
  return creator?.manager;
}
