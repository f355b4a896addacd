import { hasInFieldsV1 } from '../model/fieldset/fields-v1.js';
import type { Path } from '../model/fieldset/path.js';
import { lastMemoized } from '../model/memo.js';
import type { ManagedFieldsEntry } from '../model/object/object.js';
import { identityOf, type Identity } from '../model/ownership/entry.js';
import type { OwnerFacts } from './subject.js';
import { lastHas, nextHas } from './wanted.js';

/**
 * Whether the entry is under one of the deployer's names. Beside `kubectl apply --server-side`, an Update entry called
 * `kubectl` is not: `kubectl rollout undo` writes that.
 */
export function hasDeployersName(
  { manager, operation }: Identity,
  deployer: OwnerFacts['deployer'],
): boolean {
  const isNamesake = manager === 'kubectl' && operation === 'Update' && !deployer.clientSide;
  return deployer.names.includes(manager) && !isNamesake;
}

/** The deployer's entries on the object itself, under any of its names. */
export const deployerEntries = lastMemoized(
  ({ live, deployer }: Pick<OwnerFacts, 'live' | 'deployer'>): ManagedFieldsEntry[] =>
    (live.metadata.managedFields ?? []).filter((entry) => {
      const identity = identityOf(entry);
      const isAtWork = identity.operation === 'Update' && deployer.activeManagers.includes(identity.manager);
      return hasDeployersName(identity, deployer) && !identity.subresource && !isAtWork;
    }),
);

/** Whether one of the deployer's entries or manifests has the path, or anything beneath it. */
export function deployerHas(facts: OwnerFacts, path: Path): boolean {
  return (
    deployerEntries(facts).some(({ fieldsV1 }) => hasInFieldsV1(fieldsV1, path)) ||
    lastHas(facts, path) ||
    nextHas(facts, path)
  );
}
