import { UsageError } from '../errors.js';
import { UNPROTECTABLE_RULES, type Rule } from '../guards/index.js';
import type { Config } from './config.js';

/** The user's choices, as the flags give them. Saved plans store this. */
export interface Policy {
  to?: string;
  /** The deployer's server-side applies force. */
  forceConflicts?: boolean;
  /** Names or globs. */
  from: string[];
  takeEdits: boolean;
  orphans: boolean;
  relabelVersions: boolean;
  /** `kept` lets go of what fieldmend-kept has and no guard holds. */
  unprotect: Unprotectable[];
  /** Each is `[KIND:]PATH`. */
  keep: string[];
  take: string[];
  /** Hand over only what is in the way of the deployer's apply. */
  unblock?: boolean;
  /** Delete the leftovers, rather than leave that to the deployer. */
  now?: boolean;
  config?: Config;
}

export type Unprotectable = Rule | 'kept';

export const UNPROTECTABLE: Unprotectable[] = [...UNPROTECTABLE_RULES, 'kept'];

export function parseUnprotected(name: string): Unprotectable {
  const rule = UNPROTECTABLE.find((candidate) => candidate === name);
  if (rule) return rule;
  const problem =
    name === 'rejected'
      ? 'The rule "rejected" cannot be unprotected: the apply would fail, and a deployer that is set to force would then delete and recreate the object.'
      : `"${name}" is not a rule that can be unprotected.`;
  throw new UsageError(problem, `--unprotect takes one of: ${UNPROTECTABLE.join(', ')}.`);
}
