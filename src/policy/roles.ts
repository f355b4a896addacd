import { DELETER, HOLDER, isMainApply, KEEPER, type Identity } from '../model/ownership/entry.js';
import { matchesGlob } from '../model/text/glob.js';
import { DELIBERATE_EDITOR, HAND_EDITORS, OLD_DEPLOYERS } from './managers.js';

/** `deployer` and `edit` are the stale roles. A `live` entry is never touched. */
export type Role = 'target' | 'deployer' | 'edit' | 'kept' | 'held' | 'live';

/** An entry and its part in the plan. Fields that nobody owns go under the role `nobody`. */
export interface Owner extends Identity {
  role: Role | 'nobody';
  /** The user may be told that `--from` would take this live entry. */
  takeable?: true;
  /** The config file calls it live, which no flag overrides. */
  pinned?: true;
}

export interface Cast {
  /** The manager that should own the object. */
  target?: string;
  /** Managers whose Update entry on this object is their live work, as a controller's is on its own kinds. */
  atWork: string[];
  /** For a client-side deployer, the names on its own entries. It has no target entry. */
  own?: string[];
  /** Managers that the config file calls live. */
  pinned?: string[];
}

export function ownerOf(entry: Identity, cast: Cast, from: readonly string[]): Owner {
  const { manager, operation, apiVersion, subresource } = entry;
  if (
    cast.pinned?.includes(manager) &&
    ![cast.target, KEEPER, HOLDER, DELETER, ...(cast.own ?? [])].includes(manager)
  )
    return { manager, operation, apiVersion, subresource, role: 'live', pinned: true };
  const isNeverStale = Boolean(subresource) || (operation === 'Update' && cast.atWork.includes(manager));
  const role = isNeverStale ? 'live' : roleOf(entry, cast, from);
  const takeable = role === 'live' && !isNeverStale && ![DELIBERATE_EDITOR, DELETER].includes(manager);
  return { manager, operation, apiVersion, subresource, role, takeable: takeable || undefined };
}

function roleOf(entry: Identity, { target, own }: Cast, from: readonly string[]): Role {
  const { manager } = entry;
  if (own?.includes(manager)) return 'deployer';
  if (manager === target) return isMainApply(entry) ? 'target' : 'deployer';
  if (manager === KEEPER) return 'kept';
  if (manager === HOLDER) return 'held';
  if (manager === DELETER) return 'live';
  if (OLD_DEPLOYERS.has(manager) || from.some((glob) => namesManager(glob, manager))) return 'deployer';
  return HAND_EDITORS.has(manager) ? 'edit' : 'live';
}

export function isStale(role: string): boolean {
  return role === 'deployer' || role === 'edit';
}

/** An edit that was marked to stay is taken only by its exact name. */
export function namesManager(glob: string, manager: string): boolean {
  return manager === DELIBERATE_EDITOR ? glob === manager : matchesGlob(glob, manager);
}
