import type { SubjectWithPolicy } from './decision.js';
import { onlyUnblocks } from './presets.js';

/**
 * Whether fieldmend deletes the leftovers itself, rather than hand them to the deployer's next apply.
 * `now` says so everywhere, and `auto` under a deployer that would never delete them.
 */
export function deletesNow({ intent, deployer }: SubjectWithPolicy): boolean {
  if (onlyUnblocks(intent) || intent.when === 'next-apply') return false;
  return intent.when === 'now' || deployer.clientSide !== undefined || deployer.prunes === 'never';
}

/**
 * Whether `auto` means now under a deployer that does prune, because its next apply may be months away.
 * That apply is sure to follow if the deployer reconciles by itself, or if the given manifest has something to change.
 */
export function shouldNotWait(
  { intent, deployer, basis }: SubjectWithPolicy,
  applyChanges: boolean,
): boolean {
  if (intent.when !== 'auto' || deployer.prunes === 'by-itself' || deployer.unsafeToDelete) return false;
  return !(basis === 'source' && applyChanges);
}
