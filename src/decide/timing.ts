import type { SubjectWithPolicy } from './decision.js';

/**
 * Whether fieldmend deletes the leftovers itself, rather than hand them to the deployer's next apply.
 * `--now` says so everywhere, and `fix` does so under a deployer that would never delete them.
 */
export function deletesNow({ policy, deployer }: SubjectWithPolicy): boolean {
  if (policy.unblock) return false;
  if (policy.now) return true;
  return policy.fix === true && (deployer.clientSide !== undefined || deployer.prunes === 'never');
}

/**
 * Whether `fix` should delete now under a deployer that does prune, because its next apply may be months away.
 * That apply is sure to follow if the deployer reconciles by itself, or if the given manifest has something to change.
 */
export function shouldNotWait(
  { policy, deployer, basis }: SubjectWithPolicy,
  applyChanges: boolean,
): boolean {
  if (!policy.fix || deployer.prunes === 'by-itself' || deployer.unsafeToDelete) return false;
  return !(basis === 'source' && applyChanges);
}
