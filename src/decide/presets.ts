// The only file that knows `fix` from `migrate`. Each turns the user's flags into an intent, which the rules then read.
import type { Policy } from '../policy/index.js';

/**
 * How a run treats an owner. Who the owner is, is a fact. Its role also depends on `--from`, and on whether the
 * run acts on inference.
 */
export type Role = 'deployer' | 'former-deployer' | 'hand-edit' | 'kept' | 'held' | 'active' | 'nobody';

/** What a run sets out to do with each object. */
export interface Intent {
  /** `blockers`: it decides only on what is in the way of the deployer's next apply. */
  select: 'all' | 'blockers';
  /** With `all`: the same write also clears the way for that apply. */
  clearsBlockers: boolean;
  /** Whose extra fields go without being named one by one. */
  removeFrom: readonly Role[];
  /** When leftovers go. `auto`: with the next apply where one is sure to follow, and otherwise now. */
  when: 'now' | 'next-apply' | 'auto';
  /** It acts on all the evidence of who a manager is, and on `--take` of an unknown one's field. Otherwise only on names. */
  trustsInference: boolean;
  /** The manifest is the user's word: what it drops is meant to go, and what it declares is meant to be reset. */
  trustsManifest: boolean;
  /** The deployer gets all that it declares, even one that applies client-side or has not applied yet. */
  claimsDeclared: boolean;
  /** It compares values as `diff` does, and shows what it finds even where it may not remove that. */
  comparesValues: boolean;
}

/** `migrate` hands over in bulk, and does no more than its flags say. `scan`, `check` and `explain` judge as it would. */
export function migrateIntent({ unblock, now, takeEdits, orphans }: Policy): Intent {
  return {
    select: unblock ? 'blockers' : 'all',
    clearsBlockers: false,
    removeFrom: [
      'former-deployer',
      ...(takeEdits ? ['hand-edit' as const] : []),
      ...(orphans ? ['nobody' as const] : []),
    ],
    when: now ? 'now' : 'next-apply',
    trustsInference: false,
    trustsManifest: false,
    claimsDeclared: false,
    comparesValues: false,
  };
}

/** `fix` does whatever it takes to make each object match its manifest. */
export function fixIntent(policy: Policy): Intent {
  return {
    // A hand edit can lose its owner, so consent to the one covers the other.
    ...migrateIntent({ ...policy, orphans: policy.orphans || policy.takeEdits }),
    clearsBlockers: true,
    when: policy.now ? 'now' : 'auto',
    trustsInference: true,
    trustsManifest: true,
    claimsDeclared: true,
    comparesValues: true,
  };
}

/** The same, with some of its intent changed. */
export function withIntent<Holder extends { intent: Intent }>(
  holder: Holder,
  change: Partial<Intent>,
): Holder {
  return { ...holder, intent: { ...holder.intent, ...change } };
}

export const onlyUnblocks = ({ select }: Intent): boolean => select === 'blockers';
export const takesOrphans = ({ removeFrom }: Intent): boolean => removeFrom.includes('nobody');

/** Whether fieldmend may delete values itself in this run. */
export const mayDeleteNow = ({ when }: Intent): boolean => when !== 'next-apply';
