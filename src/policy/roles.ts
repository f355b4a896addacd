import { groupOf, type ObjectRef } from '../model/object/index.js';
import { isMainApply, KEEPER, type Identity } from '../model/ownership/index.js';
import { DELIBERATE_EDITOR, HAND_EDITORS, OLD_DEPLOYERS, OWN_KINDS } from './managers.js';

/** `deployer` and `edit` are the stale roles. A `live` entry is never touched. */
export type Role = 'target' | 'deployer' | 'edit' | 'kept' | 'live';

type Type = Pick<ObjectRef, 'apiVersion' | 'kind'>;

export function roleOf(
  entry: Identity,
  type: Type,
  target: string | undefined,
  from: readonly string[],
): Role {
  const { manager } = entry;
  if (entry.subresource || isOnOwnKind(entry, type)) return 'live';
  if (manager === target) return isMainApply(entry) ? 'target' : 'deployer';
  if (manager === KEEPER) return 'kept';
  if (OLD_DEPLOYERS.has(manager) || from.some((glob) => namesManager(glob, manager))) return 'deployer';
  return HAND_EDITORS.has(manager) ? 'edit' : 'live';
}

export function isStale(role: string): boolean {
  return role === 'deployer' || role === 'edit';
}

export function isOnOwnKind({ manager, operation }: Identity, { apiVersion, kind }: Type): boolean {
  return operation === 'Update' && (OWN_KINDS.get(manager)?.test(`${groupOf(apiVersion)}/${kind}`) ?? false);
}

/** Whether it is right to tell the user that `--from` would take this live entry. */
export function maySuggestTaking(entry: Identity, type: Type): boolean {
  return !entry.subresource && entry.manager !== DELIBERATE_EDITOR && !isOnOwnKind(entry, type);
}

/** An edit that was marked to stay is taken only by its exact name. */
export function namesManager(glob: string, manager: string): boolean {
  if (glob === manager) return true;
  if (manager === DELIBERATE_EDITOR || !/[*?]/.test(glob)) return false;
  const source = glob
    .replace(/[.+^${}()|[\]\\]/g, '\\$&')
    .replaceAll('?', '.')
    .replace(/\*+/g, '.*');
  return new RegExp(`^${source}$`, 's').test(manager);
}
